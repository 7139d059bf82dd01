// The texts with which people and spreadsheets write "no value". Case does not matter.
#pragma once

#include <string_view>

namespace labport {

// NA, N/A, NaN, null or a dot.
[[nodiscard]] bool is_missing_mark(std::string_view text);

// What the cancer portals write, among words too: '-- and [Not Available], [Unknown] and the like.
[[nodiscard]] bool is_portal_mark(std::string_view text);

// Either of those, or N.A., "none", a dash, an infinity, any words in brackets, or a spreadsheet's
// error such as #DIV/0!. Those may be a real score or a failed formula, so use this only among
// numbers, dates or booleans, and with a warning.
[[nodiscard]] bool is_missing_mark_or_placeholder(std::string_view text);

}  // namespace labport
