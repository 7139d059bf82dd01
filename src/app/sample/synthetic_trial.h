// A synthetic breeding project, the same every time: what was planted in the sample data.
//
// Twelve lines were grown at two sites. A leaf of each was run by LC-MS, and the lines that yield
// more have more proline.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "app/sample/brapi_records.h"
#include "base/file.h"

namespace labport::app::sample {

struct Line {
  std::string_view id;
  std::string_view mother;
  std::string_view father;
  double yield;    // In t/ha. Its plots differ, and have exactly this mean.
  double proline;  // The height of its peak over that of the internal standard.
};

inline constexpr auto kLines = std::to_array<Line>({
    {"L01", "P1", "P2", 5.2, 1.0},
    {"L02", "P1", "P3", 6.4, 1.6},
    {"L03", "P2", "P4", 4.6, 0.7},
    {"L04", "P1", "P3", 6.9, 2.2},
    {"L05", "P3", "P4", 7.1, 2.1},
    {"L06", "P2", "P4", 4.9, 1.1},
    {"L07", "P1", "P2", 5.6, 0.9},
    {"L08", "P3", "P4", 6.1, 1.7},
    {"L09", "P1", "P3", 6.7, 1.8},
    {"L10", "P2", "P4", 4.3, 0.8},
    {"L11", "P1", "P2", 5.8, 1.4},
    {"L12", "P3", "P4", 5.4, 1.3},
});

// One for each line, in order, and then the failed one again.
inline constexpr std::size_t kInjections = kLines.size() + 1;
inline constexpr std::size_t kFailedInjection = 3;

[[nodiscard]] inline const Line& line_of(std::size_t injection) {
  return kLines.at(injection < kLines.size() ? injection : kFailedInjection);
}

[[nodiscard]] inline std::string run_name(std::size_t injection) {
  return fmt::format("synthetic_leaf_{:02}", injection + 1);
}

// Each run has three metabolites and caffeine, the internal standard.
[[nodiscard]] Result<void> write_runs(const fs::path& directory);

// JSON Lines: a leaf and a root sample of each line, with their injections nested.
[[nodiscard]] Result<void> write_catalogue(const fs::path& path);

// The field trial and pedigree.
void add_barley_trial(Tables& tables);

}  // namespace labport::app::sample
