// Text in sections such as [Header] and [Data], as instruments write. Each is a sheet. Private to
// this library.
#pragma once

#include <string_view>

#include "tables/record_splitter.h"

namespace labport::tables {

// Whole lines of a text.
struct TextRange {
  TextPosition begin;
  std::size_t end = 0;
};

// The section that `options.sheet` names, or else the first that holds data, or else, if the text
// has no sections, all of it from `start`.
[[nodiscard]] Result<TextRange> choose_section(std::string_view text, TextPosition start,
                                               const Options& options, Caveats& caveats);

}  // namespace labport::tables
