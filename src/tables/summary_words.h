// The words with which people label a row of totals or statistics. Private to this library.
#pragma once

#include <string_view>

namespace labport::tables {

// Whether the label is a word for a sum or a mean, in one of the commoner languages.
[[nodiscard]] bool is_summary_label(std::string_view label);

// Also "Total général", "All" or "Media", which could as well be the name of a sample.
[[nodiscard]] bool mentions_summary(std::string_view label);

// Such as "SD", "Std. dev." or "Median".
[[nodiscard]] bool mentions_statistic(std::string_view label);

// Such as "Control" or "NTC", which is a sample however the others are named.
[[nodiscard]] bool mentions_control(std::string_view label);

}  // namespace labport::tables
