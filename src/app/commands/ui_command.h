#pragma once

#include <cstdint>
#include <optional>

#include "app/commands/commands.h"

namespace labport::app {

struct UiOptions {
  std::optional<std::uint16_t> port;
  bool no_open = false;
};

// Serves the page to one person on loopback. They are the same owner as at a shell or on stdio, so
// `settings` are resolved as for those, and no variable of a shared server applies.
[[nodiscard]] Result<ExitStatus> run_ui(const Settings& settings, const UiOptions& options,
                                        const std::stop_token& stop);

}  // namespace labport::app
