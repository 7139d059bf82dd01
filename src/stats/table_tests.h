// Whether groups differ in a category: Fisher's exact test and Pearson's chi-square.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stats/test_result.h"

namespace labport::stats {

// For each group, the count of each level. Every level has a count in some group.
using CountTable = std::vector<std::vector<std::uint32_t>>;

// Only groups that have counts take part. Two of them by two levels get Fisher's test, and the
// conditional maximum likelihood odds ratio: of the second level, in the second group over the
// first. A larger table gets Pearson's, without correction. A smaller one has no test.
[[nodiscard]] std::optional<TestResult> table_test(CountTable counts);

}  // namespace labport::stats
