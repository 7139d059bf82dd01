#include "tables/workbook/exported_workbook.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>

#include "support/files.h"
#include "support/tables.h"
#include "tables/reasons.h"

namespace labport::test {
namespace {

using RowsOfCells = std::vector<std::vector<Cell>>;

Result<tables::ExportedWorkbook> export_rows(const fs::path& path, std::vector<Column> columns,
                                             const RowsOfCells& rows) {
  std::size_t next = 0;
  const auto next_row = [&]() -> Result<std::optional<std::span<const Cell>>> {
    if (next == rows.size()) return std::nullopt;
    return rows[next++];
  };
  return tables::export_workbook({.columns = std::move(columns), .next_row = next_row}, path);
}

TEST(ExportedWorkbook, AnyTextAndAnyNumberComeBackAsTheyWere) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::int64_t, std::uint64_t>>& numbers) {
    const auto piece = rc::gen::element<std::string>(
        "_x", "_", "000D", "005F", "1", "\r", "\n", "\t", " ", std::string(1, '\0'), "\x1F", "<",
        "&", "]]>", "é", "\uFFFF", "\uFFFE", "🌾", "=", "NA");
    std::vector<std::string> texts(numbers.size());
    RowsOfCells rows;
    ReadTableSink expected;
    for (const auto& [whole, bits] : numbers) {
      std::string& text = texts[rows.size()];
      text = join(*rc::gen::container<std::vector<std::string>>(piece), "");
      const auto real = std::bit_cast<double>(bits);
      rows.push_back({std::string_view(text), whole, std::isnan(real) ? Cell() : real});
      RC_ASSERT(expected.add_row(rows.back()).has_value());
    }
    const Folder folder;
    const fs::path path = folder.path() / "a.xlsx";
    value_of(export_rows(path, {{"t"}, {"n", ColumnType::integer}, {"x", ColumnType::real}}, rows));
    ReadTableSink read;
    value_of(tables::read_exported_workbook(value_of(SourceFile::open(path, "a.xlsx")), {}, read));
    RC_ASSERT(read.table.rows == expected.table.rows);
  }));
}

TEST(ExportedWorkbook, ExcelsLimitsAreExact) {
  EXPECT_TRUE(tables::check_sheet_rows(1'048'575));
  EXPECT_FALSE(tables::check_sheet_rows(1'048'576));
  const Folder folder;
  const auto wide = export_rows(folder.path() / "a.xlsx", std::vector<Column>(16'385), {});
  EXPECT_TRUE(!wide && wide.error().is(tables::kTooLargeForXlsx));
  EXPECT_TRUE(export_rows(folder.path() / "a.xlsx", std::vector<Column>(16'384), {}));
}

TEST(FormulaGuard, IsRemovedOnlyFromWhatCouldBeAFormula) {
  const std::string text = "id,'=a\n1,'=1+1\n2,'tis\n3,'+1\n4,''@b\n";
  const ReadTable table = read_text(text, {.strip_apostrophes = true, .text_columns = {"=a"}});
  EXPECT_EQ(table.names, (std::vector<std::string>{"id", "=a"}));
  EXPECT_EQ(table.rows, (std::vector<std::string>{"1|=1+1", "2|'tis", "3|'+1", "4|'@b"}));
}

TEST(FormulaGuard, StaysUnlessItIsKnownToBeOne) {
  const std::string text = "id,stain\n1,'-ve\n2,'tis\n";
  const ReadTable table = read_text(text);
  EXPECT_EQ(table.rows, (std::vector<std::string>{"1|'-ve", "2|'tis"}));
  EXPECT_TRUE(table.warnings.contains("`strip_apostrophes`"));
  EXPECT_EQ(read_text(text, {.strip_apostrophes = false}).warnings, "");
}

}  // namespace
}  // namespace labport::test
