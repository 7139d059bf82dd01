// A dynamic mapping types a field by its first value. After a first 2, a cluster keeps 2.5 in the
// document but indexes it as 2, so that filters, sorts and statistics are wrong.
#pragma once

#include <map>
#include <string>

#include "base/caveats.h"
#include "catalogue/opensearch/cluster.h"
#include "catalogue/schema.h"

namespace labport::catalogue {

// Looks for such fractions in the first documents, with one search if any index has a `long` field.
// Each field that has one becomes a `double` in `merged`, with a warning. Fails only with
// `cancelled`.
[[nodiscard]] Result<void> widen_fields_with_fractions(
    const Cluster& cluster, const std::map<std::string, Schema>& by_index, Schema& merged,
    Caveats& caveats, const Work& work);

}  // namespace labport::catalogue
