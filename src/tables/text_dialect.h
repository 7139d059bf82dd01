// Finds how delimited text is written, from its first lines. Private to this library.
#pragma once

#include <string_view>

#include "tables/record_splitter.h"

namespace labport::tables {

// In order of preference: a file that fits two has the later one inside its cells.
inline constexpr std::string_view kSeparators = "\t;,|";
// For a table of one column. The text never holds it.
inline constexpr char kNoSeparator = '\0';

[[nodiscard]] char likeliest_separator(std::string_view text);

[[nodiscard]] TextDialect dialect_of(std::string_view text, char separator, const Options& options);

}  // namespace labport::tables
