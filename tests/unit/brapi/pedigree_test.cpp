#include "brapi/pedigree/pedigree.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "brapi/pedigree/parent_table.h"
#include "support/results.h"

namespace labport::test {
namespace {

using brapi::PedigreeEdge;

RC_GTEST_PROP(Pedigree, SharedAncestorsMakeNoCycleAndOneLinkBackDoes, ()) {
  const int lines = *rc::gen::inRange(2, 30);
  std::vector<PedigreeEdge> edges;
  for (int child = 1; child < lines; ++child) {
    // Each line is older than its children, and the one before it is a parent.
    for (const int parent : {child - 1, *rc::gen::inRange(0, child)}) {
      edges.emplace_back(std::to_string(parent), std::to_string(child));
    }
  }
  RC_ASSERT(lines_closing_cycles(edges).empty());
  edges.emplace_back(std::to_string(*rc::gen::inRange(0, lines)), "0");
  RC_ASSERT(!lines_closing_cycles(edges).empty());
}

// Knows the relatives of the lines in `relatives`. The look-up of any other line fails.
class FakeRelatives final : public brapi::RelativesSource {
 public:
  std::map<std::string, std::vector<json::object>> relatives;

  void link(int line, int relative) {
    relatives[std::to_string(line)].push_back({{"germplasmDbId", std::to_string(relative)}});
    relatives.try_emplace(std::to_string(relative));
  }

  Result<void> fetch(std::vector<std::string> /*ids*/, std::int64_t /*depth*/) override {
    return {};
  }
  [[nodiscard]] const std::vector<json::object>* of(const std::string& id) const override {
    return relatives.contains(id) ? &relatives.at(id) : nullptr;
  }
  [[nodiscard]] std::optional<std::string> name_of(const std::string& /*id*/) const override {
    return std::nullopt;
  }
};

std::map<std::string, std::int64_t> depths_in(const brapi::Pedigree& pedigree) {
  std::map<std::string, std::int64_t> depths;
  for (const brapi::PedigreeNode& node : pedigree.nodes) depths[node.germplasmDbId] = node.depth;
  return depths;
}

RC_GTEST_PROP(Pedigree, HasEachAncestorAtItsLeastDepthAndEachLinkOnce, ()) {
  const int lines = *rc::gen::inRange(2, 30);
  const int max_depth = *rc::gen::inRange(1, 7);
  // Every parent has a higher number than its child, so one pass in order finds the least depths.
  FakeRelatives parents;
  std::map<int, std::int64_t> least{{0, 0}};
  std::size_t links = 0;
  for (int child = 0; child + 1 < lines; ++child) {
    const std::set<int> pair{*rc::gen::inRange(child + 1, lines),
                             *rc::gen::inRange(child + 1, lines)};
    for (const int parent : pair) {
      parents.link(child, parent);
      parents.link(child, parent);
      if (!least.contains(child) || least[child] == max_depth) continue;
      ++links;
      std::int64_t& depth = least.try_emplace(parent, max_depth).first->second;
      depth = std::min(depth, least[child] + 1);
    }
  }
  std::map<std::string, std::int64_t> expected;
  for (const auto& [line, depth] : least) expected[std::to_string(line)] = depth;

  const brapi::Pedigree pedigree =
      value_of(walk_relatives(&parents, nullptr, {"0"}, {.depth = max_depth}));
  RC_ASSERT(depths_in(pedigree) == expected);
  RC_ASSERT(pedigree.edges.size() == links);
  std::int64_t leaves = 0;
  bool cut = false;
  for (const brapi::PedigreeNode& node : pedigree.nodes) {
    const bool founder = parents.relatives.at(node.germplasmDbId).empty();
    RC_ASSERT(node.hasMore.has_value() == (!founder && node.depth == max_depth));
    cut = cut || node.hasMore;
    leaves += founder ? 1 : 0;
  }
  RC_ASSERT(pedigree.caveats.incomplete() == cut);
  RC_ASSERT(pedigree.leaves == leaves);
}

TEST(Pedigree, BothWaysLeavesOutSiblings) {
  FakeRelatives parents;
  FakeRelatives progeny;
  for (const auto& [child, parent] : {std::pair(1, 0), std::pair(2, 0), std::pair(3, 1)}) {
    parents.link(child, parent);
    progeny.link(parent, child);
  }
  EXPECT_THAT(
      depths_in(value_of(walk_relatives(&parents, &progeny, {"1"}, {.depth = 5}))),
      testing::ElementsAre(testing::Pair("0", 1), testing::Pair("1", 0), testing::Pair("3", 1)));
}

TEST(Pedigree, StopsAtTheNodeCapWithNoLinkToAMissingNode) {
  FakeRelatives progeny;
  for (int child = 1; child <= 1000; ++child) progeny.link(0, child);
  const brapi::Pedigree pedigree = value_of(walk_relatives(nullptr, &progeny, {"0"}, {.depth = 2}));
  EXPECT_EQ(pedigree.nodes.size(), 1000);
  EXPECT_EQ(pedigree.edges.size(), 999);
  EXPECT_TRUE(pedigree.caveats.incomplete());
}

TEST(Pedigree, AParentWithANameButNoIdIsAMissingRowAndAnUnknownOneIsNot) {
  for (const auto& [name, incomplete] : {std::pair("Morex", true), std::pair("NA", false)}) {
    FakeRelatives parents;
    parents.relatives["0"].push_back({{"germplasmName", name}});
    EXPECT_EQ(value_of(walk_relatives(&parents, nullptr, {"0"}, {.depth = 1})).caveats.incomplete(),
              incomplete);
  }
}

TEST(Pedigree, ACycleIsFoundAtAnyDepth) {
  constexpr int kLines = 100'000;
  std::vector<PedigreeEdge> edges;
  edges.reserve(kLines);
  for (int line = 0; line < kLines; ++line)
    edges.emplace_back(std::to_string((line + 1) % kLines), std::to_string(line));
  EXPECT_THAT(lines_closing_cycles(edges), testing::ElementsAre("99999"));
}

// Keeps "parent1/parent2" of the first row.
class FirstParents final : public RowSink {
 public:
  std::string text;

  void set_columns(std::vector<Column> /*columns*/) override {}
  Result<void> add_row(std::span<const Cell> row) override {
    const auto id = [](const Cell& cell) {
      return cell == Cell() ? "?" : std::string(std::get<std::string_view>(cell));
    };
    if (text.empty()) text = id(row[1]) + '/' + id(row[2]);
    return {};
  }
};

TEST(ParentTable, PlacesParentsByTheirTypes) {
  const auto cross = [](const std::vector<std::pair<const char*, const char*>>& listed) {
    FakeRelatives parents;
    for (const auto& [id, type] : listed) {
      parents.relatives["x"].push_back(
          {{"germplasmDbId", id}, {"germplasmName", "UNKNOWN"}, {"parentType", type}});
    }
    brapi::Pedigree pedigree = value_of(walk_relatives(&parents, nullptr, {"x"}, {.depth = 1}));
    FirstParents sink;
    EXPECT_TRUE(write_parent_table(pedigree, parents, sink));
    return sink.text + (pedigree.caveats.incomplete() ? " and more" : "");
  };
  EXPECT_EQ(cross({{"b", "MALE"}, {"a", "FEMALE"}}), "a/b");
  EXPECT_EQ(cross({{"b", "POPULATION"}, {"a", "FEMALE"}}), "a/b");
  EXPECT_EQ(cross({{"a", "SELF"}}), "a/a");
  EXPECT_EQ(cross({{"a", ""}, {"a", ""}}), "a/a");
  EXPECT_EQ(cross({{"a", "FEMALE"}, {"a", "FEMALE"}}), "a/?");
  EXPECT_EQ(cross({{"0", "FEMALE"}, {"b", "MALE"}}), "?/b");
  EXPECT_EQ(cross({{"a", "FEMALE"}, {"b", "MALE"}, {"c", "MALE"}}), "a/b and more");
}

}  // namespace
}  // namespace labport::test
