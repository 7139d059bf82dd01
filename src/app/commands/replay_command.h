#pragma once

#include "app/commands/commands.h"

namespace labport::app {

struct ReplayOptions {
  std::string recipe;               // The name of a saved dataframe, or a recipe's file.
  std::vector<std::string> tables;  // --table NAME=FILE
};

// A recipe may be a stranger's, so it must not reach a server that only the environment names.
// `--brapi` without an alias asks for the environment's servers, which then stay.
[[nodiscard]] GivenValues without_unnamed_servers(GivenValues given);

// Succeeds only if the result is the same.
[[nodiscard]] Result<ExitStatus> run_replay(Settings settings, const ReplayOptions& options,
                                            const std::stop_token& stop);

}  // namespace labport::app
