// Of several ids or names in a filter, one that is misspelt matches nothing, and the rest still
// give a plausible answer. This finds such values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "brapi/query/filters.h"

namespace labport::brapi {

class UnmatchedValues {
 public:
  explicit UnmatchedValues(const Filters& filters);

  void add_row(const json::object& row);

  // Warns of the values that no row had. It stays silent if there were no rows or some are missing,
  // and about a filter that some row did not show.
  void report(Caveats& caveats) const;

 private:
  struct PendingValues {
    const FilterSpec* spec;
    std::map<std::string, std::string> values;  // From the form compared to the form given.
  };

  std::vector<PendingValues> pending_;
  bool any_row_ = false;
};

// The warning that no row has `values` of the filter `key`. `values` must not be empty.
[[nodiscard]] std::string unmatched_values_warning(std::string_view key,
                                                   const std::vector<std::string>& values);

}  // namespace labport::brapi
