// One sheet of an xlsx or xls workbook as a grid. This is all that the rest of the library uses.
#pragma once

#include "tables/grid.h"

namespace labport::tables {

// What a file that is named as a workbook really is: one of either kind, or delimited text.
// Anything else fails with `unsupported_table`.
[[nodiscard]] Result<Format> format_behind_workbook_name(const SourceFile& file);

// The whole sheet is read and checked before this returns, so a damaged one gives no row. Memory
// does not grow with an xlsx workbook: cells go to files whose names begin with `scratch`.
[[nodiscard]] Result<Grid> split_workbook(const SourceFile& file, const fs::path& scratch,
                                          const Options& options, Caveats& caveats);

}  // namespace labport::tables
