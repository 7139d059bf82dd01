// Runs the steps of a recipe again.
#pragma once

#include "app/replay/table_flags.h"
#include "app/server.h"

namespace labport::app {

// The sources that the command line gave, besides those that the server has.
struct ReplaySources {
  bool has_data_root = false;
  std::vector<TableFlag> tables;
  std::optional<brapi::Settings> brapi;
};

struct ReplayedStep {
  const LineageStep* recorded = nullptr;
  std::optional<LineageStep> now;  // Nothing if it failed, or needed a step that did.
  std::optional<Error> failure;
};

struct Replay {
  std::vector<ReplayedStep> steps;
  workspace::DataframePtr result;  // Null if a step failed.
};

// Fails with `cannot_replay`, before it runs any step, if one would do more than read. A step that
// fails stops only those that need its table. A step's SQL sees just the tables that it saw then,
// under the names that they had then.
//
// `server` must be for this alone, without a project. The result refers to `lineage`.
[[nodiscard]] Result<Replay> replay_steps(Server& server, const Lineage& lineage,
                                          const ReplaySources& sources, const Work& work);

}  // namespace labport::app
