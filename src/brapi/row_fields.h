// Reading a server's rows, in which any field may be absent, null, blank or of another type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace labport::brapi {

// A string, or the spelling of a number or boolean. Empty for anything else.
[[nodiscard]] std::string text_of(const json::value& value);
[[nodiscard]] std::string text_at(const json::object& row, std::string_view key);
[[nodiscard]] std::optional<std::string> unless_blank(std::string text);

// Each text that is not blank at any of `paths`, such as "synonyms.synonym seasons". Lists on the
// way are entered.
[[nodiscard]] std::vector<std::string> texts_at(const json::object& row, std::string_view paths);

// The value of a number, or of a string that spells one.
[[nodiscard]] std::optional<double> number_of(const json::value& value);
[[nodiscard]] std::optional<std::int64_t> count_of(const json::value& value);  // Never negative.

// Whether the text marks a missing value: blank, NA, N/A, NaN, null or a dot, in any case.
[[nodiscard]] bool is_missing(std::string_view value);

// An observation's season as a person would name it, or "".
[[nodiscard]] std::string season_of(const json::object& observation);

// Gives ids and values the types that the standard does, and makes a blank number null.
void normalise_row(json::object& row, bool strip_nulls);

}  // namespace labport::brapi
