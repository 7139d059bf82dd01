#include "web/responses.h"

#include "base/json.h"
#include "mcp/streamable_http/reply.h"
#include "net/url.h"

namespace labport::web {

http::Response uncached(http::Response response) {
  response.headers.emplace_back("Cache-Control", "no-store");
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  return response;
}

http::Response uncached_json(const json::value& body) {
  return uncached(mcp::streamable_http::json_response(body));
}

Result<std::string> query_parameter(const http::RequestHead& head, std::string_view key,
                                    const Reason& reason) {
  const json::object query = net::parse_query(head.query);
  const auto values = array_at(query, key);
  if (values.size() != 1) return fail(reason, "The query must have one {}.", key);
  return std::string(values.front().as_string());
}

}  // namespace labport::web
