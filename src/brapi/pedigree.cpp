#include "brapi/pedigree.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "brapi/fields.h"
#include "brapi/reasons.h"
#include "brapi/relatives.h"

namespace labport::brapi {
namespace {

// What the walks in both directions share.
struct Graph {
  std::map<std::string, PedigreeNode> nodes;
  std::set<std::string> dead_ends;
  Pedigree pedigree;

  // False if there is no room for it.
  bool reach(const std::string& id, std::int64_t depth, Standing standing) {
    if (!nodes.contains(id) && nodes.size() == kMostPedigreeNodes) {
      pedigree.caveats.add_gap(fmt::format(
          "The walk stopped at {} nodes. Lower maxDepth, or go on from the last generation.",
          kMostPedigreeNodes));
      return false;
    }
    PedigreeNode& node =
        nodes
            .try_emplace(id,
                         PedigreeNode{.germplasmDbId = id, .depth = depth, .direction = standing})
            .first->second;
    if (!node.isRoot && node.direction != standing) node.direction = Standing::both;
    return true;
  }
};

class Lineage {
 public:
  Lineage(const Connection& connection, Link link, Graph& graph,
          const std::vector<std::string>& roots, const Work& work)
      : link_(link),
        graph_(graph),
        relatives_(connection, link, graph.pedigree.caveats, work),
        frontier_(roots),
        met_(roots.begin(), roots.end()) {}

  [[nodiscard]] bool is_offered() const { return relatives_.is_offered(); }

  Result<void> step(std::int64_t depth, std::int64_t max_depth) {
    TRY(relatives_.fetch(frontier_, max_depth - depth + 1));
    for (const std::string& id : std::exchange(frontier_, {})) {
      name(id);
      if (const auto* entries = relatives_.of(id)) {
        follow(id, *entries, depth);
      } else {
        graph_.dead_ends.insert(id);
      }
    }
    return {};
  }

 private:
  void name(const std::string& id) {
    if (auto found = relatives_.name_of(id)) graph_.nodes.at(id).germplasmName = std::move(found);
  }

  void follow(const std::string& id, const std::vector<json::object>& entries, std::int64_t depth) {
    const bool up = link_ == Link::parents;
    std::set<std::pair<std::string, std::string>> linked;
    for (const json::object& entry : entries) {
      const std::string other = text_at(entry, "germplasmDbId");
      const std::string role = text_at(entry, "parentType");
      if (other.empty() && !is_missing(text_at(entry, "germplasmName"))) {
        graph_.pedigree.caveats.warn(
            "Some relatives have a name but no id, and were left out. brapi_get_germplasm shows "
            "them.");
      }
      if (other.empty() || !linked.emplace(other, role).second) continue;
      if (!graph_.reach(other, depth, up ? Standing::ancestor : Standing::descendant)) continue;
      name(other);
      graph_.pedigree.edges.emplace_back(other, id, up ? Relationship::parent : Relationship::child,
                                         unless_blank(role));
      if (met_.insert(other).second) frontier_.push_back(other);
    }
  }

  Link link_;
  Graph& graph_;
  Relatives relatives_;
  std::vector<std::string> frontier_;
  std::set<std::string> met_;
};

}  // namespace

Result<Pedigree> walk_pedigree(const Connection& connection, const std::vector<std::string>& roots,
                               Direction direction, std::int64_t max_depth, const Work& work) {
  Graph graph;
  for (const std::string& id : roots) graph.nodes[id] = {.germplasmDbId = id, .isRoot = true};
  const auto distinct = graph.nodes | std::views::keys | std::ranges::to<std::vector>();
  std::vector<Lineage> walks;
  if (direction != Direction::descendants)
    walks.emplace_back(connection, Link::parents, graph, distinct, work);
  if (direction != Direction::ancestors)
    walks.emplace_back(connection, Link::progeny, graph, distinct, work);
  if (std::ranges::none_of(walks, &Lineage::is_offered))
    return fail(kNotAdvertised, "The server lists no endpoint for {}.",
                direction == Direction::descendants ? "progeny" : "pedigrees");
  for (std::int64_t depth = 1; depth <= max_depth; ++depth) {
    for (Lineage& walk : walks) TRY(walk.step(depth, max_depth));
  }
  Pedigree& pedigree = graph.pedigree;
  pedigree.nodes.append_range(graph.nodes | std::views::values);
  std::ranges::stable_sort(pedigree.nodes, {}, &PedigreeNode::depth);
  const auto linked =
      pedigree.edges | std::views::transform(&PedigreeEdge::to) | std::ranges::to<std::set>();
  pedigree.leaves = std::ssize(pedigree.nodes) - std::ssize(linked);
  pedigree.dead_ends = std::ssize(graph.dead_ends);
  return std::move(pedigree);
}

std::int64_t count_cycles(const std::vector<PedigreeEdge>& edges) {
  std::map<std::string_view, std::set<std::string_view>> parents;
  for (const PedigreeEdge& edge : edges) {
    const bool up = edge.relationship == Relationship::parent;
    parents[up ? edge.to : edge.from].insert(up ? edge.from : edge.to);
  }
  std::map<std::string_view, bool> on_path;  // Has each line that was visited.
  const auto visit = [&](this const auto& self, std::string_view line) -> std::int64_t {
    if (const auto [seen, is_new] = on_path.emplace(line, true); !is_new)
      return seen->second ? 1 : 0;
    std::int64_t cycles = 0;
    if (const auto found = parents.find(line); found != parents.end()) {
      for (const std::string_view parent : found->second) cycles += self(parent);
    }
    on_path[line] = false;
    return cycles;
  };
  std::int64_t cycles = 0;
  for (const std::string_view line : parents | std::views::keys) cycles += visit(line);
  return cycles;
}

}  // namespace labport::brapi
