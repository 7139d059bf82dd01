// The reading half of exported_workbook.h.
#include <fmt/chrono.h>

#include <charconv>

#include "tables/grid.h"
#include "tables/reasons.h"
#include "tables/workbook/exported_layout.h"
#include "tables/workbook/exported_workbook.h"
#include "tables/workbook/xlsx_package.h"
#include "tables/workbook/xlsx_writer.h"

namespace labport::tables {
namespace {

struct ExportedCell {
  bool is_text = false;
  std::optional<std::string> value;  // Nothing for NULL.
};

using ExportedRowVisitor = std::function<Result<void>(std::span<ExportedCell>)>;

std::unexpected<Error> altered_export() {
  return fail(
      kBadTable,
      "The workbook was altered since labport wrote it. Pass `sheet` to read it as any other.");
}

// Visits each row below the header, as `width` cells.
Result<void> scan_exported_sheet(XlsxPackage& package, const std::string& part, std::size_t width,
                                 const ExportedRowVisitor& visit) {
  constexpr std::size_t kMostCellBytes = 7 * kMostCellUnits;  // Were every character escaped.
  std::vector<ExportedCell> row(width);
  ExportedCell* cell = nullptr;
  bool is_header = true;
  const auto start = [&](const XmlTag& tag) -> Result<void> {
    if (tag.name == "f") return altered_export();
    if (tag.name != "c") return {};
    std::size_t column = 0;
    for (const char letter : tag["r"].substr(0, 3)) {
      if (letter >= 'A') column = (column * 26) + static_cast<std::size_t>(letter - 'A' + 1);
    }
    if (column == 0 || column > width || tag["t"] == "s") return altered_export();
    cell = &row[column - 1];
    *cell = {.is_text = tag["t"] == "inlineStr", .value = ""};
    return {};
  };
  const auto text = [&](std::string_view piece) -> Result<void> {
    if (cell == nullptr || !cell->value) return {};
    if (cell->value->append(piece).size() > kMostCellBytes) return altered_export();
    return {};
  };
  const auto end = [&](std::string_view name) -> Result<void> {
    if (name == "c" && cell != nullptr && cell->value) {
      cell->value = unescaped_cell_text(*cell->value);
    }
    if (name == "c" || name == "row") cell = nullptr;
    if (name != "row") return {};
    if (!std::exchange(is_header, false)) TRY(visit(row));
    std::ranges::fill(row, ExportedCell());
    return {};
  };
  return package.parse(part, {.start = start, .end = end, .text = text});
}

struct AboutSheet {
  std::vector<Column> columns;
  Caveats caveats;
};

Result<AboutSheet> read_about_sheet(XlsxPackage& package, const Options& options) {
  const std::vector<std::string> types = enum_names<ColumnType>();
  AboutSheet about;
  const auto visit = [&](std::span<ExportedCell> row) -> Result<void> {
    const auto at = [&](std::size_t i) { return row[i].value.value_or(""); };
    if (at(0) == exported::kColumnLabel) {
      const auto type = std::ranges::find(types, at(2));
      if (type == types.end()) return altered_export();
      about.columns.push_back(
          {.name = at(1), .type = static_cast<ColumnType>(type - types.begin())});
      return check_width(about.columns.size(), options);
    }
    const auto& labels = exported::kSeverityLabels;
    const auto* label = std::ranges::find(labels, at(0));
    if (label == labels.end()) return {};
    const std::string columns = at(3);
    about.caveats.add({.severity = static_cast<Severity>(label - labels.begin()),
                       .kind = at(4),
                       .subject = at(1),
                       .text = at(2),
                       .columns = columns | std::views::split('\n') |
                                  std::ranges::to<std::vector<std::string>>()});
    return package.count_kept(at(1).size() + at(2).size() + columns.size());
  };
  TRY(scan_exported_sheet(package, "xl/worksheets/sheet2.xml", exported::kAboutHeadings.size(),
                          visit));
  if (about.columns.empty()) return altered_export();
  return about;
}

template <class Number>
Result<Number> exported_number(const std::string& text) {
  Number number{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (stop != end || error != std::errc()) return altered_export();
  return number;
}

// The result may borrow the text of `cell`.
Result<Cell> typed_exported_cell(ExportedCell& cell, ColumnType type) {
  constexpr double kLastDay = 2'958'466;  // The end of the year 9999.
  if (!cell.value) return Cell();
  std::string& text = *cell.value;
  if (type == ColumnType::boolean) return Cell(text == "1");
  if (type == ColumnType::integer) return Cell(TRY(exported_number<std::int64_t>(text)));
  if (type == ColumnType::real) return Cell(TRY(exported_number<double>(text)));
  if (!cell.is_text && type != ColumnType::text && type != ColumnType::json) {
    const double days = TRY(exported_number<double>(text));
    if (std::isnan(days) || days < 0 || days >= kLastDay) return altered_export();
    text = fmt::format("{:%F %T}{}", exported::time_of_day_number(days),
                       type == ColumnType::instant ? "Z" : "");
    if (type == ColumnType::date) text.erase(text.find(' '));
  }
  return Cell(std::string_view(text));
}

}  // namespace

bool is_exported_workbook(const SourceFile& file, const Options& options) {
  if (options.sheet || options.date_format || options.decimal_mark || options.skip_rows ||
      options.header || options.missing || !options.text_columns.empty()) {
    return false;
  }
  Result<XlsxPackage> package = XlsxPackage::open(file, options);
  if (!package || !package->has(kApplicationPart)) return false;
  std::string all_text;
  const auto text = [&](std::string_view piece) -> Result<void> {
    if (all_text.size() <= exported::kApplication.size()) all_text += piece;
    return {};
  };
  const auto start = [](const XmlTag& /*tag*/) { return Result<void>(); };
  return package->parse(kApplicationPart, {.start = start, .text = text}) &&
         all_text == exported::kApplication;
}

Result<Caveats> read_exported_workbook(const SourceFile& file, const Options& options,
                                       RowSink& sink) {
  XlsxPackage package = TRY(XlsxPackage::open(file, options));
  AboutSheet about = TRY(read_about_sheet(package, options));
  sink.set_columns(about.columns);
  std::vector<Cell> cells(about.columns.size());
  const auto visit = [&](std::span<ExportedCell> row) -> Result<void> {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = TRY(typed_exported_cell(row[i], about.columns[i].type));
    }
    return sink.add_row(cells);
  };
  TRY(scan_exported_sheet(package, "xl/worksheets/sheet1.xml", cells.size(), visit));
  return std::move(about.caveats);
}

}  // namespace labport::tables
