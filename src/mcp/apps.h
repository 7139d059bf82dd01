// The MCP Apps extension: a tool names an HTML document, in which the host shows its result.
//
// A client that has not declared the extension sees no trace of it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace labport::mcp {

inline constexpr std::string_view kAppsExtension = "io.modelcontextprotocol/ui";
inline constexpr std::string_view kAppMimeType = "text/html;profile=mcp-app";

struct AppView {
  std::string tool;
  // Each call that the view makes would need the user's confirmation, so a client that can ask for
  // one is not offered it.
  bool needs_confirmations = false;
  std::function<std::string()> document;

  // Hosts keep it with a conversation, so it must outlast an upgrade.
  [[nodiscard]] std::string uri() const { return "ui://labport/" + tool; }
};

// Whether a client's capabilities have the extension, with the type of our documents.
[[nodiscard]] bool declares_apps(const json::object& capabilities);

// The `_meta` of the view's tool, its entry in resources/list, and its item in resources/read.
[[nodiscard]] json::object tool_meta_of(const AppView& view);
[[nodiscard]] json::object resource_entry_of(const AppView& view);
[[nodiscard]] json::object resource_content_of(const AppView& view);

}  // namespace labport::mcp
