// `labport ask --score`: how many questions about the sample data a model answers rightly.
#pragma once

#include "app/commands/commands.h"

namespace labport::app {

// The model sees the sample data alone, and nothing is kept. If its server cannot be used, that is
// an error and not a score of 0.
[[nodiscard]] Result<ExitStatus> run_score(const chat::Settings& model, bool as_json,
                                           const std::stop_token& stop);

}  // namespace labport::app
