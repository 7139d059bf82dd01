#include "chat/providers/protocol.h"

#include <cctype>

#include "base/json.h"

namespace labport::chat {

net::Headers bearer_credentials(const Settings& settings) {
  if (settings.api_key.empty()) return {};
  return {{"Authorization", "Bearer " + settings.api_key}};
}

json::object function_tool(ToolDefinition tool) {
  return {{"type", "function"},
          {"function", json::object{{"name", tool.name},
                                    {"description", tool.description},
                                    {"parameters", std::move(tool.schema)}}}};
}

std::string plain_identifier(std::string_view text) {
  constexpr std::size_t kLongest = 64;
  std::string plain(text.substr(0, kLongest));
  std::ranges::replace_if(
      plain, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return plain.empty() ? "unnamed" : plain;
}

std::int64_t count_in(const json::value& value, std::initializer_list<std::string_view> path) {
  const auto count = member(value, path).try_to_number<std::uint32_t>();
  return count ? *count : 0;
}

std::string arguments_text(const json::value& arguments) {
  if (arguments.is_null()) return "";
  return scalar_text(arguments);
}

}  // namespace labport::chat
