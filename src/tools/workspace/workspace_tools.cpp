#include "tools/workspace/workspace_tools.h"

#include "base/text.h"

namespace labport::tools {
namespace {

// How the sources that are on come together in SQL.
std::string workspace_instructions(const runtime::Registry& registry, const WorkspaceTools& tools) {
  std::vector<std::string> ways;
  if (registry.has_tool("load_runs"))
    ways.emplace_back("load_runs or load_ion_chromatograms for runs");
  if (tools.root != nullptr) ways.emplace_back("load_table for a sample sheet");
  if (tools.source_tables) ways.emplace_back("a catalogue is a table by its id");
  if (registry.has_tool("brapi_find_observations")) {
    ways.emplace_back("a brapi_ list of more than loadLimit rows gives one");
  }
  return fmt::format(
      "Each dataframe's tableName is a table in SQL{}{}. Join sources in SQL; check the keys, and "
      "count the rows that a join drops. dataframe_save keeps one for later. Pass on all warnings; "
      "`incomplete` means that source rows are missing.",
      ways.empty() ? "" : ": ", join(ways, "; "));
}

}  // namespace

workspace::Transaction& sql_transaction(WorkspaceTools& tools, runtime::Call& call) {
  workspace::Transaction& transaction = transaction_of(tools.workspace, call);
  if (tools.source_tables) transaction.set_source_tables(tools.source_tables(call));
  return transaction;
}

void add_dataframe_tools(runtime::Registry& registry, WorkspaceTools& tools,
                         std::string_view prefix) {
  const auto named = [&](std::string_view verb) {
    return runtime::ToolInfo{
        .name = fmt::format("{}dataframe_{}", prefix, verb),
        .aliases = {fmt::format("{}dataframe_{}", prefix.empty() ? "brapi_" : "", verb)}};
  };
  registry.add(describe_tool(named("describe"), tools));
  registry.add(query_tool(named("query"), tools));
  if (tools.may_drop) registry.add(drop_tool(named("drop"), tools));
  if (tools.workspace.config().export_directory) registry.add(export_tool(named("export"), tools));
}

void add_workspace_tools(runtime::Registry& registry, WorkspaceTools& tools) {
  registry.begin_toolsets({"workspace"});
  registry.add_instructions(workspace_instructions(registry, tools));
  if (tools.root != nullptr) registry.add(load_table_tool(tools));
  registry.add(plot_tool(tools));
  registry.add(save_tool(tools));
  if (tools.with_brapi) registry.begin_toolsets({"workspace", "brapi"});
  add_dataframe_tools(registry, tools, "");
}

}  // namespace labport::tools
