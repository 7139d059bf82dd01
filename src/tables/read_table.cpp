#include "tables/read_table.h"

#include <algorithm>
#include <map>

#include "base/reasons.h"
#include "base/text.h"
#include "tables/column_survey.h"
#include "tables/header_row.h"
#include "tables/reasons.h"

namespace labport::tables {
namespace {

Result<Grid> split(db::Database& database, const SourceFile& file, const fs::path& scratch,
                   const Options& options, Caveats& caveats) {
  const Format format = TRY(format_of(file));
  if (format == Format::xlsx) return split_xlsx(file, options, caveats);
  if (options.sheet) return fail(kInvalidArguments, "`sheet` is only for an xlsx workbook.");
  if (format != Format::json) return split_delimited(database, file, scratch, options, caveats);
  if (options.skip_rows || options.header == false) {
    return fail(kInvalidArguments, "`skip_rows` and `header` are not for JSON.");
  }
  return split_json(file, options, caveats);
}

Result<void> scan_data(const Grid& grid, const HeaderPosition& header_position,
                       const RowVisitor& visit) {
  std::size_t seen = 0;
  return grid.scan([&](RawRow row) -> Result<void> {
    // A record of nulls is still a record.
    if ((!grid.keys && is_empty(row)) || ++seen <= header_position.rows_before_data) return {};
    return visit(row);
  });
}

// A reason to doubt that a row is data, or "".
std::string_view suspicion(RawRow row, const HeaderPosition& header_position) {
  constexpr std::array<std::string_view, 7> kSummaries{"total", "totals",  "grand total", "sum",
                                                       "mean",  "average", "subtotal"};
  const auto first = std::ranges::find_if_not(row, &std::string_view::empty, &RawCell::text);
  if (first == row.end()) return "";
  if (first->text.size() < 12 && std::ranges::contains(kSummaries, to_lower(first->text))) {
    return "looks like a summary of other rows";
  }
  if (first->text.starts_with("# ") ||
      (first == row.begin() && first->text.starts_with('#') && header_position.names.size() > 1 &&
       header_position.names.front().starts_with('#')))
    return "looks like a comment";
  const bool repeats = !header_position.names.empty() &&
                       row.size() >= header_position.names.size() &&
                       std::ranges::equal(row.first(header_position.names.size()),
                                          header_position.names, {}, &RawCell::text);
  if (repeats) return "repeats the header";
  const bool lone =
      header_position.names.size() > 2 && is_empty(RawRow(std::next(first), row.end()));
  return lone ? "has only one cell, as a note would" : "";
}

Result<std::vector<ColumnSurvey>> survey(const Grid& grid, const HeaderPosition& header_position,
                                         const Options& options, Caveats& caveats) {
  std::vector<ColumnSurvey> columns(header_position.names.size());
  std::map<std::string_view, std::int64_t> first_suspects;
  std::int64_t number = 0;
  TRY(scan_data(grid, header_position, [&](RawRow row) -> Result<void> {
    columns.resize(std::max(columns.size(), row.size()));
    ++number;
    for (std::size_t i = 0; i < row.size(); ++i) columns[i].add(row[i], number, options);
    const std::string_view why = grid.keys ? "" : suspicion(row, header_position);
    if (!why.empty()) first_suspects.emplace(why, number);
    return {};
  }));
  for (const auto& [why, row] : first_suspects) {
    caveats.warn(fmt::format("Row {} {}. It was loaded like the rest.", row, why));
  }
  if (number == 0) caveats.warn("The table has no rows.");
  return columns;
}

struct TypedColumn {
  std::size_t position;
  Column column;
  CellFormat reading;
};

std::vector<TypedColumn> choose_columns(std::span<const ColumnSurvey> surveys,
                                        const HeaderPosition& header_position, char separator,
                                        const Options& options, Caveats& caveats) {
  FileConventions conventions{.separator = separator};
  for (const ColumnSurvey& column : surveys) column.add_to(conventions);
  std::vector<TypedColumn> chosen;
  for (std::size_t i = 0; i < surveys.size(); ++i) {
    std::string name = i < header_position.names.size() ? header_position.names[i] : "";
    if (name.empty() && surveys[i].empty()) continue;
    if (name.empty()) {
      name = fmt::format("column_{}", i + 1);
      if (options.header != false) {
        caveats.add({.kind = "no_header",
                     .text = fmt::format("Column {} has no header, and is called {}. Check that "
                                         "the others line up with theirs. "
                                         "If a title was taken for the header, pass `skip_rows`.",
                                         i + 1, name)});
      }
    }
    const bool as_written = std::ranges::contains(options.text_columns, name);
    const CellFormat reading =
        as_written ? CellFormat() : surveys[i].decide(name, conventions, options, caveats);
    chosen.emplace_back(i, Column{.name = std::move(name), .type = reading.type}, reading);
  }
  const auto uses_format = [](const TypedColumn& column) { return column.reading.by_format; };
  if (options.date_format && std::ranges::none_of(chosen, uses_format)) {
    caveats.warn("`date_format` fits no whole column, and was not used.");
  }
  return chosen;
}

}  // namespace

std::optional<Format> format_named(std::string_view file_name) {
  static const std::map<std::string_view, Format> by_extension{
      {".csv", Format::delimited},  {".tsv", Format::delimited}, {".tab", Format::delimited},
      {".txt", Format::delimited},  {".json", Format::json},     {".jsonl", Format::json},
      {".ndjson", Format::json},    {".xlsx", Format::xlsx},     {".xlsm", Format::xlsx},
      {".parquet", Format::parquet}};
  const auto found = by_extension.find(to_lower(fs::path(file_name).extension().native()));
  return found != by_extension.end() ? std::optional(found->second) : std::nullopt;
}

Result<Format> format_of(const SourceFile& file) {
  const std::string head = TRY(file.read_text(0, 4));
  if (head.empty()) return fail(kBadTable, "{} is empty.", quote(file.name()));
  if (head == "\xD0\xCF\x11\xE0") {
    return fail(kUnsupportedTable, "{} is an old (xls) or password-protected workbook.",
                quote(file.name()));
  }
  const std::optional<Format> format = format_named(file.name());
  if (!format) {
    return fail(kUnsupportedTable, "{} does not end as the name of a table does, such as in .csv.",
                quote(file.name()));
  }
  if ((head == "PK\x03\x04") != (format == Format::xlsx)) {
    return fail(kUnsupportedTable, "{} is {} xlsx workbook or ZIP archive, despite its name.",
                quote(file.name()), format == Format::xlsx ? "no" : "an");
  }
  return *format;
}

Result<Caveats> read_table(db::Database& database, const SourceFile& file, const fs::path& scratch,
                           const Options& options, RowSink& sink) {
  Caveats caveats;
  const Grid grid = TRY(split(database, file, scratch, options, caveats));
  const HeaderPosition header_position = TRY(find_header(grid, options, caveats));
  for (const std::string& name : options.text_columns) {
    if (!options.text_columns_exist || std::ranges::contains(header_position.names, name)) continue;
    return fail(kInvalidArguments, "`text_columns` names {}, but the header does not.{}",
                quote(name), did_you_mean(name, header_position.names));
  }
  const std::vector<TypedColumn> chosen =
      choose_columns(TRY(survey(grid, header_position, options, caveats)), header_position,
                     grid.separator, options, caveats);
  if (chosen.empty()) return fail(kBadTable, "{} has no columns.", quote(file.name()));
  std::vector<Column> columns(chosen.size());
  std::ranges::transform(chosen, columns.begin(), &TypedColumn::column);
  sink.set_columns(std::move(columns));

  std::vector<Cell> cells(chosen.size());
  std::vector<std::string> buffers(chosen.size());
  TRY(scan_data(grid, header_position, [&](RawRow row) {
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const RawCell cell = chosen[i].position < row.size() ? row[chosen[i].position] : RawCell{};
      cells[i] = chosen[i].reading.read(cell, options, buffers[i]);
    }
    return sink.add_row(cells);
  }));
  return caveats;
}

}  // namespace labport::tables
