#include "tables/workbook/split_workbook.h"

#include <algorithm>

#include "base/text.h"
#include "tables/reasons.h"
#include "tables/workbook/compound_file.h"
#include "tables/workbook/sheet_review.h"
#include "tables/workbook/workbook.h"

namespace labport::tables {
namespace {

CellType type_of(CellKind kind) {
  if (kind == CellKind::number || kind == CellKind::unchecked_zero) return CellType::number;
  return kind == CellKind::date ? CellType::string : CellType::untyped;
}

// Its lines are the sheet's own row numbers, so that a message names the row that a person sees.
Grid grid_of(std::shared_ptr<const Sheet> sheet) {
  return {.parts = {[sheet = std::move(sheet)](const NumberedRowVisitor& visit) {
            std::vector<RawCell> row;
            return sheet->scan([&](std::uint32_t number, std::span<const SheetCell> cells) {
              row.clear();
              for (const SheetCell& cell : cells) row.emplace_back(cell.text, type_of(cell.kind));
              return visit(row, std::int64_t{number} + 1);
            });
          }}};
}

}  // namespace

Result<Format> format_behind_workbook_name(const SourceFile& file) {
  std::string head = TRY(file.read_text(0, 512));
  // The oldest workbooks have no container, and start with a begin record: 0x009 to 0x809.
  const bool starts_with_record =
      head.size() > 3 && head[0] == '\x09' && head[1] <= '\x08' && head[2] > 0 && head[3] == '\0';
  if (head.starts_with("PK\x03\x04") || head.starts_with(kCompoundFileSignature) ||
      starts_with_record) {
    return Format::workbook;
  }
  // This leaves the ASCII of UTF-16 too, without any byte order mark.
  std::erase_if(head, [](char c) { return c == '\0' || (c & 0x80) != 0; });
  head = to_lower(trim(head));
  if (head.starts_with("<?xml") && !head.contains("<html")) {
    return fail(kUnsupportedTable,
                "{} is XML, such as an Excel 2003 XML spreadsheet, despite its name.",
                quote(file.name()));
  }
  if ((head.starts_with('<') && head.contains('>')) || head.starts_with("mime-version:")) {
    return fail(kUnsupportedTable, "{} is a web page (HTML), despite its name.",
                quote(file.name()));
  }
  // Instruments and old programs give tab-separated text this ending, so that Excel opens it.
  if (to_lower(file.name()).ends_with(".xls") && !head.starts_with("%pdf"))
    return Format::delimited;
  return fail(kUnsupportedTable, "{} is no workbook, despite its name.", quote(file.name()));
}

Result<Grid> split_workbook(const SourceFile& file, const fs::path& scratch, const Options& options,
                            Caveats& caveats) {
  const auto open = TRY(file.read_text(0, 2)) == "PK" ? open_xlsx : open_xls;
  const std::unique_ptr<Workbook> book = TRY(open(file, scratch.native() + "-strings", options));
  std::vector<std::string> names;
  for (const SheetEntry& entry : book->sheets) names.push_back(quote(entry.name));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const SheetEntry& entry = book->sheets[i];
    if (options.sheet ? to_lower(entry.name) != to_lower(*options.sheet) : entry.hidden) continue;
    const auto sheet = std::make_shared<Sheet>(fmt::format("{}-sheet-{}", scratch.native(), i),
                                               book->styles, options);
    TRY(book->read_sheet(i, *sheet));
    if (sheet->empty()) continue;
    TRY(sheet->seal());
    if (!options.sheet && names.size() > 1) {
      caveats.warn(fmt::format("Only the sheet {} was loaded, of {}. Pass `sheet` for another.",
                               names[i], join(names, ", ")));
    }
    Grid grid = grid_of(sheet);
    Caveats about_header;  // The caller finds the header too, and reports these.
    TRY(review_sheet(*sheet, TRY(find_header(grid, options, about_header)), options, caveats));
    return grid;
  }
  return fail(kSheetNotFound, "{} has no sheet {}with anything in it. Its sheets are {}.",
              quote(file.name()), options.sheet ? quote(*options.sheet) + " " : "",
              join(names, ", "));
}

}  // namespace labport::tables
