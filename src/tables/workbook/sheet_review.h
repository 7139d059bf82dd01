// Warnings about what a sheet's formats, formulas and merges may have done to its table.
#pragma once

#include "tables/header_row.h"
#include "tables/workbook/sheet.h"

namespace labport::tables {

// Looks at the rows below the header. Each caveat names its column and its first cells.
[[nodiscard]] Result<void> review_sheet(const Sheet& sheet, const TableHead& header,
                                        const Options& options, Caveats& caveats);

}  // namespace labport::tables
