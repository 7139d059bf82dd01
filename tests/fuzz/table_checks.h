// What holds for a table that is read from any file.
#pragma once

#include <cmath>

#include "base/iso_time.h"
#include "base/json.h"
#include "fuzz/target.h"
#include "tables/read_table.h"

namespace labport::fuzz {

// Takes two bytes. Zeros choose the defaults.
inline tables::Options take_options(std::string_view& input) {
  constexpr std::array kDateFormats{"%d/%m/%Y", "%m/%d/%y", "%d %b %Y %H:%M", "%Y%m%d"};
  const std::size_t flags = take_choice(input);
  const std::size_t choice = take_choice(input);
  const auto has = [&](unsigned bit) { return ((flags >> bit) & 1U) != 0; };
  tables::Options options{.keep_totals = has(0),
                          .keep_ragged_rows = has(1),
                          .max_columns = 200,
                          .max_unpacked_bytes = 1U << 18U};
  if (has(2)) options.encoding = "windows-1252";
  if (has(3)) options.date_format = kDateFormats.at(choice % kDateFormats.size());
  if (has(3) && choice % kDateFormats.size() == 1) options.century = 1950;
  if (has(4)) options.decimal_mark = static_cast<tables::DecimalMark>(choice / 4 % 2);
  if (has(5)) options.skip_rows = choice / 8 % 4;
  if (has(6)) options.header = choice / 32 % 2 == 0;
  if (has(7)) {
    options.missing = std::vector<std::string>{"-9"};
    options.strip_apostrophes = true;
    options.id_columns = {"id"};
    options.text_columns = {"note"};
  }
  return options;
}

// Whether DuckDB can cast the cell to its column's type.
inline bool fits(const StoredCell& cell, ColumnType type) {
  if (std::holds_alternative<std::monostate>(cell)) return true;
  if (type == ColumnType::boolean) return std::holds_alternative<bool>(cell);
  if (type == ColumnType::integer) return std::holds_alternative<std::int64_t>(cell);
  if (const double* real = std::get_if<double>(&cell)) {
    return type == ColumnType::real && std::isfinite(*real);
  }
  const std::string* text = std::get_if<std::string>(&cell);
  if (text == nullptr || type == ColumnType::real || as_utf8(*text) != *text) return false;
  if (type == ColumnType::text) return true;
  if (type == ColumnType::json) return parse_json(*text).has_value();
  const auto time = parse_iso_date_time(*text, ZeroPadding::required);
  return time && (type != ColumnType::date || !time->clock) &&
         time->utc_offset.has_value() == (type == ColumnType::instant);
}

// Reads and checks the table. Gives its caveats, or nothing if it is refused.
inline std::optional<Caveats> read_checked(const SourceFile& file, const tables::Options& options,
                                           StoredRows& table) {
  Result<Caveats> caveats = tables::read_table(file, empty_folder() / "copy", options, table);
  if (!accepted(caveats)) return std::nullopt;
  for (const Column& column : table.columns) {
    require(!column.name.empty() && as_utf8(column.name) == column.name, "a column has a name");
  }
  for (const StoredRow& row : table.rows) {
    require(row.size() == table.columns.size(), "a row has a cell for each column");
    for (std::size_t i = 0; i < row.size(); ++i) {
      require(fits(row[i], table.columns[i].type), "a cell is of its column's type");
    }
  }
  return *std::move(caveats);
}

// All that a user would see of the table, to compare.
inline std::string outcome_of(const SourceFile& file, const tables::Options& options) {
  StoredRows table;
  const std::optional<Caveats> caveats = read_checked(file, options, table);
  return caveats ? table.text() + join(caveats->unmerged_warnings(), "\n") : "refused";
}

}  // namespace labport::fuzz
