// The dataframes of analyze_trial. With `by`, each begins with that column.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/error.h"
#include "workspace/analysis/trial_report.h"

namespace labport::workspace {

// Its lines by connected set, and within a set from the highest BLUE down.
[[nodiscard]] std::vector<std::uint32_t> ranked_lines(const FittedTrial& trial);

[[nodiscard]] Result<void> write_trial_genotypes(AnalysisContext& context, const TrialTable& table,
                                                 std::span<const FittedTrial> trials);
[[nodiscard]] Result<void> write_trial_residuals(AnalysisContext& context, const TrialTable& table,
                                                 std::span<const FittedTrial> trials);
[[nodiscard]] Result<void> write_trial_fits(AnalysisContext& context,
                                            std::span<const TrialGroupFit> fits);

}  // namespace labport::workspace
