// The kinds of caveat that mark a column as numbers that stayed text, because of a few other cells.
// SQL refuses to order or compute with such a column until it is cast.
#pragma once

#include <string_view>

#include "base/caveats.h"

namespace labport::tables {

inline constexpr std::string_view kNumbersAsText = "numbers_as_text";
inline constexpr std::string_view kCommaNumbersAsText = "comma_numbers_as_text";  // Such as 1,5.

[[nodiscard]] inline bool marks_numbers_as_text(const Caveat& caveat) {
  return caveat.kind == kNumbersAsText || caveat.kind == kCommaNumbersAsText;
}

}  // namespace labport::tables
