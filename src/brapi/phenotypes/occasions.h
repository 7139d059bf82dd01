// Tells the repeated scorings of a trait apart, so that dates are never taken for replicates.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace labport::brapi {

struct Scoring {
  std::size_t unit = 0;
  std::string_view time;    // ISO 8601. Anything else counts as no time.
  std::string_view season;  // Stands in where there is no time.
  bool has_value = true;    // A scoring without one is no repeat.
};

// The occasion of each scoring of one trait in one study. No unit has two values on one occasion.
//
// If no unit was scored on two days, the days do not matter, and the occasion is "". Otherwise it
// is a round of scoring, named "2024-07-01" or "2024-07-01 to 2024-07-02". A round ends before a
// pause of more than three days, and at the longest pause between two scores of one unit. A unit's
// further values in one round are occasions of their own, in order of time, whose names end in
// "#2", "#3"…
[[nodiscard]] std::vector<std::string> occasions_of(std::span<const Scoring> scorings);

}  // namespace labport::brapi
