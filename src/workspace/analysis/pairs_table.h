// The table `pairs` of the analyses that relate lines: each pair both ways, and the diagonal.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workspace/analysis/context.h"

namespace labport::workspace {

inline constexpr std::size_t kMostPairedLines = 5000;

// The indexes in `names`, which are sorted, of the lines `wanted`: in the order asked for, and by
// default all. Past kMostPairedLines it warns and gives none. An unknown line is refused.
[[nodiscard]] Result<std::optional<std::vector<std::uint32_t>>> choose_paired_lines(
    AnalysisContext& context, std::span<const std::string> names,
    const std::optional<std::vector<std::string>>& wanted);

// `relationship` takes two positions in `paired`, and is called row by row.
[[nodiscard]] Result<void> write_pairs(
    AnalysisContext& context, std::span<const std::string> names,
    std::span<const std::uint32_t> paired,
    const std::function<double(std::size_t, std::size_t)>& relationship);

}  // namespace labport::workspace
