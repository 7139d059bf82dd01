// `labport index` and `labport cache`.
#pragma once

#include <stop_token>

#include "app/commands/commands.h"

namespace labport::app {

// Builds the indexes of every local catalogue, and of every run under the data root. A source that
// fails is reported and makes the status `failure`, but does not stop the others.
[[nodiscard]] Result<ExitStatus> run_index(const Settings& settings, const std::stop_token& stop);

[[nodiscard]] Result<ExitStatus> run_cache_show(const Settings& settings);
[[nodiscard]] Result<ExitStatus> run_cache_clear();

}  // namespace labport::app
