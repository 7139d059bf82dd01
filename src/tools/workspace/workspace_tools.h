#pragma once

#include <string_view>

#include "base/data_root.h"
#include "mcp/registry.h"
#include "workspace/workspace.h"

namespace labport::mzml {
class Library;
}

namespace labport::catalogue {
class Catalogue;
class Catalogues;
class Index;
struct Search;
struct SqonLimits;
}  // namespace labport::catalogue

namespace labport::tools {

// It must outlive the registry's use.
struct WorkspaceTools {
  workspace::Workspace& workspace;
  const DataRoot* root = nullptr;    // For load_table.
  mzml::Library* library = nullptr;  // For the loaders of runs.
  bool may_drop = false;
  std::size_t max_run_rows = 0;
};

// dataframe_describe and _query; _drop if allowed; _export if the workspace has a directory for it.
// They are listed with `prefix` ("" or "brapi_") before their names, and answer to both.
void add_dataframe_tools(mcp::Registry& registry, WorkspaceTools& tools, std::string_view prefix);

void add_plot_tool(mcp::Registry& registry, WorkspaceTools& tools);
void add_load_table_tool(mcp::Registry& registry, WorkspaceTools& tools);

// load_runs, load_peaks, load_chromatograms and the prompt review_batch.
void add_run_loaders(mcp::Registry& registry, WorkspaceTools& tools);

// It too must outlive the registry's use.
struct CohortLoader {
  workspace::Workspace& workspace;
  catalogue::Catalogues& catalogues;
  const catalogue::SqonLimits& limits;
  std::function<Result<void>(const catalogue::Catalogue&, const catalogue::Index&,
                             const catalogue::Search&, mcp::Call&)>
      confirm;
};

void add_load_catalogue_tool(mcp::Registry& registry, CohortLoader& loader);

[[nodiscard]] workspace::Access access_of(const mcp::Call& call);

// A call's arguments with their defaults, for a dataframe's provenance.
template <class Args>
[[nodiscard]] json::object arguments_of(const Args& args) {
  json::object given;
  boost::pfr::for_each_field_with_name(args, [&](std::string_view key, const auto& arg) {
    if (json::value value = to_json(*arg); !value.is_null()) given[key] = std::move(value);
  });
  return given;
}

}  // namespace labport::tools
