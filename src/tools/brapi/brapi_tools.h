#pragma once

#include "brapi/connection/connections.h"
#include "brapi/uploads/study_locks.h"
#include "runtime/registry.h"
#include "workspace/transaction.h"

namespace labport::tools {

// What the BrAPI handlers work with. It must outlive every call of a tool.
struct BrapiTools {
  brapi::Connections& connections;
  workspace::Workspace& workspace;
  // Optional. The catalogues that SQL can read by name, for one call.
  std::function<workspace::Transaction::SourceTables(runtime::Call&)> source_tables;
  brapi::StudyLocks study_locks;
  const runtime::Registry* registry = nullptr;  // Set by add_brapi_tools.
};

// The tools, resources, prompts and instructions of cyanheads' server, less its dataframe tools.
void add_brapi_tools(runtime::Registry& registry, BrapiTools& tools);

}  // namespace labport::tools
