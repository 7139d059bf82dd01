#pragma once

#include <boost/describe/enum.hpp>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/row_sink.h"
#include "brapi/connection/connection.h"
#include "brapi/pedigree/relatives.h"

namespace labport::brapi {

BOOST_DEFINE_FIXED_ENUM_CLASS(Direction, std::uint8_t, ancestors, descendants, both)
BOOST_DEFINE_FIXED_ENUM_CLASS(NodeRole, std::uint8_t, root, ancestor, descendant, both)
BOOST_DEFINE_FIXED_ENUM_CLASS(Relationship, std::uint8_t, parent, child)

struct PedigreeNode {
  std::string germplasmDbId;
  Omittable<std::string> germplasmName;
  std::int64_t depth = 0;  // The fewest generations from a root.
  bool isRoot = false;
  NodeRole direction{};
  Omittable<bool> hasMore;  // True if the walk stopped short of some of its relatives.
};

// `from` is the parent, or the child, of `to`.
struct PedigreeEdge {
  std::string from;
  std::string to;
  Relationship relationship{};
  Omittable<std::string> parentType;
};

struct Pedigree {
  std::vector<PedigreeNode> nodes;  // By depth, then id.
  std::vector<PedigreeEdge> edges;
  std::int64_t leaves = 0;     // Nodes that have no further relatives.
  std::int64_t dead_ends = 0;  // Nodes whose look-up failed.
  std::int64_t cycles = 0;     // See lines_closing_cycles().
  Caveats caveats;
};

struct WalkLimits {
  std::int64_t depth = 0;
  std::size_t nodes = 1000;
};

inline constexpr WalkLimits kWholePedigree{.depth = kMostLinesInWholePedigree,
                                           .nodes = kMostLinesInWholePedigree};

// Walks breadth first from `roots`. A direction whose source is null is not walked. Both together
// give the ancestors and the descendants of the roots, not their other kin. Relatives beyond the
// limits count as missing rows, so the last generation is looked up too.
[[nodiscard]] Result<Pedigree> walk_relatives(RelativesSource* parents, RelativesSource* progeny,
                                              const std::vector<std::string>& roots,
                                              WalkLimits limits);

// The lines with a parent that closes a cycle, once for each such link. A shared ancestor makes
// none.
[[nodiscard]] std::vector<std::string> lines_closing_cycles(const std::vector<PedigreeEdge>& edges);

// A server's parents and progeny, for one walk. `connection` and `work` must outlive it.
class PedigreeWalker {
 public:
  PedigreeWalker(const Connection& connection, const Work& work)
      : parents_(connection, RelativeKind::parents, caveats_, work),
        progeny_(connection, RelativeKind::progeny, caveats_, work) {}

  [[nodiscard]] Result<Pedigree> walk(const std::vector<std::string>& roots, Direction direction,
                                      WalkLimits limits);

  // The same for every generation. It also writes the table of parent_table.h.
  [[nodiscard]] Result<Pedigree> walk_whole(const std::vector<std::string>& roots,
                                            Direction direction, RowSink& sink);

 private:
  Caveats caveats_;
  RelativesLookup parents_;
  RelativesLookup progeny_;
};

}  // namespace labport::brapi
