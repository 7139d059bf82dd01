// Names and text as DuckDB's SQL spells them. None of this loads DuckDB.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/row_sink.h"

namespace labport::db {

inline constexpr std::size_t kLongestName = 63;

// Quoted, so that whatever they hold stays a name or stays text.
[[nodiscard]] std::string sql_name(std::string_view name);
[[nodiscard]] std::string sql_text(std::string_view text);

[[nodiscard]] std::string_view sql_type(ColumnType type);

// Letters, digits and underscores, with no digit first, and at most kLongestName of them.
[[nodiscard]] bool is_identifier(std::string_view name);

// Whether SQL can use the word as a name only in quotes.
[[nodiscard]] bool is_reserved(std::string_view word);

// Identifiers that need no quotes and differ whatever their case. A name that is one already keeps
// its spelling, unless an earlier column has it.
[[nodiscard]] std::vector<std::string> safe_names(std::span<const std::string> names);

// `names`, with _2, _3 and so on after those that repeat an earlier one, whatever its case.
[[nodiscard]] std::vector<std::string> distinct_names(std::span<const std::string> names);

}  // namespace labport::db
