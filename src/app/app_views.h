#pragma once

#include <vector>

#include "app/settings/settings.h"
#include "mcp/apps.h"
#include "runtime/registry.h"

namespace labport::app {

// The views for hosts with MCP Apps. The drop-in commands have none. No document is unpacked until
// a host asks for it.
[[nodiscard]] std::vector<mcp::AppView> app_views(const runtime::Registry& registry,
                                                  const Settings& settings);

}  // namespace labport::app
