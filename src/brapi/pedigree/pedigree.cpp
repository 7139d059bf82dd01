#include "brapi/pedigree/pedigree.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "brapi/pedigree/parent_table.h"
#include "brapi/pedigree/relatives.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// What the walks in both directions share.
struct PedigreeGraph {
  std::map<std::string, PedigreeNode> nodes;
  std::set<std::string> dead_ends;
  std::size_t max_nodes = 0;
  bool full = false;  // A node was refused.
  Pedigree pedigree;

  // Adds the node if it is new. False if the graph is full.
  bool add_node(const std::string& id, std::int64_t depth, NodeRole role) {
    if (!nodes.contains(id) && nodes.size() == max_nodes) {
      if (std::exchange(full, true)) return false;
      pedigree.caveats.add_missing_rows(
          fmt::format("The walk stopped at {} nodes, in generation {}. {}", max_nodes, depth,
                      max_nodes < kMostLinesInWholePedigree
                          ? "Pass whole, or go on from the nodes marked hasMore."
                          : "Walk from fewer roots, or go on from the parents that have no row."));
      return false;
    }
    PedigreeNode& node =
        nodes.try_emplace(id, PedigreeNode{.germplasmDbId = id, .depth = depth, .direction = role})
            .first->second;
    if (!node.isRoot && node.direction != role) node.direction = NodeRole::both;
    return true;
  }
};

class OneWayWalk {
 public:
  OneWayWalk(RelativesSource& relatives, RelativeKind link, PedigreeGraph& graph,
             const std::vector<std::string>& roots)
      : link_(link),
        graph_(graph),
        relatives_(relatives),
        frontier_(roots),
        visited_(roots.begin(), roots.end()) {}

  [[nodiscard]] bool has_ended() const { return frontier_.empty(); }

  Result<void> add_generation(std::int64_t depth, std::int64_t max_depth) {
    // Some servers count the line itself as a generation, and mark_last_generation() needs the
    // last.
    TRY(relatives_.fetch(frontier_, max_depth - depth + 2));
    for (const std::string& id : std::exchange(frontier_, {})) {
      copy_name(id);
      if (const auto* entries = relatives_.of(id)) {
        add_relatives(id, *entries, depth);
      } else {
        graph_.dead_ends.insert(id);
      }
    }
    return {};
  }

  // Finds which lines of the last generation have relatives that the walk did not reach.
  Result<void> mark_last_generation(std::int64_t depth) {
    TRY(relatives_.fetch(frontier_, 1));
    std::vector<std::string> cut;
    for (const std::string& id : frontier_) {
      const auto* entries = relatives_.of(id);
      if (entries == nullptr) graph_.dead_ends.insert(id);
      if (entries == nullptr || std::ranges::all_of(*entries, is_unknown_relative)) continue;
      graph_.nodes.at(id).hasMore = true;
      cut.push_back(id);
    }
    if (cut.empty()) return {};
    graph_.pedigree.caveats.add_missing_rows(fmt::format(
        "The walk stopped at maxDepth {}, where {} lines have further {} ({}). They are marked "
        "hasMore. Raise maxDepth, or pass whole.",
        depth, cut.size(), link_ == RelativeKind::parents ? "ancestors" : "descendants",
        first_few(cut)));
    return {};
  }

 private:
  void copy_name(const std::string& id) {
    if (auto found = relatives_.name_of(id)) graph_.nodes.at(id).germplasmName = std::move(found);
  }

  void add_relatives(const std::string& id, const std::vector<json::object>& entries,
                     std::int64_t depth) {
    const bool up = link_ == RelativeKind::parents;
    std::set<std::pair<std::string, std::string>> linked;
    for (const json::object& entry : entries) {
      if (is_unknown_relative(entry)) continue;
      const std::string other = text_at(entry, "germplasmDbId");
      const std::string parent_type = text_at(entry, "parentType");
      if (other.empty()) {
        graph_.pedigree.caveats.add_missing_rows(
            "Some relatives have a name but no id, and were left out. brapi_get_germplasm shows "
            "them.");
      }
      if (other.empty() || !linked.emplace(other, parent_type).second) continue;
      if (!graph_.add_node(other, depth, up ? NodeRole::ancestor : NodeRole::descendant)) {
        graph_.nodes.at(id).hasMore = true;
        continue;
      }
      copy_name(other);
      graph_.pedigree.edges.emplace_back(other, id, up ? Relationship::parent : Relationship::child,
                                         unless_blank(parent_type));
      if (visited_.insert(other).second) frontier_.push_back(other);
    }
  }

  RelativeKind link_;
  PedigreeGraph& graph_;
  RelativesSource& relatives_;
  std::vector<std::string> frontier_;
  std::set<std::string> visited_;
};

}  // namespace

Result<Pedigree> PedigreeWalker::walk(const std::vector<std::string>& roots, Direction direction,
                                      WalkLimits limits) {
  const bool up = direction != Direction::descendants;
  const bool down = direction != Direction::ancestors;
  if (!(up && parents_.is_offered()) && !(down && progeny_.is_offered()))
    return fail(kNotAdvertised, "The server lists no endpoint for {}.",
                up ? "pedigrees" : "progeny");
  Pedigree pedigree =
      TRY(walk_relatives(up ? &parents_ : nullptr, down ? &progeny_ : nullptr, roots, limits));
  pedigree.caveats.append(caveats_);
  return pedigree;
}

Result<Pedigree> PedigreeWalker::walk_whole(const std::vector<std::string>& roots,
                                            Direction direction, RowSink& sink) {
  if (!parents_.is_offered())
    return fail(kNotAdvertised, "The server lists no endpoint for pedigrees, which `whole` needs.");
  progeny_.share_parents_with(parents_);
  Pedigree pedigree = TRY(walk(roots, direction, kWholePedigree));
  TRY(write_parent_table(pedigree, parents_, sink));
  pedigree.caveats.append(caveats_);
  return pedigree;
}

Result<Pedigree> walk_relatives(RelativesSource* parents, RelativesSource* progeny,
                                const std::vector<std::string>& roots, WalkLimits limits) {
  PedigreeGraph graph{.max_nodes = limits.nodes};
  for (const std::string& id : roots) graph.nodes[id] = {.germplasmDbId = id, .isRoot = true};
  const auto distinct = graph.nodes | std::views::keys | std::ranges::to<std::vector>();
  std::vector<OneWayWalk> walks;
  if (parents != nullptr) walks.emplace_back(*parents, RelativeKind::parents, graph, distinct);
  if (progeny != nullptr) walks.emplace_back(*progeny, RelativeKind::progeny, graph, distinct);
  for (std::int64_t depth = 1;
       depth <= limits.depth && !std::ranges::all_of(walks, &OneWayWalk::has_ended); ++depth) {
    for (OneWayWalk& walk : walks) TRY(walk.add_generation(depth, limits.depth));
  }
  for (OneWayWalk& walk : walks) TRY(walk.mark_last_generation(limits.depth));
  Pedigree& pedigree = graph.pedigree;
  pedigree.nodes.append_range(graph.nodes | std::views::values | std::views::as_rvalue);
  std::ranges::stable_sort(pedigree.nodes, {}, &PedigreeNode::depth);
  const auto linked = pedigree.edges | std::views::transform(&PedigreeEdge::to) |
                      std::ranges::to<std::set<std::string_view>>();
  pedigree.leaves = std::ranges::count_if(pedigree.nodes, [&](const PedigreeNode& node) {
    return !node.hasMore && !linked.contains(node.germplasmDbId);
  });
  pedigree.dead_ends = std::ssize(graph.dead_ends);
  const std::vector<std::string> in_cycles = lines_closing_cycles(pedigree.edges);
  pedigree.cycles = std::ssize(in_cycles);
  if (pedigree.cycles > 0) {
    pedigree.caveats.warn(
        fmt::format("The records make some line its own ancestor: {}.", first_few(in_cycles)));
  }
  return std::move(pedigree);
}

// Depth first, on a stack of its own, as a pedigree may be 100,000 generations deep.
std::vector<std::string> lines_closing_cycles(const std::vector<PedigreeEdge>& edges) {
  enum class Visit : std::uint8_t { not_yet, on_path, done };
  struct Line {
    std::set<std::string_view> parents;  // Those that have not been followed yet.
    Visit visit = Visit::not_yet;
  };
  std::map<std::string_view, Line> lines;
  for (const PedigreeEdge& edge : edges) {
    const bool up = edge.relationship == Relationship::parent;
    lines[up ? edge.to : edge.from].parents.insert(up ? edge.from : edge.to);
  }
  std::vector<std::string> closing;
  for (auto start = lines.begin(); start != lines.end(); ++start) {
    for (std::vector path{start}; !path.empty();) {
      auto& [id, line] = *path.back();
      line.visit = line.parents.empty() ? Visit::done : Visit::on_path;
      if (line.parents.empty()) {
        path.pop_back();
        continue;
      }
      const auto parent = lines.find(line.parents.extract(line.parents.begin()).value());
      if (parent == lines.end()) continue;
      if (parent->second.visit == Visit::on_path) closing.emplace_back(id);
      if (parent->second.visit == Visit::not_yet) path.push_back(parent);
    }
  }
  return closing;
}

}  // namespace labport::brapi
