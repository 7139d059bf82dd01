// Unicode's rules for case and for word breaks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace labport::catalogue {

// The characters of `text`, case-folded, so that spellings which differ in case are equal.
[[nodiscard]] std::u32string folded_case(std::string_view text);

// The lower-cased words that a search engine's standard analyzer finds in a `text` field.
[[nodiscard]] std::vector<std::string> analyzed_words(std::string_view text);

}  // namespace labport::catalogue
