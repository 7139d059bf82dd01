// The requests that give a query's rows, inline or in a file.
#include "base/json.h"
#include "base/scratch_file.h"
#include "db/names.h"
#include "workspace/sql/gate.h"
#include "workspace/worker/handlers.h"
#include "workspace/worker/readable_rows.h"

namespace labport::workspace {
namespace {

constexpr std::size_t kBufferBytes = 1 << 18;

// Turns rows into the text of one format.
class TextTable {
 public:
  TextTable(FileFormat format, const std::vector<SqlColumn>& columns)
      : format_(format), families_(families_of(columns)) {
    std::vector<Cell> header;
    for (const SqlColumn& column : columns) {
      keys_.push_back(to_text(json::value(column.name)) + ':');
      header.emplace_back(std::string_view(column.name));
    }
    if (is_delimited()) add_csv(header);
    if (format == FileFormat::json_array) text += '[';
  }

  Result<void> add(std::span<const Cell> row) {
    ++rows;
    if (is_delimited()) {
      add_csv(row);
      return {};
    }
    if (format_ == FileFormat::json_array) text += rows == 1 ? "\n" : ",\n";
    for (std::size_t i = 0; i < row.size(); ++i) {
      text.append(i == 0 ? "{" : ",").append(keys_[i]);
      TRY(append_json(row[i], families_[i], text));
    }
    text += format_ == FileFormat::json ? "}\n" : "}";
    return {};
  }

  void finish() {
    if (format_ == FileFormat::json_array) text += "\n]\n";
  }

  std::string text;  // For the caller to take away.
  std::int64_t rows = 0;
  std::int64_t guarded_cells = 0;

 private:
  [[nodiscard]] bool is_delimited() const {
    return format_ == FileFormat::csv || format_ == FileFormat::tsv;
  }

  void add_csv(std::span<const Cell> row) {
    const char separator = format_ == FileFormat::tsv ? '\t' : ',';
    // Readers skip an empty line, which would lose the row.
    if (row.size() == 1 && std::holds_alternative<std::monostate>(row.front())) text += "\"\"";
    for (const Cell& cell : row) {
      if (append_csv(cell, separator, text)) ++guarded_cells;
      text += &cell == &row.back() ? '\n' : separator;
    }
  }

  FileFormat format_;
  std::vector<TypeFamily> families_;
  std::vector<std::string> keys_;
};

Result<WrittenTable> write_text(Engine& engine, BoundQuery plan, const WriteFile& request) {
  const ScratchFile out = TRY(ScratchFile::create(request.output.path));
  TextTable table(request.format, plan.columns);
  db::Rows rows = TRY(readable_rows(engine, plan));
  while (table.rows < request.max_rows && TRY(rows.next())) {
    TRY(table.add(rows.row()));
    if (table.text.size() < kBufferBytes) continue;
    TRY(out.append(table.text));
    table.text.clear();
  }
  table.finish();
  TRY(out.append(table.text));
  WrittenTable written{.columns = std::move(plan.columns), .row_count = table.rows};
  if (table.guarded_cells > 0) {
    written.caveats.push_back(
        {.text =
             fmt::format("{} cell(s) of text got a leading apostrophe, so that no spreadsheet runs "
                         "them as formulas. xlsx, JSON and Parquet keep text as it is.",
                         table.guarded_cells)});
  }
  return written;
}

Result<WrittenTable> write_parquet(Engine& engine, BoundQuery plan, const WriteFile& request) {
  const std::string list =
      select_list(plan.columns, [](const std::string& cell, const auto& column) {
        // Every sum of integers is a HUGEINT, which DuckDB would round to a DOUBLE.
        const bool huge = column.type == "HUGEINT" || column.type == "UHUGEINT";
        return fmt::format("{}{} AS {}", cell, huge ? "::DECIMAL(38, 0)" : "",
                           db::sql_name(column.name));
      });
  const std::int64_t rows = TRY(engine.database().execute(
      fmt::format("COPY (SELECT {} FROM {}) TO {} ({})", list, plan.source,
                  db::sql_text(request.output.path), parquet_options(plan.columns.size()))));
  return WrittenTable{.columns = std::move(plan.columns), .row_count = rows};
}

}  // namespace

Result<Inspect::Reply> handle(Engine& engine, const Inspect& request) {
  return check_and_list_tables(engine.database(), request.sql);
}

Result<ListedPivots> handle(Engine& engine, const ListPivotValues& request) {
  return engine.list_pivot_values(request.query);
}

Result<TraceTextNumbers::Reply> handle(Engine& engine, const TraceTextNumbers& request) {
  const json::value tree = TRY(checked_tree(engine.database(), request.query.sql));
  const TracedResult traced = TRY(trace_text_numbers(engine.database(), tree, request.tables));
  if (!traced.has_text_numbers()) return {};
  return traced.text_numbers_among(names_of(TRY(engine.plan(request.query)).columns));
}

Result<Describe::Reply> handle(Engine& engine, const Describe& request) {
  return TRY(engine.plan(request.query)).columns;
}

Result<RowPage> handle(Engine& engine, const Fetch& request) {
  BoundQuery plan = TRY(engine.plan(request.query));
  const std::vector<TypeFamily> families = families_of(plan.columns);
  db::Rows rows = TRY(readable_rows(engine, plan));
  RowPage page{.columns = std::move(plan.columns)};
  std::int64_t room = request.max_bytes;
  while (room >= 0 && page.row_count < request.max_rows && TRY(rows.next())) {
    ++page.row_count;
    json::object row;
    for (std::size_t i = 0; i < families.size(); ++i) {
      row[page.columns[i].name] = TRY(to_inline_json(rows.row()[i], families[i]));
    }
    room -= std::ssize(to_text(row)) + 1;  // With its comma.
    if (room >= 0) page.rows.push_back(std::move(row));
  }
  page.row_count += static_cast<std::int64_t>(TRY(rows.skip_rest()));
  return page;
}

Result<WrittenTable> handle(Engine& engine, const WriteFile& request) {
  BoundQuery plan = TRY(engine.plan(request.query));
  return request.format == FileFormat::parquet ? write_parquet(engine, std::move(plan), request)
                                               : write_text(engine, std::move(plan), request);
}

}  // namespace labport::workspace
