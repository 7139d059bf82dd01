// The requests that make a dataframe's file.
#include <algorithm>

#include "base/text.h"
#include "db/names.h"
#include "db/reasons.h"
#include "tables/plain_csv.h"
#include "tables/reasons.h"
#include "tables/vcf.h"
#include "tables/workbook/exported_workbook.h"
#include "workspace/store/spool.h"
#include "workspace/worker/handlers.h"

namespace labport::workspace {
namespace {

// SQL does not tell names apart by case, so even names as written may need a number.
WrittenTable table_of_columns(std::vector<SqlColumn> columns,
                              ColumnNaming naming = ColumnNaming::as_written) {
  WrittenTable written{.columns = std::move(columns)};
  const std::vector<std::string> given = names_of(written.columns);
  const std::vector<std::string> stored =
      naming == ColumnNaming::as_written ? db::distinct_names(given) : db::safe_names(given);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (stored[i] == given[i]) continue;
    written.columns[i].name = stored[i];
    written.legend[stored[i]] = given[i];
  }
  return written;
}

Result<WrittenTable> save_parquet(Engine& engine, const SourceFile& file,
                                  const SaveTable& request) {
  if (!request.options.text_columns.empty()) {
    return fail(kInvalidArguments, "`text_columns` is not for Parquet, which is typed already.");
  }
  const std::string source = fmt::format("read_parquet({}, hive_partitioning = false)",
                                         db::sql_text(file.path().native()));
  WrittenTable written = table_of_columns(TRY(engine.describe(source)));
  if (written.columns.size() > request.options.max_columns) {
    return fail(tables::kTooManyColumns, "The table has more than {} columns.",
                request.options.max_columns);
  }
  written.row_count = TRY(
      engine.store(numbered(source, written.columns.size()), written.columns, request.output.path));
  return written;
}

Result<WrittenTable> save_plain_csv(Engine& engine, const SourceFile& file,
                                    const SaveTable& request) {
  const tables::PlainCsv csv =
      TRY(tables::write_plain_csv(file, request.directory, request.options));
  std::vector<SqlColumn> columns;
  columns.reserve(csv.columns.size());
  for (const Column& column : csv.columns) {
    columns.emplace_back(column.name, std::string(db::sql_type(column.type)));
  }
  WrittenTable written = table_of_columns(std::move(columns));
  written.caveats = csv.caveats.all();
  for (const auto& [stored, given] : written.legend) {
    written.caveats.push_back(
        {.kind = "repeated_header",
         .text = fmt::format("The header {} repeats an earlier one, so its column is {}.",
                             quote(given), quote(stored)),
         .columns = {given}});
  }
  written.row_count = TRY(engine.store(csv.source, written.columns, request.output.path));
  if (written.row_count != csv.row_count) {
    return fail(kInternalError, "{} rows were read, but {} stored.", csv.row_count,
                written.row_count);
  }
  return written;
}

// For a format whose reader gives typed rows.
using ReadRows = Result<Caveats> (*)(const SourceFile&, const tables::Options&, RowSink&);

Result<WrittenTable> save_rows(Engine& engine, const SourceFile& file, const SaveTable& request,
                               ReadRows read) {
  const fs::path path = fs::path(request.directory) / "rows";
  SpoolWriter spool(path, ScratchCharge(request.output.max_bytes));
  const Caveats caveats = TRY(read(file, request.options, spool));
  TRY(spool.flush());
  WrittenTable written = TRY(handle(
      engine, SaveSpool{.path = path, .columns = spool.columns(), .output = request.output}));
  written.caveats = caveats.all();
  return written;
}

// DuckDB's message names our copy, and goes on to show our SQL.
Error as_bad_table(Error error, const SourceFile& file) {
  if (!error.is(db::kQueryFailed)) return error;
  std::string cause = error.message.substr(0, error.message.find('\n'));
  if (const std::size_t at = cause.find(file.path().native()); at != std::string::npos) {
    cause.replace(at, file.path().native().size(), file.name());
  }
  return fail(tables::kBadTable, "Could not read {}: {}", quote(file.name()), cause).error();
}

}  // namespace

Result<WrittenTable> handle(Engine& engine, const SaveQuery& request) {
  BoundQuery plan = TRY(engine.plan(request.query));
  const std::int64_t rows = TRY(engine.store(plan.source, plan.columns, request.output.path));
  return WrittenTable{.columns = std::move(plan.columns), .row_count = rows};
}

Result<WrittenTable> handle(Engine& engine, const SaveSpool& request) {
  SpoolReader reader(TRY(SourceFile::open(request.path, "a temporary file")));
  db::RowSource row_source{.next = [&] { return reader.next(); }};
  std::vector<SqlColumn> columns;
  for (const Column& column : request.columns) {
    row_source.types.push_back(column.type);
    columns.emplace_back(column.name, column.nested_type.empty()
                                          ? std::string(db::sql_type(column.type))
                                          : column.nested_type);
  }
  const std::string list =
      select_list(columns, [](const std::string& cell, const SqlColumn& column) {
        const bool nested = column.type.ends_with(')') || column.type.ends_with(']');
        return fmt::format("{0}{1}::{2} AS {0}", cell, nested ? "::JSON" : "", column.type);
      });
  WrittenTable written = table_of_columns(std::move(columns), request.naming);
  written.row_count = TRY(engine.store(fmt::format("(SELECT {} FROM labport_rows())", list),
                                       written.columns, request.output.path, &row_source));
  return written;
}

Result<WrittenTable> handle(Engine& engine, const SaveTable& request) {
  const fs::path directory = request.directory;
  const SourceFile file = TRY(SourceFile::open(directory / "table", request.name));
  const auto blame_file = [&](Error error) { return as_bad_table(std::move(error), file); };
  const tables::Format format = TRY(tables::format_of(file));
  if (format == tables::Format::vcf) return save_rows(engine, file, request, tables::read_vcf);
  if (format == tables::Format::workbook && tables::is_exported_workbook(file, request.options)) {
    return save_rows(engine, file, request, tables::read_exported_workbook)
        .transform_error(blame_file);
  }
  if (format == tables::Format::parquet) {
    return save_parquet(engine, file, request).transform_error(blame_file);
  }
  return save_plain_csv(engine, file, request).transform_error(blame_file);
}

}  // namespace labport::workspace
