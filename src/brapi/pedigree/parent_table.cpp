#include "brapi/pedigree/parent_table.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

struct Parent {
  std::string id;
  std::string type;  // As the server spells it.

  [[nodiscard]] bool is(std::string_view wanted) const { return to_lower(type) == wanted; }
  bool operator==(const Parent&) const = default;
};

struct ParentPair {
  std::array<Parent, 2> parents;  // One that is unknown has no id.
  bool has_more = false;
};

ParentPair pair_of(const std::vector<json::object>& entries) {
  std::vector<Parent> listed;
  for (const json::object& entry : entries) {
    Parent parent{.id = text_at(entry, "germplasmDbId"), .type = text_at(entry, "parentType")};
    if (parent.id.empty() || is_unknown_relative(entry)) continue;
    // Without types, a parent that is listed twice is both parents.
    if (parent.type.empty() || !std::ranges::contains(listed, parent))
      listed.push_back(std::move(parent));
  }
  // Those with a place of their own go first, and the rest take what is left.
  std::ranges::stable_partition(
      listed, [](const Parent& one) { return one.is("female") || one.is("male"); });
  ParentPair pair;
  for (const Parent& parent : listed) {
    Parent& usual = pair.parents[parent.is("male") ? 1 : 0];
    Parent& other = pair.parents[parent.is("male") ? 0 : 1];
    if (usual.id.empty()) {
      usual = parent;
    } else if (other.id.empty()) {
      other = parent;
    } else if (parent.id != usual.id && parent.id != other.id) {
      pair.has_more = true;
    }
  }
  if (pair.parents[0].is("self") && pair.parents[1].id.empty()) pair.parents[1] = pair.parents[0];
  return pair;
}

Cell cell_unless_empty(const std::string& text) { return text.empty() ? Cell() : Cell(text); }

}  // namespace

Result<void> write_parent_table(Pedigree& pedigree, RelativesSource& parents, RowSink& sink) {
  std::set<std::string_view> lines;
  std::vector<std::string> descendants;
  for (const PedigreeNode& node : pedigree.nodes) {
    lines.insert(node.germplasmDbId);
    if (node.isRoot || node.direction == NodeRole::descendant)
      descendants.push_back(node.germplasmDbId);
  }
  TRY(parents.fetch(std::move(descendants), 0));
  sink.set_columns({{.name = "line"},
                    {.name = "parent1"},
                    {.name = "parent2"},
                    {.name = "line_name"},
                    {.name = "parent1_name"},
                    {.name = "parent2_name"},
                    {.name = "parent1_type"},
                    {.name = "parent2_type"},
                    {.name = "depth", .type = ColumnType::integer}});
  std::vector<std::string> with_more_parents;
  std::vector<std::string> clones;
  std::set<std::string> without_rows;
  for (const PedigreeNode& node : pedigree.nodes) {
    const auto* entries = parents.of(node.germplasmDbId);
    const ParentPair pair = entries != nullptr ? pair_of(*entries) : ParentPair();
    const auto& [first, second] = pair.parents;
    if (pair.has_more) with_more_parents.push_back(node.germplasmDbId);
    if (first.is("clonal")) clones.push_back(node.germplasmDbId);
    for (const Parent& parent : pair.parents) {
      if (!parent.id.empty() && !lines.contains(parent.id)) without_rows.insert(parent.id);
    }
    const auto name_of = [&](const Parent& parent) {
      return parent.id.empty() ? "" : parents.name_of(parent.id).value_or("");
    };
    TRY(sink.add_row(std::to_array<Cell>(
        {node.germplasmDbId, cell_unless_empty(first.id), cell_unless_empty(second.id),
         cell_unless_empty(node.germplasmName.value_or("")), cell_unless_empty(name_of(first)),
         cell_unless_empty(name_of(second)), cell_unless_empty(first.type),
         cell_unless_empty(second.type), node.depth})));
  }
  Caveats& caveats = pedigree.caveats;
  if (!with_more_parents.empty()) {
    caveats.add_missing_rows(
        fmt::format("{} lines have more than two parents, of which two are given: {}.",
                    with_more_parents.size(), first_few(with_more_parents)));
  }
  if (!clones.empty()) {
    caveats.warn(fmt::format(
        "{} lines are clones of their parent1, not its offspring by an unknown parent2: {}.",
        clones.size(), first_few(clones)));
  }
  if (!without_rows.empty()) {
    caveats.warn(fmt::format(
        "{} parents were not walked, so they have no row and would pass for founders: {}. Walk the "
        "ancestors of a line to have all of them.",
        without_rows.size(), first_few(std::vector(std::from_range, without_rows))));
  }
  return {};
}

}  // namespace labport::brapi
