// What the page's routes have in common.
#pragma once

#include "http/pending_request.h"

namespace labport::web {

[[nodiscard]] http::Response uncached(http::Response response);
[[nodiscard]] http::Response uncached_json(const json::value& body);

// Fails with `reason` unless the query has `key` exactly once.
[[nodiscard]] Result<std::string> query_parameter(const http::RequestHead& head,
                                                  std::string_view key, const Reason& reason);

}  // namespace labport::web
