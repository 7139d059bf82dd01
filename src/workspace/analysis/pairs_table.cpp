#include "workspace/analysis/pairs_table.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "stats/reasons.h"

namespace labport::workspace {

Result<std::optional<std::vector<std::uint32_t>>> choose_paired_lines(
    AnalysisContext& context, std::span<const std::string> names,
    const std::optional<std::vector<std::string>>& wanted) {
  std::vector<std::uint32_t> paired;
  if (wanted) {
    std::vector<bool> is_paired(names.size());
    std::vector<std::string> unknown;
    for (const std::string& name : *wanted) {
      const auto found = std::ranges::lower_bound(names, name);
      const auto line = static_cast<std::uint32_t>(found - names.begin());
      if (found == names.end() || *found != name) {
        unknown.push_back(name);
      } else if (!is_paired[line]) {
        is_paired[line] = true;
        paired.push_back(line);
      }
    }
    if (!unknown.empty()) {
      return fail(stats::kCannotAnalyze, "`lines` has {}, which the query does not.{}",
                  quote_first_few(unknown), did_you_mean(unknown.front(), names));
    }
  } else {
    paired.resize(names.size());
    std::ranges::iota(paired, 0U);
  }
  if (paired.size() <= kMostPairedLines) return paired;
  context.caveats().warn(
      fmt::format("`pairs` is left out: it would cover {} lines, and covers at most {}. Name the "
                  "lines to relate in `lines`.",
                  paired.size(), kMostPairedLines));
  return std::nullopt;
}

Result<void> write_pairs(AnalysisContext& context, std::span<const std::string> names,
                         std::span<const std::uint32_t> paired,
                         const std::function<double(std::size_t, std::size_t)>& relationship) {
  const std::size_t count = paired.size();
  return context.write_table(
      "pairs",
      {{.name = "line1"}, {.name = "line2"}, {.name = "relationship", .type = ColumnType::real}},
      count * count, [&](std::size_t row, std::span<Cell> cells) {
        cells[0] = std::string_view(names[paired[row / count]]);
        cells[1] = std::string_view(names[paired[row % count]]);
        cells[2] = number_cell(relationship(row / count, row % count));
      });
}

}  // namespace labport::workspace
