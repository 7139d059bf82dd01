#include "app/commands/local_client.h"

#include <unistd.h>

#include <array>

#include "base/json.h"
#include "base/platform.h"
#include "base/reasons.h"
#include "mcp/stdio/stdio_server.h"

namespace labport::app {

Result<std::unique_ptr<LocalClient>> LocalClient::connect(mcp::Dispatcher& dispatcher) {
  auto client = std::make_unique<LocalClient>();
  client->requests_ = TRY(platform::open_pipe());
  Pipe replies = TRY(platform::open_pipe());
  client->replies_ = std::move(replies.read_end);
  client->server_ = std::jthread(
      [&dispatcher, input = client->requests_.read_end.get()](const std::stop_token& stop,
                                                              Fd output) {
        // A failure closes the output, which the client reports.
        std::ignore = mcp::serve_stdio(dispatcher, input, std::move(output), stop);
      },
      std::move(replies.write_end));
  TRY(client->request("initialize", {{"protocolVersion", mcp::kLegacyRevisions.front()},
                                     {"capabilities", json::object()},
                                     {"clientInfo", mcp::server_identity()}}));
  const std::string ready = to_text(mcp::notification("notifications/initialized", {})) + "\n";
  TRY(write_all(client->requests_.write_end.get(), ready, "to the server"));
  return client;
}

Result<std::string> LocalClient::read_line() {
  while (!unread_.contains('\n')) {
    std::array<char, 4096> buffer{};
    const ssize_t got = ::read(replies_.get(), buffer.data(), buffer.size());
    if (got <= 0) return fail(kInternalError, "The server stopped answering.");
    unread_.append(buffer.data(), static_cast<std::size_t>(got));
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

Result<json::object> LocalClient::request(std::string_view method, json::object params) {
  json::object message = mcp::notification(method, std::move(params));
  message["id"] = ++last_id_;
  TRY(write_all(requests_.write_end.get(), to_text(message) + "\n", "to the server"));
  // It asks for no progress and declares no capability, so the next line is the reply.
  const std::string line = TRY(read_line());
  const json::value reply = TRY(parse_json(line));
  if (const json::object* result = object_at(reply.as_object(), "result")) return *result;
  return fail(kInternalError, "The server refused {}: {}", method, line);
}

Result<json::object> LocalClient::call(std::string_view tool, const json::object& arguments) {
  json::object result = TRY(request("tools/call", {{"name", tool}, {"arguments", arguments}}));
  if (result.at("isError") == false) return result;
  return fail(kInternalError, "{} failed: {}", tool, to_text(member(result, "structuredContent")));
}

}  // namespace labport::app
