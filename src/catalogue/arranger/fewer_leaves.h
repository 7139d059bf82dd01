// Arranger's cluster takes 1,024 clauses, and makes up to four of a leaf. So leaves on one field
// are merged, wherever that changes neither the matches nor the aggregations.
#pragma once

#include "catalogue/back_end.h"

namespace labport::catalogue {

[[nodiscard]] Search with_fewer_leaves(Search search);

}  // namespace labport::catalogue
