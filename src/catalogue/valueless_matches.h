// The documents that a negation takes in because they have no value: "not above 365" is more than
// "at most 365".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalogue/back_end.h"

namespace labport::catalogue {

struct ValuelessMatches {
  const Field* field = nullptr;
  std::optional<std::int64_t> count;  // Nothing if they were not counted.
};

// The negated fields of `filter` in which a match may have no value.
[[nodiscard]] std::vector<ValuelessMatches> negated_fields(const Filter& filter);

// The same, counted with one search each, and without the fields that every match has. Past the
// first few fields, or if a search fails, they stay uncounted. Fails only with `cancelled`.
[[nodiscard]] Result<std::vector<ValuelessMatches>> count_valueless_matches(const Index& index,
                                                                            const Filter& filter,
                                                                            const Work& work);

// The end of a summary, such as `, including 12 with no value in Follow-up`, or "".
[[nodiscard]] std::string summary_ending(const std::vector<ValuelessMatches>& valueless);

// Counts them, and warns of each field. Fails only with `cancelled`.
[[nodiscard]] Result<void> warn_of_valueless_matches(const Index& index, const Filter& filter,
                                                     Caveats& caveats, const Work& work);

// How many matches of `filter` have no value of `field` in any of their entries.
[[nodiscard]] Result<std::int64_t> count_without_value(const Index& index, const Filter& filter,
                                                       const Field& field, const Work& work);

}  // namespace labport::catalogue
