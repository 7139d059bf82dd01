// `labport saved`: what the local user has in the project.
#pragma once

#include "app/commands/commands.h"

namespace labport::app {

struct SavedOptions {
  bool check = false;  // Reads all the rows too, to find any that have changed.
  bool json = false;
};

// Lists all that is whole, and names what is damaged. Only `check` then exits with 1.
[[nodiscard]] Result<ExitStatus> run_saved(const Settings& settings, const SavedOptions& options,
                                           const std::stop_token& stop);

}  // namespace labport::app
