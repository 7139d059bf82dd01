// The clauses of build_sqon, each turned into the SQON that says the same.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "catalogue/back_end.h"

namespace labport::catalogue {

// The SQON of the saved cohort of that name. Fails with `invalid_clauses` if there is none to use.
using CohortLookup = std::function<Result<json::object>(const std::string& name)>;

// Whether a SQON, or part of one, is from a saved cohort.
[[nodiscard]] bool is_from_cohort(const Sqon& sqon);

struct Clauses {
  std::vector<Sqon> sqons;
  std::size_t submitted = 0;  // How many conditions were given, counting those inside groups.
  Caveats caveats;
};

// Fails with `invalid_clauses`, giving one problem for each bad clause. It searches the index only
// to resolve `fuzzy`, or a wildcard under `sameElement`. If `cohorts` is empty, no clause may name
// a cohort.
[[nodiscard]] Result<Clauses> read_clauses(std::span<const json::object> clauses,
                                           const CohortLookup& cohorts, const Index& index,
                                           const SqonLimits& limits, const Work& work);

}  // namespace labport::catalogue
