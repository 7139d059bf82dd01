// build_sqon: clauses and an earlier SQON become one checked SQON, with its summary.
//
// Merging never changes which documents match, with one exception: under `and`, two `in` on a field
// with a single value become "either". Where the field may have several, that is an error.
// The conditions of a saved cohort are never merged, so it always stands for its own documents.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json_reflection.h"
#include "catalogue/back_end.h"
#include "catalogue/sqon/clauses.h"

namespace labport::catalogue {

struct BuildRequest {
  Op combination = Op::and_group;
  std::span<const json::object> clauses;
  std::optional<json::object> existing;
  CohortLookup cohorts;  // Optional.
  // Whether to search for listed values that no document has, and note them.
  bool look_for_values = true;
  // Whether to count, for the summary, the matches that a negation takes in for having no value.
  bool count_valueless = true;
};

struct BuiltSqon {
  json::object sqon;
  std::string summary;
  std::size_t clauseCount = 0;
  std::size_t filterCount = 0;
  Omittable<std::vector<std::string>> notes;
};

[[nodiscard]] Result<BuiltSqon> build_sqon(const BuildRequest& request, const Index& index,
                                           const SqonLimits& limits, const Work& work);

}  // namespace labport::catalogue
