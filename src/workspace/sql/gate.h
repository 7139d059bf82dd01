// What users' SQL may do: one query, on dataframes and a few harmless table functions.
//
// The gate reads DuckDB's own parse tree, so spelling, comments and nesting change nothing. Every
// source of rows must be of a kind that is listed. Behind the gate, a worker's database is locked
// and holds only the tables that the query names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "db/database.h"
#include "workspace/sql/messages.h"

namespace labport::workspace {

// The tables that `sql` reads, each once, CTEs aside. Fails with `sql_rejected`.
[[nodiscard]] Result<Inspection> check_and_list_tables(db::Database& database,
                                                       const std::string& sql);

// The same checks, for a query that has all its PIVOT values. Gives DuckDB's parse tree of it.
[[nodiscard]] Result<json::value> checked_tree(db::Database& database, const std::string& sql);

// Whether a query may read a table of this name, if need be in double quotes.
[[nodiscard]] bool is_readable_name(std::string_view name);

// Whether a dataframe may have this name. Fails with `sql_rejected`.
[[nodiscard]] Result<void> check_table_name(std::string_view name);

}  // namespace labport::workspace
