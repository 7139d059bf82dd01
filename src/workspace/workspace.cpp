#include "workspace/workspace.h"

#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "base/scratch_file.h"
#include "base/text.h"
#include "db/names.h"
#include "workspace/gate.h"
#include "workspace/reasons.h"

namespace labport::workspace {
namespace {

constexpr std::chrono::seconds kSweepInterval{1};
constexpr std::size_t kMostNamesShown = 20;

Dataframe dataframe_of(TempPath file, Written written, Provenance provenance) {
  return {.file = std::make_shared<TempPath>(std::move(file)),
          .columns = std::move(written.columns),
          .legend = std::move(written.legend),
          .row_count = written.row_count,
          .provenance = std::move(provenance)};
}

// A worker can reach nothing outside its folder, and a copy cannot change under it.
Result<void> copy_into(const fs::path& directory, const SourceFile& file, const Work& work) {
  if (::mkdir(directory.c_str(), 0700) != 0) return fail_errno("create a temporary directory");
  const ScratchFile out = TRY(ScratchFile::create(directory / "table"));
  return copy_bytes(file, work, [&](std::string_view bytes) { return out.append(bytes); });
}

std::string export_sql(const Dataframe& dataframe, const ExportRequest& request) {
  if (request.sql) return *request.sql;
  std::vector<std::string> columns = request.columns.value_or(names_of(dataframe.columns));
  std::ranges::transform(columns, columns.begin(), db::sql_name);
  return fmt::format("SELECT {} FROM {}", join(columns, ", "), db::sql_name(dataframe.name));
}

fs::path unused_name(const fs::path& directory, const Dataframe& dataframe, FileFormat format) {
  const std::string stem =
      fmt::format("{}-{}", dataframe.name, Time::clock::to_time_t(Time::clock::now()));
  std::error_code ignored;
  fs::path path = directory / fmt::format("{}.{}", stem, enum_name(format));
  for (int i = 2; fs::exists(path, ignored); ++i) {
    path = directory / fmt::format("{}-{}.{}", stem, i, enum_name(format));
  }
  return path;
}

}  // namespace

// A query that has passed the gate, with its worker.
struct Workspace::Admitted {
  std::shared_ptr<Folder> folder;
  WorkerPool::Lease worker;
  Query query;
  std::vector<DataframePtr> dataframes;  // Held, so that a drop cannot take a file from under it.
  std::vector<std::string> gaps;
};

Workspace::Workspace(Config config)
    : config_(std::move(config)),
      store_(config_.limits),
      workers_(config_.program, config_.limits) {}

Result<std::shared_ptr<Folder>> Workspace::folder(const Access& access) {
  std::call_once(janitor_started_, [this] {
    janitor_ = std::jthread([this](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any never;
      while (!never.wait_for(lock, stop, kSweepInterval, [&] { return stop.stop_requested(); })) {
        workers_.sweep();
        store_.sweep();
        exports_.sweep();
      }
    });
  });
  return store_.folder(access.owner);
}

Result<std::unique_ptr<Draft>> Workspace::draft(const Access& access) {
  std::shared_ptr<Folder> home = TRY(folder(access));
  workers_.warm_up(home);
  return std::make_unique<Draft>(std::move(home), store_.room(access.owner));
}

template <class Request>
Result<LoadedTable> Workspace::load(const Access& access, TempPath file, Request request,
                                    Provenance provenance) {
  access.work.report({.stage = "storing"});
  request.output = {.path = file.path(), .max_bytes = store_.room(access.owner)};
  Result<Written> written =
      TRY(workers_.lease(file.folder(), access.work, config_.limits.load_timeout)).ask(request);
  if (!written) {
    if (written.error().is(kQueryTimeout)) written.error().reason = kLoadTimeout;
    return std::unexpected(std::move(written).error());
  }
  tables::Report report = std::move(written->report);
  Dataframe dataframe = dataframe_of(std::move(file), *std::move(written), std::move(provenance));
  DataframePtr published = TRY(store_.publish(access.owner, std::move(dataframe)));
  return LoadedTable{.dataframe = std::move(published), .report = std::move(report)};
}

Result<DataframePtr> Workspace::publish(const Access& access, Draft& draft, Provenance provenance) {
  TRY(draft.spool_.flush());
  SaveSpool request{.path = draft.file_.path(), .columns = draft.spool_.columns()};
  return load(access, TempPath(draft.file_.folder()), std::move(request), std::move(provenance))
      .transform([](const LoadedTable& loaded) { return loaded.dataframe; });
}

Result<LoadedTable> Workspace::load_table(const Access& access, const SourceFile& file,
                                          tables::Options options, Provenance provenance) {
  TRY(tables::format_of(file));
  if (std::cmp_greater(file.stamp().size, store_.room(access.owner))) return workspace_full();
  const TempPath directory(TRY(folder(access)));
  workers_.warm_up(directory.folder());
  TRY(copy_into(directory.path(), file, access.work));
  options.max_columns = static_cast<std::size_t>(config_.limits.table_columns);
  SaveTable request{
      .directory = directory.path(), .name = file.name(), .options = std::move(options)};
  return load(access, TempPath(directory.folder()), std::move(request), std::move(provenance));
}

std::unexpected<Error> Workspace::not_found(const Reason& reason, const Access& access,
                                            std::string_view name) {
  std::string others;
  if (const auto all = list(access); all && !all->empty()) {
    std::vector<std::string> names;
    for (const DataframePtr& dataframe : *all | std::views::reverse) {
      if (names.size() < kMostNamesShown) names.push_back(dataframe->name);
    }
    others = fmt::format(" There are: {}{}.", join(names, ", "),
                         all->size() > names.size() ? " and older ones" : "");
  }
  return fail(reason, "There is no dataframe {}.{}", quote(name), others);
}

Result<DataframePtr> Workspace::find(const Access& access, std::string_view name) {
  if (DataframePtr found = store_.find(access.owner, name)) return found;
  return not_found(kDataframeNotFound, access, name);
}

Result<std::vector<DataframePtr>> Workspace::list(const Access& access) {
  if (!access.may_list) {
    return fail(kMayNotList, "Others share this workspace, so its dataframes are not listed.");
  }
  return store_.list(access.owner);
}

Result<void> Workspace::rename(const Access& access, std::string_view from, std::string to) {
  return store_.rename(access.owner, *TRY(find(access, from)), std::move(to));
}

bool Workspace::drop(const Access& access, std::string_view name) {
  exports_.remove({.owner = access.owner, .dataframe = to_lower(name)});
  return store_.drop(access.owner, name);
}

void Workspace::forget(const std::string& owner) {
  store_.forget(owner);
  workers_.sweep();
}

Result<std::vector<std::string>> Workspace::tables_in(const Access& access,
                                                      const std::string& sql) {
  const std::shared_ptr<Folder> home = TRY(folder(access));
  return TRY(workers_.lease(home, access.work, config_.limits.query_timeout)).ask(Inspect{sql});
}

Result<Workspace::Admitted> Workspace::admit(const Access& access, const std::string& sql) {
  std::shared_ptr<Folder> home = TRY(folder(access));
  WorkerPool::Lease worker = TRY(workers_.lease(home, access.work, config_.limits.query_timeout));
  const std::vector<std::string> names = TRY(worker.ask(Inspect{sql}));
  Admitted admitted{.folder = std::move(home), .worker = std::move(worker), .query = {.sql = sql}};
  for (const std::string& name : names) {
    DataframePtr found = store_.find(access.owner, name);
    if (!found) return not_found(kMissingTable, access, name);
    admitted.query.tables.emplace_back(found->name, found->file->path(), found->columns);
    for (const std::string& gap : found->provenance.gaps) {
      if (!std::ranges::contains(admitted.gaps, gap)) admitted.gaps.push_back(gap);
    }
    admitted.dataframes.push_back(std::move(found));
  }
  return admitted;
}

Result<std::vector<SqlColumn>> Workspace::columns_of(const Access& access, const std::string& sql) {
  Admitted admitted = TRY(admit(access, sql));
  return admitted.worker.ask(Describe{std::move(admitted.query)});
}

Result<Derived<Page>> Workspace::query(const Access& access, const std::string& sql,
                                       std::int64_t max_rows) {
  Admitted admitted = TRY(admit(access, sql));
  Page page =
      TRY(admitted.worker.ask(Fetch{.query = std::move(admitted.query),
                                    .max_rows = std::min(max_rows, config_.limits.inline_rows),
                                    .max_bytes = config_.limits.inline_bytes}));
  return Derived{std::move(page), std::move(admitted.gaps)};
}

Result<DataframePtr> Workspace::save(const Access& access, const std::string& sql, std::string name,
                                     Provenance provenance) {
  TRY(check_table_name(name));
  if (store_.find(access.owner, name)) {
    return name_taken(name);
  }
  Admitted admitted = TRY(admit(access, sql));
  TempPath file(admitted.folder);
  Written written = TRY(admitted.worker.ask(
      SaveQuery{.query = std::move(admitted.query),
                .output = {.path = file.path(), .max_bytes = store_.room(access.owner)}}));
  provenance.gaps = std::move(admitted.gaps);
  Dataframe dataframe = dataframe_of(std::move(file), std::move(written), std::move(provenance));
  dataframe.name = std::move(name);
  return store_.publish(access.owner, std::move(dataframe));
}

Result<Derived<ResultFile>> Workspace::write(const Access& access, const std::string& sql,
                                             FileFormat format) {
  Admitted admitted = TRY(admit(access, sql));
  TempPath file(admitted.folder);
  // Not what room is left: a full workspace must still let its rows out.
  Written written = TRY(admitted.worker.ask(
      WriteFile{.query = std::move(admitted.query),
                .format = format,
                .output = {.path = file.path(), .max_bytes = config_.limits.owner_bytes}}));
  return Derived{ResultFile{std::move(file), std::move(written)}, std::move(admitted.gaps)};
}

Result<Derived<Exported>> Workspace::export_file(const Access& access,
                                                 const ExportRequest& request) {
  const std::optional<fs::path>& directory = config_.export_directory;
  if (!directory) return fail(kExportDirUnset, "No directory is set for exports.");
  if (request.columns && request.sql) {
    return fail(kProjectionConflict, "`columns` and `sql` both say what to export.");
  }
  if (request.filename) TRY(check_filename(*request.filename));
  const DataframePtr dataframe = TRY(find(access, request.dataframe));
  Derived<ResultFile> draft = TRY(write(access, export_sql(*dataframe, request), request.format));
  const std::uint64_t size = TRY(FileStamp::of(draft.value.file.path())).size;
  Exported exported{.path = request.filename ? *directory / *request.filename
                                             : unused_name(*directory, *dataframe, request.format),
                    .size_bytes = static_cast<std::int64_t>(size),
                    .expires_at = Time::clock::now() + config_.limits.lifetime,
                    .written = std::move(draft.value.written)};
  TRY(exports_.publish(draft.value.file.path(), exported.path,
                       {.owner = access.owner, .dataframe = to_lower(dataframe->name)},
                       exported.expires_at, access.work));
  return Derived{std::move(exported), std::move(draft.gaps)};
}

Result<Derived<Picture>> Workspace::plot(const Access& access, const std::string& sql,
                                         plot::Spec spec) {
  Admitted admitted = TRY(admit(access, sql));
  const TempPath file(admitted.folder);
  plot::Summary summary = TRY(admitted.worker.ask(
      Draw{.query = std::move(admitted.query),
           .spec = std::move(spec),
           .max_points = config_.limits.plot_points,
           .output = {.path = file.path(), .max_bytes = config_.limits.owner_bytes}}));
  std::string png = TRY(TRY(SourceFile::open(file.path(), "the plot")).read_text(0, SIZE_MAX));
  return Derived{Picture{std::move(png), std::move(summary)}, std::move(admitted.gaps)};
}

}  // namespace labport::workspace
