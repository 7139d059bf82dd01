// Any values in a table: its exported workbook reads back with the same values and warning.
// Form feeds part the input into a warning, and then the cells of a column of each type.
#include "tables/workbook/exported_workbook.h"

#include <charconv>

#include "fuzz/table_checks.h"

namespace labport::fuzz {
namespace {

constexpr std::array kTypes{ColumnType::text,   ColumnType::boolean, ColumnType::integer,
                            ColumnType::real,   ColumnType::date,    ColumnType::timestamp,
                            ColumnType::instant};

// NULL unless `text` is as DuckDB would give a value of the type.
Cell cell_of(std::string_view text, ColumnType type) {
  constexpr std::size_t kDateLength = 10;
  if (type == ColumnType::text) return text;
  if (text.empty()) return {};
  if (type == ColumnType::boolean) return text == "true";
  if (type == ColumnType::integer) return parse_integer(text).value_or(0);
  if (type == ColumnType::real) {
    double real = 0;
    std::from_chars(text.begin(), text.end(), real);
    return real;
  }
  return text.size() >= kDateLength && fits(std::string(text), type) ? Cell(text) : Cell();
}

// One spelling for each value.
std::string spelling_of(const StoredCell& cell, ColumnType type) {
  if (const auto* flag = std::get_if<bool>(&cell)) return fmt::to_string(*flag);
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return fmt::to_string(*whole);
  if (const auto* real = std::get_if<double>(&cell)) {
    return std::isnan(*real) ? "NaN" : fmt::to_string(*real);
  }
  const auto* text = std::get_if<std::string>(&cell);
  if (text == nullptr) return "NULL";
  if (type == ColumnType::text) return '"' + *text;
  const IsoDateTime time = parse_iso_date_time(*text, ZeroPadding::required).value();
  const std::string_view fraction = time.clock ? time.clock->fraction : "";
  return fmt::format("{}.{}", time.utc().time_since_epoch().count(),
                     fraction.substr(0, fraction.find_last_not_of('0') + 1));
}

}  // namespace

void try_input(std::string_view input) {
  const std::string text = as_utf8(input);
  const std::vector<std::string_view> texts = split(text, '\f');
  if (texts.empty() || texts.front().empty()) return;
  std::span rest = std::span(texts).subspan(1);
  StoredRows written;
  std::array<Cell, kTypes.size()> cells;
  tables::TableToExport table{.caveats = {{.text = std::string(texts.front())}}};
  for (const ColumnType type : kTypes)
    table.columns.emplace_back(std::string(enum_name(type)), type);
  table.next_row = [&]() -> Result<std::optional<std::span<const Cell>>> {
    if (rest.size() < cells.size()) return std::nullopt;
    std::ranges::transform(rest, kTypes, cells.begin(), cell_of);
    rest = rest.subspan(cells.size());
    TRY(written.add_row(cells));
    return cells;
  };
  const fs::path path = empty_folder() / "table.xlsx";
  if (!accepted(export_workbook(table, path))) return;

  const SourceFile file = SourceFile::open(path, "table.xlsx").value();
  require(tables::is_exported_workbook(file, {}), "it is known as an export");
  StoredRows read;
  const Result<Caveats> caveats = tables::read_exported_workbook(file, {}, read);
  require(caveats && caveats->all().size() == 1, "it is read, with its warning");
  require_same(caveats->all().front().text, texts.front(), "the warning is the same");
  require(read.rows.size() == written.rows.size(), "each row is read");
  for (std::size_t row = 0; row < read.rows.size(); ++row) {
    for (std::size_t i = 0; i < kTypes.size(); ++i) {
      require_same(spelling_of(read.rows[row].at(i), kTypes[i]),
                   spelling_of(written.rows[row][i], kTypes[i]), "a value is the same");
    }
  }
}

}  // namespace labport::fuzz
