// The workspace toolset: load_table, and the tools that read dataframes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/data_root.h"
#include "runtime/registry.h"
#include "tools/common/transaction.h"

namespace labport::mzml {
class RunRepository;
}  // namespace labport::mzml

namespace labport::tools {

// What the handlers share. It must outlive the registry's use.
struct WorkspaceTools {
  workspace::Workspace& workspace;
  const DataRoot* root = nullptr;       // Turns load_table on.
  mzml::RunRepository* runs = nullptr;  // For exports of spectra.
  // Where owners have export folders, each of which its owner alone may load from.
  std::optional<fs::path> output_directory;
  bool may_drop = false;
  bool with_brapi =
      false;  // Its toolset gives dataframes, so it includes the tools that read them.
  // Optional. As Transaction::SourceTables, for one call.
  std::function<workspace::Transaction::SourceTables(runtime::Call&)> source_tables;
};

// Adds the tools and the instructions. Call it after the toolsets of the sources.
void add_workspace_tools(runtime::Registry& registry, WorkspaceTools& tools);

// dataframe_describe and _query; _drop if allowed; _export if the workspace has a directory for it.
// They are listed with `prefix` ("" or "brapi_") before their names, and answer to both.
void add_dataframe_tools(runtime::Registry& registry, WorkspaceTools& tools,
                         std::string_view prefix);

// The parts of those two.

// The call's transaction, in which sources are tables too.
[[nodiscard]] workspace::Transaction& sql_transaction(WorkspaceTools& tools, runtime::Call& call);

// `info` has the tool's names. Each of these adds its description and its handler.
[[nodiscard]] runtime::Tool describe_tool(runtime::ToolInfo info, WorkspaceTools& tools);
[[nodiscard]] runtime::Tool query_tool(runtime::ToolInfo info, WorkspaceTools& tools);
[[nodiscard]] runtime::Tool export_tool(runtime::ToolInfo info, WorkspaceTools& tools);
[[nodiscard]] runtime::Tool drop_tool(runtime::ToolInfo info, WorkspaceTools& tools);
[[nodiscard]] runtime::Tool save_tool(WorkspaceTools& tools);
[[nodiscard]] runtime::Tool plot_tool(WorkspaceTools& tools);
[[nodiscard]] runtime::Tool load_table_tool(WorkspaceTools& tools);

}  // namespace labport::tools
