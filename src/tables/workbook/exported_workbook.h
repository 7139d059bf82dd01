// A table as a workbook for people, which labport reads back with nothing to guess.
//
// The first sheet has the rows. The second has the caveats, the steps, and each column's type. A
// value that no spreadsheet can hold, such as NaN or a number of 19 digits, is written as text.
#pragma once

#include <functional>
#include <optional>

#include "base/caveats.h"
#include "base/row_sink.h"
#include "tables/read_table.h"

namespace labport::tables {

// A line of the second sheet.
struct AboutRow {
  std::string what;  // Such as "Step 2".
  std::string subject;
  std::string text;
};

struct TableToExport {
  std::vector<Column> columns;
  // The next row, or nothing after the last. Columns of numbers may also give their digits as text.
  std::function<Result<std::optional<std::span<const Cell>>>()> next_row;
  std::vector<Caveat> caveats;
  std::vector<AboutRow> steps;
};

struct ExportedWorkbook {
  std::int64_t row_count = 0;
  Caveats caveats;  // Only those of the writing.
};

// Fails with `too_large_for_xlsx` unless a sheet has room for so many rows below its header.
[[nodiscard]] Result<void> check_sheet_rows(std::int64_t rows);

// Leaves further files in the directory of `path`. Fails with `too_large_for_xlsx`, naming the
// limit.
[[nodiscard]] Result<ExportedWorkbook> export_workbook(const TableToExport& table,
                                                       const fs::path& path);

// Whether the workbook is as export_workbook() left it, and `options` ask for no other reading. A
// program that saves it again puts its own name in it.
[[nodiscard]] bool is_exported_workbook(const SourceFile& file, const Options& options);

// Gives the rows as they were exported, and returns the caveats that they had.
[[nodiscard]] Result<Caveats> read_exported_workbook(const SourceFile& file, const Options& options,
                                                     RowSink& sink);

}  // namespace labport::tables
