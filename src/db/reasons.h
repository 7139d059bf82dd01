// The reasons that the SQL engine gives.
#pragma once

#include "base/error.h"

namespace labport::db {

inline constexpr Reason kEngineMissing{
    .id = "sql_engine_missing",
    .code = ErrorCode::configuration,
    .hint = "Install labport again: libduckdb belongs in the lib directory that came with it."};

inline constexpr Reason kQueryFailed{
    .id = "query_failed",
    .code = ErrorCode::database,
    .hint = "Change the query. TRY_CAST gives NULL for a value that CAST refuses."};

inline constexpr Reason kOutOfMemory{
    .id = "query_out_of_memory",
    .code = ErrorCode::database,
    .hint =
        "Filter or aggregate earlier, or raise LABPORT_SQL_MEMORY_BYTES. No dataframe was lost."};

inline constexpr Reason kSpillFull{
    .id = "query_out_of_disk",
    .code = ErrorCode::database,
    .hint = "Sort or join fewer rows, or raise LABPORT_SQL_SPILL_BYTES. No dataframe was lost."};

}  // namespace labport::db
