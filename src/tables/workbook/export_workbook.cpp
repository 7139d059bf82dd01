// The writing half of exported_workbook.h.
#include <simdutf.h>

#include <cmath>

#include "base/iso_time.h"
#include "base/text.h"
#include "tables/reasons.h"
#include "tables/workbook/exported_layout.h"
#include "tables/workbook/exported_workbook.h"
#include "tables/workbook/xlsx_writer.h"

namespace labport::tables {
namespace {

// A spreadsheet shows, and may keep, no more digits of a whole number or a decimal.
constexpr std::size_t kSpreadsheetDigits = 15;

std::size_t significant_digits(std::string_view number) {
  std::string digits(number);
  if (digits.contains('.')) digits.erase(digits.find_last_not_of('0') + 1);
  std::erase_if(digits, [](char c) { return c == '-' || c == '.'; });
  return digits.size() - std::min(digits.size(), digits.find_first_not_of('0'));
}

// Nothing if no number of days would read back as this very time.
std::optional<double> day_number_of(const IsoDateTime& parsed) {
  using std::chrono::microseconds;
  constexpr std::chrono::sys_days kFirstDay = std::chrono::year(1900) / 3 / 1;
  std::string fraction(parsed.clock ? parsed.clock->fraction : "");
  if (fraction.size() > 6) return std::nullopt;
  fraction.resize(6, '0');
  const exported::Microseconds time =
      parsed.utc() + microseconds(parse_integer(fraction).value_or(0));
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const double days = static_cast<double>((day - exported::kDayZero).count()) +
                      (static_cast<double>((time - day).count()) / 86'400e6);
  if (day < kFirstDay || exported::time_of_day_number(days) != time) return std::nullopt;
  return days;
}

// Writes one column's cells, and counts those that had to be text.
class ExportedColumn {
 public:
  ExportedColumn(const Column& column, std::size_t index)
      : name_(column.name), index_(index), type_(column.type), type_to_read_(column.type) {}

  Result<void> write(const Cell& cell, std::int64_t row, SheetWriter& sheet) {
    if (const auto* flag = std::get_if<bool>(&cell)) sheet.add_boolean(index_, *flag);
    if (const auto* real = std::get_if<double>(&cell)) write_real(*real, sheet);
    if (const auto* whole = std::get_if<std::int64_t>(&cell)) {
      write_digits(fmt::to_string(*whole), sheet);
    }
    const auto* text = std::get_if<std::string_view>(&cell);
    if (text == nullptr) return {};
    if (type_ == ColumnType::text || type_ == ColumnType::json) {
      return write_text(*text, row, CellStyle::text, sheet);
    }
    if (type_ == ColumnType::integer || type_ == ColumnType::real) {
      write_digits(*text, sheet);
    } else {
      write_time(*text, sheet);
    }
    return {};
  }

  Result<void> write_text(std::string_view text, std::int64_t row, CellStyle style,
                          SheetWriter& sheet) const {
    const std::size_t units = simdutf::utf16_length_from_utf8(text.data(), text.size());
    if (units > kMostCellUnits) {
      return fail(kTooLargeForXlsx,
                  "Row {} of column {} has {} characters, and a cell of Excel holds {}.", row,
                  quote(name_), units, kMostCellUnits);
    }
    sheet.add_text(index_, text, style);
    return {};
  }

  [[nodiscard]] std::size_t width() const {
    constexpr std::size_t kWidest = 40;
    const bool has_time = type_ == ColumnType::timestamp || type_ == ColumnType::instant;
    return std::clamp<std::size_t>(character_count(name_) + 3, has_time ? 28 : 17, kWidest);
  }

  void report(Caveats& caveats) const {
    if (as_text_ == 0) return;
    caveats.add(
        {.kind = "written_as_text",
         .text = fmt::format("Column {} has {} value(s) that a spreadsheet cannot hold, "
                             "such as {}. They are text, which its sums and sorts pass over.",
                             quote(name_), as_text_, first_as_text_)});
  }

  [[nodiscard]] ColumnType type_to_read() const { return type_to_read_; }

 private:
  void write_as_text(std::string_view text, SheetWriter& sheet) {
    if (as_text_++ == 0) first_as_text_ = text;
    sheet.add_text(index_, text);
  }

  // Excel reads the subnormal numbers as 0.
  void write_real(double real, SheetWriter& sheet) {
    if (std::isnormal(real) || real == 0) {
      sheet.add_number(index_, real, CellStyle::general);
    } else if (std::isinf(real)) {
      write_as_text(real > 0 ? "Inf" : "-Inf", sheet);
    } else {
      write_as_text(std::isnan(real) ? "NaN" : fmt::to_string(real), sheet);
    }
  }

  void write_digits(std::string_view digits, SheetWriter& sheet) {
    const bool is_whole = type_ == ColumnType::integer;
    if (significant_digits(digits) <= kSpreadsheetDigits) {
      sheet.add_number(index_, parse_finite(digits).value_or(0),
                       is_whole ? CellStyle::integer : CellStyle::general);
      return;
    }
    write_as_text(digits, sheet);
    if (!is_whole || !parse_integer(digits)) type_to_read_ = ColumnType::text;
  }

  void write_time(std::string_view text, SheetWriter& sheet) {
    const auto parsed = parse_iso_date_time(text, ZeroPadding::required);
    const std::optional<double> days = parsed.and_then(day_number_of);
    const std::size_t decimals = parsed && parsed->clock ? parsed->clock->fraction.size() : 0;
    if (decimals > 6) type_to_read_ = ColumnType::text;
    if (!days) {
      write_as_text(text, sheet);
    } else if (type_ == ColumnType::date) {
      sheet.add_number(index_, *days, CellStyle::date);
    } else if (type_ == ColumnType::instant) {
      sheet.add_number(index_, *days, decimals > 0 ? CellStyle::instant_ms : CellStyle::instant);
    } else {
      sheet.add_number(index_, *days,
                       decimals > 0 ? CellStyle::timestamp_ms : CellStyle::timestamp);
    }
  }

  std::string name_;
  std::size_t index_;
  ColumnType type_;
  ColumnType type_to_read_;  // Text, once a value has more digits than `type_` would keep.
  std::int64_t as_text_ = 0;
  std::string first_as_text_;
};

Result<std::int64_t> write_data_sheet(const TableToExport& table, std::span<ExportedColumn> columns,
                                      const fs::path& path) {
  std::vector<std::size_t> widths(columns.size());
  std::ranges::transform(columns, widths.begin(), &ExportedColumn::width);
  SheetWriter sheet = TRY(SheetWriter::create(path, widths));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    TRY(columns[i].write_text(table.columns[i].name, 0, CellStyle::heading, sheet));
  }
  TRY(sheet.end_row());
  std::int64_t rows = 0;
  while (const auto row = TRY(table.next_row())) {
    TRY(check_sheet_rows(++rows));
    for (std::size_t i = 0; i < columns.size(); ++i) TRY(columns[i].write((*row)[i], rows, sheet));
    TRY(sheet.end_row());
  }
  TRY(sheet.finish());
  return rows;
}

Result<void> write_about_sheet(const TableToExport& table, std::span<const ExportedColumn> columns,
                               const Caveats& of_writing, const fs::path& path) {
  constexpr std::array<std::size_t, 5> kWidths{14, 28, 120, 20, 20};
  SheetWriter sheet = TRY(SheetWriter::create(path, kWidths));
  std::int64_t rows = 0;
  const auto add_row = [&](std::initializer_list<std::string_view> cells) -> Result<void> {
    if (++rows > kMostSheetRows) {
      return fail(kTooLargeForXlsx, "The caveats and steps fill more than one sheet.");
    }
    for (std::size_t i = 0; const std::string_view cell : cells) {
      const CellStyle style = rows == 1 ? CellStyle::heading : CellStyle::text;
      if (!cell.empty()) sheet.add_text(i, shorten(cell, kMostCellUnits - 1), style);
      ++i;
    }
    return sheet.end_row();
  };
  const auto& [what, subject, text, concerns, kind] = exported::kAboutHeadings;
  TRY(add_row({what, subject, text, concerns, kind}));
  std::vector<Caveat> caveats = table.caveats;
  std::ranges::stable_sort(caveats, std::greater(), &Caveat::severity);
  for (const Caveat& caveat : caveats) {
    TRY(add_row({exported::kSeverityLabels.at(std::to_underlying(caveat.severity)), caveat.subject,
                 caveat.text, join(caveat.columns, "\n"), caveat.kind}));
  }
  for (const Caveat& caveat : of_writing.all()) TRY(add_row({"In this file", "", caveat.text}));
  for (const AboutRow& step : table.steps) TRY(add_row({step.what, step.subject, step.text}));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    TRY(add_row(
        {exported::kColumnLabel, table.columns[i].name, enum_name(columns[i].type_to_read())}));
  }
  return sheet.finish();
}

}  // namespace

Result<void> check_sheet_rows(std::int64_t rows) {
  if (rows < kMostSheetRows) return {};
  return fail(kTooLargeForXlsx,
              "The table has more than {} rows, which with the header fill Excel's {}.",
              kMostSheetRows - 1, kMostSheetRows);
}

Result<ExportedWorkbook> export_workbook(const TableToExport& table, const fs::path& path) {
  if (table.columns.size() > kMostSheetColumns) {
    return fail(kTooLargeForXlsx, "The table has {} columns, and a sheet of Excel holds {}.",
                table.columns.size(), kMostSheetColumns);
  }
  std::vector<ExportedColumn> columns;
  columns.reserve(table.columns.size());
  for (const Column& column : table.columns) columns.emplace_back(column, columns.size());
  const std::array sheets{
      SheetFile{.name = "Data", .path = path.parent_path() / "data.xml"},
      SheetFile{.name = "Caveats and steps", .path = path.parent_path() / "about.xml"}};
  ExportedWorkbook written{.row_count = TRY(write_data_sheet(table, columns, sheets[0].path))};
  for (const ExportedColumn& column : columns) column.report(written.caveats);
  TRY(write_about_sheet(table, columns, written.caveats, sheets[1].path));
  TRY(write_xlsx(path, sheets, exported::kApplication));
  return written;
}

}  // namespace labport::tables
