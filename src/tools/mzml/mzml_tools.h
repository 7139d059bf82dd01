// The mzML toolset, which stands in for mzmlpy's MCP server.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/file.h"
#include "mzml/run_repository.h"
#include "runtime/jobs.h"
#include "runtime/registry.h"

namespace labport::workspace {
class Transaction;
class Workspace;
}  // namespace labport::workspace

namespace labport::tools {

struct MzmlLimits {
  std::size_t result_bytes = std::size_t{256} << 10U;
  std::size_t export_bytes = 100 * mzml::kMebibyte;
};

// What the handlers share. It must outlive the registry's use.
struct MzmlTools {
  runtime::Registry& registry;
  mzml::RunRepository& repository;
  std::optional<fs::path> output_directory;  // Turns exports on.
  MzmlLimits limits;
  runtime::JobLimits job_limits;  // These two are for server_info.
  std::string transport = "stdio";
  workspace::Workspace* workspace = nullptr;  // Turns the loaders on.
  std::size_t max_run_rows = 0;               // Peaks or points that a loader takes from one run.
  // With a workspace: the call's transaction, in which catalogues are tables too.
  std::function<workspace::Transaction&(runtime::Call&)> sql_transaction;
};

// Adds the tools, resources, prompts and instructions, all but the job tools.
void add_mzml_tools(MzmlTools& tools);

}  // namespace labport::tools
