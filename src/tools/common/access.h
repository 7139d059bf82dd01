#pragma once

#include "mcp/call.h"
#include "workspace/workspace.h"

namespace labport::tools {

[[nodiscard]] inline workspace::Access access_of(const mcp::Call& call) {
  return {.owner = call.caller().owner, .may_list = !call.caller().shared, .work = call.work()};
}

}  // namespace labport::tools
