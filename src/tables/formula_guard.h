// In delimited text, an apostrophe before a cell keeps a spreadsheet from running it as a formula.
#pragma once

#include <algorithm>
#include <string_view>

#include "base/text.h"

namespace labport::tables {

// Text that would look guarded already needs one too, so that removing a guard always gives the
// text that was written.
[[nodiscard]] inline bool needs_formula_guard(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of('\'')));
  // Some spreadsheets trim a cell before they look at it.
  const std::string_view core = trim(text);
  return !core.empty() && std::string_view("=+-@").contains(core.front()) && core != "-" &&
         core != "+" && !parse_finite(core);
}

[[nodiscard]] inline bool has_formula_guard(std::string_view text) {
  return text.starts_with('\'') && needs_formula_guard(text);
}

}  // namespace labport::tables
