// Refuses queries that would treat numbers as text, where 9 comes after 100.
//
// A *text number* is a value of a column that holds numbers but for a few cells, such as "> 89",
// and so stayed text. It may be tested for equality, grouped, counted and cast. It may not be
// ordered, compared by size or computed with.
//
// The check binds names as DuckDB does, and follows values through aliases, joins, subqueries,
// CTEs, set operations, pivots and the functions that return their argument. Where the parse tree
// does not show what a name means, as inside a lambda or a struct, nothing is refused.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "db/database.h"

namespace labport::workspace {

struct TextNumbers {
  std::string source;  // The table's column that the values are from, for messages.
  bool decimal_comma = false;
};

struct TracedColumn {
  std::string name;
  std::optional<TextNumbers> text_numbers;
};

struct TracedTable {
  std::string name;
  std::vector<TracedColumn> columns;
};

struct TracedResult {
  std::vector<TracedColumn> columns;
  bool in_order = true;  // Otherwise only their names can be trusted, and some may not exist.

  [[nodiscard]] bool has_text_numbers() const;
  // Those of the result's columns that hold text numbers, given the `names` that DuckDB bound.
  [[nodiscard]] std::vector<TracedColumn> text_numbers_among(
      std::span<const std::string> names) const;
};

// `statement` is the parse tree of a query on `tables`. Fails with `sql_rejected`.
[[nodiscard]] Result<TracedResult> trace_text_numbers(db::Database& database,
                                                      const json::value& statement,
                                                      std::span<const TracedTable> tables);

// In quotes only if it needs them.
[[nodiscard]] std::string column_sql(const std::string& name);

// The refusal, with the cast to use. `use` is such as "orders by", and `name` is the column's SQL.
[[nodiscard]] std::unexpected<Error> misused_text_numbers(std::string_view use,
                                                          const std::string& name,
                                                          const TextNumbers& values);

}  // namespace labport::workspace
