#include "brapi/pedigree/pedigree.h"
#include "tools/brapi/common.h"
#include "tools/brapi/result_budget.h"
#include "tools/brapi/result_table.h"

namespace labport::tools::breeding {
namespace {

constexpr std::size_t kMostRoots = 20;  // Without `whole`.

struct WalkArgs {
  Arg<std::vector<std::string>> germplasmDbIds{"The roots: at most 20, unless `whole`.",
                                               {.min = 1, .max = 10'000}};
  Arg<brapi::Direction> direction{"From the roots.", brapi::Direction::ancestors};
  Arg<std::int64_t> maxDepth{"Generations.", 3, {.min = 1, .max = 10}};
  Arg<bool> whole{"Every generation, as a dataframe of line, parent1, parent2.", false};
  NameArg name = dataframe_name_arg();
  IntegerArg loadLimit = load_limit_arg();
  TextArg alias = alias_arg();
};

struct WalkReport {
  std::string alias;
  brapi::Direction direction{};
  std::int64_t maxDepth = 0;
  std::vector<brapi::PedigreeNode> nodes;
  std::vector<brapi::PedigreeEdge> edges;
  std::int64_t nodeCount = 0;
  std::int64_t edgeCount = 0;
  std::int64_t depthReached = 0;
  std::int64_t rootCount = 0;
  std::int64_t leafCount = 0;
  std::int64_t cycleCount = 0;
  std::int64_t deadEndCount = 0;
  bool truncated = false;
  Omittable<workspace::Handle> dataframe;  // With `whole`, in place of the nodes and edges.
  Omittable<workspace::Handle> nodesDataframe;
  Omittable<workspace::Handle> edgesDataframe;
  Omittable<std::string> notice;  // Says if only some rows are shown.
  Inline<CaveatKeys> caveats;
};

// Leaves in `rows` those that are shown. True if that is all of them, and no table is wanted.
template <class Row>
Result<bool> fit_inline(ResultTable& table, std::optional<std::int64_t> limit,
                        std::size_t max_bytes, std::vector<Row>& rows) {
  brapi::RowCollector collector = table.collector(limit, max_bytes);
  for (const Row& row : rows) TRY(collector.add(to_json(row).as_object()));
  rows.resize(collector.shown().size());
  return !TRY(collector.finish("from to relationship"));
}

// The bytes that the nodes may take inline, and the edges as many.
std::size_t bytes_for_each_list(std::optional<std::size_t> budget, const Caveats& caveats) {
  if (!budget) return std::numeric_limits<std::size_t>::max();
  // Each of the two handles repeats the warnings, and has little else.
  const std::size_t handle_bytes = 2 * to_text(to_json(caveats.warnings())).size();
  return bytes_for_rows(*budget, caveats, handle_bytes) / 2;
}

// Without the nodes and edges themselves.
WalkReport counts_of(const brapi::Pedigree& pedigree, const brapi::Connection& connection,
                     const WalkArgs& args) {
  return {.alias = connection.alias(),
          .direction = *args.direction,
          .maxDepth = *args.whole ? pedigree.nodes.back().depth : *args.maxDepth,
          .nodeCount = std::ssize(pedigree.nodes),
          .edgeCount = std::ssize(pedigree.edges),
          .depthReached = pedigree.nodes.back().depth,
          .rootCount = std::ranges::count_if(pedigree.nodes, &brapi::PedigreeNode::isRoot),
          .leafCount = pedigree.leaves,
          .cycleCount = pedigree.cycles,
          .deadEndCount = pedigree.dead_ends,
          .truncated = pedigree.caveats.incomplete(),
          .caveats = pedigree.caveats.keys()};
}

Result<WalkReport> walk_whole(BrapiTools& tools, const brapi::Connection& connection,
                              const WalkArgs& args, Call& call) {
  ResultTable table(tools, connection, call);
  RowSink& sink = *TRY(table.begin(*args.name));
  const brapi::Pedigree pedigree =
      TRY(brapi::PedigreeWalker(connection, call.work())
              .walk_whole(*args.germplasmDbIds, *args.direction, sink));
  WalkReport report = counts_of(pedigree, connection, args);
  report.dataframe = TRY(table.finish(pedigree.caveats));
  report.notice = "No nodes or edges are shown. The dataframe has each line with its parents.";
  return report;
}

Result<WalkReport> walk(BrapiTools& tools, const WalkArgs& args, Call& call) {
  if (*args.name && !*args.whole) return fail(kInvalidArguments, "`name` needs `whole`.");
  if (args.germplasmDbIds->size() > kMostRoots && !*args.whole)
    return fail(kInvalidArguments, "germplasmDbIds has more than {} roots, which needs `whole`.",
                kMostRoots);
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  if (*args.whole) return walk_whole(tools, *connection, args, call);
  brapi::Pedigree pedigree =
      TRY(brapi::PedigreeWalker(*connection, call.work())
              .walk(*args.germplasmDbIds, *args.direction, {.depth = *args.maxDepth}));
  WalkReport report = counts_of(pedigree, *connection, args);
  report.nodes = pedigree.nodes;
  report.edges = pedigree.edges;
  const std::size_t max_bytes =
      bytes_for_each_list(brapi_result_budget(tools, call), pedigree.caveats);
  // The two tables come together, so that they can be joined.
  ResultTable nodes(tools, *connection, call);
  ResultTable edges(tools, *connection, call);
  const bool nodes_fit = TRY(fit_inline(nodes, *args.loadLimit, max_bytes, report.nodes));
  const bool edges_fit = TRY(fit_inline(edges, *args.loadLimit, max_bytes, report.edges));
  if (nodes_fit && edges_fit) return report;
  if (nodes_fit) TRY(fit_inline(nodes, 0, 0, pedigree.nodes));
  if (edges_fit && !pedigree.edges.empty()) TRY(fit_inline(edges, 0, 0, pedigree.edges));
  report.nodesDataframe = TRY(nodes.finish(pedigree.caveats));
  if (!edges_fit || report.edgeCount > 0)
    report.edgesDataframe = TRY(edges.finish(pedigree.caveats));
  if (std::ssize(report.nodes) == report.nodeCount && std::ssize(report.edges) == report.edgeCount)
    return report;
  report.notice =
      fmt::format("{} of {} nodes and {} of {} edges are shown. The dataframes have them all.",
                  report.nodes.size(), report.nodeCount, report.edges.size(), report.edgeCount);
  return report;
}

}  // namespace

void add_pedigree_tool(runtime::Registry& registry, BrapiTools& tools) {
  runtime::ToolInfo info = read_tool_info(
      "walk_pedigree",
      "Trace the ancestors or descendants of lines, to 1,000 nodes, or 100,000 if `whole`. An "
      "edge's `from` is the parent or child of its `to`. Large walks give dataframes.");
  info.background = true;
  registry.add(within_budget(tools, runtime::make_tool(std::move(info), tools, walk)));
}

}  // namespace labport::tools::breeding
