#include "stats/pedigree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace labport::stats {
namespace {

// Deep and narrow, with selfs, clones and unknown parents.
std::vector<Parentage> random_pedigree(std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto below = [&](std::uint32_t end) { return static_cast<std::uint32_t>(random() % end); };
  std::vector<Parentage> lines(200);
  for (std::uint32_t line = 4; line < lines.size(); ++line) {
    for (std::uint32_t& parent : lines[line].parents) {
      if (below(10) != 0) parent = line - 1 - below(std::min(line, 4 + (seed % 8)));
    }
    if (below(20) == 0) lines[line] = {.parents = {line - 1, line - 1}, .is_clone = true};
  }
  return lines;
}

TEST(PedigreeStatistics, TracingAndTheGenerationMatrixAgree) {
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    const std::vector<Parentage> lines = random_pedigree(seed);
    const int ploidy = seed % 2 == 0 ? 2 : 4;
    const Pedigree traced(lines, ploidy, 0, {});
    const Pedigree carried(lines, ploidy, 1e9, {});
    double sum = 0;
    for (std::uint32_t line = 0; line < lines.size(); ++line) {
      ASSERT_NEAR(traced.inbreeding(line), carried.inbreeding(line), 1e-13) << seed << " " << line;
      sum += traced.inbreeding(line);
    }
    EXPECT_GT(sum, 1) << seed;
  }
}

TEST(PedigreeStatistics, FullSibMatingFollowsWrightsRecurrence) {
  std::vector<Parentage> lines(2);
  for (std::uint32_t line = 2; line < 80; ++line) {
    lines.push_back({.parents = {(line / 2 * 2) - 2, (line / 2 * 2) - 1}});
  }
  for (const double spare_bytes : {0.0, 1e9}) {
    const Pedigree pedigree(lines, 2, spare_bytes, {});
    std::vector<double> expected{0, 0};
    while (expected.size() < 40) {
      expected.push_back((1 + (2 * expected.back()) + expected[expected.size() - 2]) / 4);
    }
    for (std::uint32_t line = 0; line < lines.size(); ++line) {
      EXPECT_NEAR(pedigree.inbreeding(line), expected[line / 2], 1e-13) << line;
    }
  }
}

TEST(PedigreeStatistics, ACycleIsFoundAsAPathOfParents) {
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    std::vector<Parentage> lines = random_pedigree(seed);
    ASSERT_TRUE(find_cycle(lines).empty());
    std::uint32_t ancestor = 100 + seed;
    while (lines[ancestor].parents[0] != kUnknownParent) ancestor = lines[ancestor].parents[0];
    lines[ancestor].parents[0] = 100 + seed;
    const std::vector<std::uint32_t> cycle = find_cycle(lines);
    ASSERT_FALSE(cycle.empty());
    for (std::size_t i = 0; i < cycle.size(); ++i) {
      EXPECT_TRUE(std::ranges::contains(lines[cycle[i]].parents, cycle[(i + 1) % cycle.size()]));
    }
  }
}

}  // namespace
}  // namespace labport::stats
