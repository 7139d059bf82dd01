// A filter as a SQON that a real Arranger answers rightly, despite its defects.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "catalogue/sqon/filter.h"

namespace labport::catalogue {

struct SafeSqon {
  json::object sqon;
  // Leaves by which Arranger will choose an aggregation's entries otherwise than it should.
  std::set<const Filter*> misplaced;
  std::vector<std::string> warnings;
};

// `filter` must not be "nothing". With nested `facets`, each leaf is put where Arranger uses it to
// choose entries only if it should.
[[nodiscard]] SafeSqon safe_sqon(const Filter& filter, std::span<const Field* const> facets);

}  // namespace labport::catalogue
