// A fitted trial in words and figures.
#pragma once

#include "base/caveats.h"
#include "stats/trial.h"
#include "workspace/analysis/trial_analysis.h"
#include "workspace/analysis/trial_table.h"

namespace labport::workspace {

// Its plots are these rows of the table, in order.
struct FittedTrial {
  RowNumbers rows;
  stats::TrialDesign design;
  stats::TrialFit fit;
};

[[nodiscard]] TrialFigures figures_of(const FittedTrial& trial);

// Says how the design was read, and what a reader must know of the fit.
void report_trial(const TrialTable& table, const FittedTrial& trial, Caveats& caveats);

}  // namespace labport::workspace
