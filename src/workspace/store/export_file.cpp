#include "workspace/store/export_file.h"

#include <algorithm>
#include <map>

#include "base/atomic_file.h"
#include "base/reasons.h"
#include "base/text.h"
#include "db/names.h"
#include "workspace/reasons.h"
#include "workspace/sql/queries.h"
#include "workspace/store/export_mark.h"

namespace labport::workspace {
namespace {

Result<void> check_filename(std::string_view name) {
  const auto is_barred = [](char c) { return c == '/' || c == '\\' || (c >= '\0' && c < ' '); };
  if (name.empty() || name.size() > 255 || name.starts_with('.') || name.contains("..") ||
      std::ranges::any_of(name, is_barred)) {
    return fail(
        kInvalidFilename,
        "{} is too long, begins with a dot, or holds a slash, \"..\" or a control character.",
        quote(name));
  }
  return {};
}

ExportSource source_of(const DataframePtr& dataframe, const ExportRequest& request) {
  if (request.sql) return {.sql = *request.sql};
  std::vector<std::string> columns = request.columns.value_or(names_of(dataframe->columns));
  std::ranges::transform(columns, columns.begin(), db::sql_name);
  return {
      .sql = fmt::format("SELECT {} FROM {}", join(columns, ", "), db::sql_name(dataframe->name)),
      .whole = request.columns ? nullptr : dataframe};
}

Result<fs::path> export_directory(const Transaction& transaction) {
  const std::optional<fs::path>& directory = transaction.export_directory();
  if (!directory) return fail(kExportDirUnset, "No directory is set for exports.");
  return *directory;
}

bool is_in_use(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

fs::path unused_name(const fs::path& directory, const Dataframe& dataframe,
                     std::string_view ending) {
  // A catalogue's or a cohort's name may hold anything.
  const std::string stem =
      fmt::format("{}-{}", check_filename(dataframe.name) ? dataframe.name : "export",
                  Time::clock::to_time_t(Time::clock::now()));
  fs::path path = directory / fmt::format("{}.{}", stem, ending);
  for (int i = 2; is_in_use(path); ++i) {
    path = directory / fmt::format("{}-{}.{}", stem, i, ending);
  }
  return path;
}

Result<void> copy_to_new_file(const SourceFile& from, const fs::path& to, const Work& work) {
  AtomicFile file = TRY(AtomicFile::create(to));
  TRY(copy_bytes(from, work, [&](std::string_view bytes) { return file.append(bytes); }));
  TRY(std::move(file).publish());
  mark_as_export(to);
  return {};
}

}  // namespace

Result<void> check_export_ending(const std::string& filename, std::string_view format) {
  // Each ending that promises a format, and that format where it has another name.
  static const std::map<std::string_view, std::string_view> promises{
      {".csv", {}},        {".parquet", {}}, {".pq", "parquet"}, {".json", {}}, {".jsonl", "json"},
      {".ndjson", "json"}, {".tsv", {}},     {".tab", "tsv"},    {".xls", {}},  {".xlsx", {}},
      {".xlsm", {}},       {".ods", {}},     {".gz", {}},        {".zip", {}},  {".toml", {}},
      {".mgf", {}},        {".vcf", {}},     {".png", {}},       {".svg", {}},  {".pdf", {}}};
  const auto promised = promises.find(to_lower(fs::path(filename).extension().native()));
  if (promised == promises.end() || promised->first.substr(1) == format ||
      promised->second == format)
    return {};
  return fail(kInvalidFilename, "{0} would hold {1}, despite its ending. End it in .{1}.",
              quote(filename), format);
}

Result<fs::path> new_export_path(const Transaction& transaction, const std::string& filename) {
  fs::path path = TRY(export_directory(transaction));
  TRY(check_filename(filename));
  path /= filename;
  if (is_in_use(path)) return fail(kFileExists, "{} exists.", quote(path.native()));
  return path;
}

Result<ExportedFile> export_file(Transaction& transaction, const ExportRequest& request) {
  const fs::path directory = TRY(export_directory(transaction));
  if (request.columns && request.sql) {
    return fail(kProjectionConflict, "`columns` and `sql` both say what to export.");
  }
  if (request.filename) {
    TRY(check_export_ending(*request.filename, request.ending));
    // Only to spare the query: it is the copy that cannot replace a file.
    TRY(new_export_path(transaction, *request.filename));
  }
  const DataframePtr dataframe = TRY(transaction.find(request.dataframe, kDataframeNotFound));
  ResultFile result = TRY(request.write(source_of(dataframe, request)));
  const SourceFile written = TRY(SourceFile::open(result.file.path(), "the export"));
  for (;;) {
    const fs::path path = request.filename ? directory / *request.filename
                                           : unused_name(directory, *dataframe, request.ending);
    const Result<void> copied = copy_to_new_file(written, path, transaction.context().work);
    // Another export may take a generated name first.
    if (!copied && copied.error().is(kFileExists) && !request.filename) continue;
    TRY(copied);
    return ExportedFile{.path = path,
                        .size_bytes = static_cast<std::int64_t>(written.stamp().size),
                        .row_count = result.row_count,
                        .columns = std::move(result.columns),
                        .caveats = std::move(result.caveats),
                        .dataframe_expires_at = dataframe->is_saved()
                                                    ? std::nullopt
                                                    : std::optional(dataframe->expires_at)};
  }
}

std::optional<SourceFile> open_export(const Config& config, const std::string& name) {
  if (!config.export_directory || name.contains('\0')) return std::nullopt;
  std::error_code absent;
  const fs::path path = fs::canonical(*config.export_directory / name, absent);
  if (path.parent_path() != *config.export_directory || !is_export(path)) {
    return std::nullopt;
  }
  Result<SourceFile> file = SourceFile::open(path, path.filename());
  return file ? std::optional(*std::move(file)) : std::nullopt;
}

}  // namespace labport::workspace
