#pragma once

#include "base/error.h"
#include "base/file.h"

namespace labport::app {

// Writes a small batch of synthetic LC-MS runs of leaf extracts, the same every time. Each has an
// internal standard and three metabolites, and the fourth injection has failed.
[[nodiscard]] Result<void> write_sample_runs(const fs::path& directory);

}  // namespace labport::app
