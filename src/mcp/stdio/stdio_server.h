// MCP over a pair of byte streams, one message a line.
#pragma once

#include <stop_token>

#include "base/error.h"
#include "base/file.h"
#include "mcp/dispatcher.h"

namespace labport::mcp {

// Takes standard output for the protocol alone. From then on descriptor 1 is standard error, so
// nothing that a library prints can corrupt a reply.
[[nodiscard]] Result<Fd> take_standard_output();

// Serves one client until `input` ends or `stop` is requested. At the end of the input, calls that
// are under way get a few seconds to reply, so that requests can be piped in from a file.
[[nodiscard]] Result<void> serve_stdio(Dispatcher& dispatcher, int input, Fd output,
                                       const std::stop_token& stop);

}  // namespace labport::mcp
