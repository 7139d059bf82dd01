// The `targets` of load_ion_chromatograms: a query whose rows are the ions to look for.
#pragma once

#include <string>
#include <vector>

#include "mzml/batch/batch.h"
#include "workspace/transaction.h"

namespace labport::tools {

inline constexpr std::int64_t kMostTargets = 10'000;

struct QueriedTargets {
  std::vector<mzml::IonTarget> targets;  // Never empty.
  Caveats caveats;  // Those of the tables that the query read. They concern every row made from it.
  std::vector<workspace::DataframePtr> sources;
};

// Runs `sql` through the gate. Fails with `invalid_arguments`, naming the row, unless each has an
// `mz` above 0 and a `polarity` that is absent or known. A row without a `name` is named by its
// m/z.
[[nodiscard]] Result<QueriedTargets> query_targets(workspace::Transaction& transaction,
                                                   const std::string& sql);

}  // namespace labport::tools
