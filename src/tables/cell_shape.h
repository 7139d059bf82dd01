// What a cell looks like, for the rules that compare one row with the others. Private to this
// library.
#pragma once

#include <cstdint>
#include <string_view>

namespace labport::tables {

// `blank` is an empty cell or a mark of a missing value, which suits any column.
enum class TextKind : std::uint8_t { blank, number, date, text };

[[nodiscard]] TextKind kind_of(std::string_view text);

[[nodiscard]] bool is_empty_or_dash(std::string_view text);

[[nodiscard]] bool has_digit(std::string_view text);
[[nodiscard]] bool has_lower_case(std::string_view text);  // Of A to Z, as is the next.
[[nodiscard]] bool has_upper_case(std::string_view text);

// Whether both could be ids of one scheme: P7 and P10, A01 and H12, or two UUIDs.
[[nodiscard]] bool same_id_shape(std::string_view left, std::string_view right);

}  // namespace labport::tables
