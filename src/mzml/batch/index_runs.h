// Building the indexes of many runs ahead of their use.
#pragma once

#include <string>
#include <vector>

#include "mzml/run_repository.h"

namespace labport::mzml {

struct UnindexedRun {
  std::string name;
  Error why;
};

// Sees to it that the cache on disk has a run index and a peak index of each run. One that is there
// is checked whole, and built again only if it is damaged or stale. Returns the runs that lack
// either afterwards, in order, and fails only with `cancelled`.
//
// Peak indexes stop at nine tenths of the cache, rather than push out those just built.
[[nodiscard]] Result<std::vector<UnindexedRun>> index_runs(const RunRepository& repository,
                                                           const std::vector<std::string>& names,
                                                           const Work& work);

}  // namespace labport::mzml
