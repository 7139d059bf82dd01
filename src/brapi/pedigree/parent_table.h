// A pedigree as the table that relationship matrices are made from.
#pragma once

#include "base/row_sink.h"
#include "brapi/pedigree/pedigree.h"

namespace labport::brapi {

// Writes a row for each node: the ids `line`, `parent1` and `parent2`, their names, the parents'
// types, and the node's depth. A mother is `parent1` and a father `parent2`; a selfed line has its
// parent as both; an unknown parent is NULL. It looks up the parents that the walk did not, and
// adds to the pedigree's caveats what two columns cannot say.
[[nodiscard]] Result<void> write_parent_table(Pedigree& pedigree, RelativesSource& parents,
                                              RowSink& sink);

}  // namespace labport::brapi
