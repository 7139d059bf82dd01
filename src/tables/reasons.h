// The reasons that reading a user's table gives.
#pragma once

#include "base/error.h"

namespace labport::tables {

inline constexpr Reason kUnsupportedTable{
    .id = "unsupported_table",
    .code = ErrorCode::validation,
    .hint = "Save the table as CSV, TSV, JSON, JSONL, Parquet, VCF or xlsx."};

inline constexpr Reason kBadTable{
    .id = "bad_table",
    .code = ErrorCode::validation,
    .hint = "Mend the place that the message names, or save the file again from its program."};

inline constexpr Reason kSheetNotFound{.id = "sheet_not_found",
                                       .code = ErrorCode::not_found,
                                       .hint = "Pass one of the workbook's sheets as `sheet`."};

inline constexpr Reason kTableTooLarge{
    .id = "table_too_large",
    .code = ErrorCode::validation,
    .hint =
        "Split the file, or raise LABPORT_WORKSPACE_OWNER_BYTES (for a catalogue, "
        "LABPORT_MAX_CATALOGUE_BYTES)."};

inline constexpr Reason kTooManyColumns{
    .id = "too_many_columns",
    .code = ErrorCode::validation,
    .hint = "Save the table in long form, or raise LABPORT_TABLE_MAX_COLUMNS."};

inline constexpr Reason kTooLargeForXlsx{
    .id = "too_large_for_xlsx",
    .code = ErrorCode::validation,
    .hint = "Export fewer rows or columns with `sql`, or choose the format tsv or parquet."};

}  // namespace labport::tables
