// A query's cells as JSON and as CSV.
#pragma once

#include <string>
#include <string_view>

#include "base/row_sink.h"

namespace labport::workspace {

// How the cells of a SQL type travel out of DuckDB.
enum class TypeFamily : std::uint8_t {
  text,  // Dates and all else that is best shown as DuckDB spells it.
  boolean,
  small_integer,
  big_integer,  // As an integer cell, which a client that has only doubles could round.
  exact,        // Wider integers and decimals, as their digits.
  real,
  json,    // As its text.
  nested,  // A list, struct, map or union, as JSON text.
};

[[nodiscard]] TypeFamily family_of(std::string_view type);
[[nodiscard]] bool is_numeric(TypeFamily family);

// For a tool's result: big and exact numbers are strings, and so is JSON.
[[nodiscard]] Result<json::value> to_inline_json(const Cell& cell, TypeFamily family);

// For a file: every number is a number, with all its digits.
[[nodiscard]] Result<void> append_json(const Cell& cell, TypeFamily family, std::string& out);

// NULL is nothing, and empty text is "". Text that a spreadsheet would run as a formula gets an
// apostrophe before it, and true is returned.
bool append_csv(const Cell& cell, char separator, std::string& out);

}  // namespace labport::workspace
