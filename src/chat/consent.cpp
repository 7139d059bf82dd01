#include "chat/consent.h"

#include "base/json.h"
#include "base/text.h"

namespace labport::chat {
namespace {

std::optional<std::string> question_on_saved_work(const json::object& arguments) {
  const std::string name = quote(string_at(arguments, "name")
                                     .or_else([&] { return string_at(arguments, "dataframe"); })
                                     .value_or(""));
  if (member(arguments, "saved") == true || member(arguments, "drop") == true) {
    return fmt::format("Delete {} from your saved work? That cannot be undone.", name);
  }
  if (member(arguments, "replace") == true) {
    return fmt::format("Replace {} in your saved work? That cannot be undone.", name);
  }
  return std::nullopt;
}

// Where a request would really go, and all of it: a path can carry data too.
std::string destination_of(std::string_view text) {
  const Result<net::Url> url = net::Url::parse(trim(text));
  std::string whole = url ? url->text : std::string(text);
  while (whole.ends_with('/')) whole.pop_back();
  return whole;
}

std::optional<std::string> question_on_connecting(const json::object& arguments,
                                                  const Settings& settings) {
  std::vector<std::string> unnamed;
  const std::string alias(string_at(arguments, "alias").value_or(""));
  if (const auto base_url = string_at(arguments, "baseUrl")) {
    std::string url = destination_of(*base_url);
    if (!std::ranges::contains(settings.operator_urls | std::views::values, url)) {
      unnamed.push_back(std::move(url));
    }
  } else if (!settings.operator_urls.contains(alias)) {
    unnamed.push_back("the server known as " + quote(alias));
  }
  if (const json::value& token_url = member(member(arguments, "auth"), {"tokenUrl"});
      token_url.is_string()) {
    unnamed.push_back(destination_of(token_url.get_string()));
  }
  if (unnamed.empty()) return std::nullopt;
  return fmt::format(
      "Connect to {}? That is not among the servers that labport was started with, and the model "
      "could then send it anything that it has read.",
      join(unnamed, " and to "));
}

}  // namespace

std::optional<std::string> consent_question(const runtime::ToolInfo& tool,
                                            const json::object& arguments,
                                            const Settings& settings) {
  if (tool.name == "brapi_connect") return question_on_connecting(arguments, settings);
  if (tool.effect == runtime::Effect::destructive) return question_on_saved_work(arguments);
  return std::nullopt;
}

}  // namespace labport::chat
