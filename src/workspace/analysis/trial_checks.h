// Which rows of a trial's query can be fitted, and whether they belong in one fit.
#pragma once

#include "base/caveats.h"
#include "base/error.h"
#include "workspace/analysis/trial_table.h"

namespace labport::workspace {

// Of rows that have a genotype, those with a value and a place in the design. A part of the layout
// that no plot of an environment has is not missed there.
[[nodiscard]] RowNumbers usable_plots(const TrialTable& table, const RowNumbers& rows,
                                      Caveats& caveats);

// Refuses several traits, levels or treatments, and a plot that is there twice. Warns where the
// rows only look like that, and of a layout that the query has and the call did not name.
[[nodiscard]] Result<void> check_one_fit(const TrialTable& table, const RowNumbers& rows,
                                         const stats::TrialLayout& layout, Caveats& caveats);

}  // namespace labport::workspace
