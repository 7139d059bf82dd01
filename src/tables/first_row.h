// Tells a header from a first row of data. Private to this library.
#pragma once

#include <span>

#include "tables/row_sample.h"

namespace labport::tables {

enum class FirstRow : std::uint8_t { header, data, unclear };

// `first` is a header if any of its cells stands out from the column below it, and data if none
// does and some have the shape of that column's ids, dates or numbers.
[[nodiscard]] FirstRow judge_first_row(const SampledRow& first, std::span<const SampledRow> rest);

}  // namespace labport::tables
