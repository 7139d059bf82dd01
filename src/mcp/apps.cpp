#include "mcp/apps.h"

#include <algorithm>

namespace labport::mcp {

bool declares_apps(const json::object& capabilities) {
  const json::object* extensions = object_at(capabilities, "extensions");
  const json::object* apps =
      extensions != nullptr ? object_at(*extensions, kAppsExtension) : nullptr;
  return apps != nullptr &&
         std::ranges::any_of(array_at(*apps, "mimeTypes"), [](const json::value& type) {
           return type.is_string() && type.get_string() == kAppMimeType;
         });
}

json::object tool_meta_of(const AppView& view) {
  // Early hosts read only the second key.
  return {{"ui", json::object{{"resourceUri", view.uri()}}}, {"ui/resourceUri", view.uri()}};
}

json::object resource_entry_of(const AppView& view) {
  return {{"uri", view.uri()},
          {"name", view.tool + "_view"},
          {"description", "The document in which a host shows the result of " + view.tool + "."},
          {"mimeType", kAppMimeType}};
}

json::object resource_content_of(const AppView& view) {
  // With no `csp`, the host's strictest policy applies.
  return {{"uri", view.uri()},
          {"mimeType", kAppMimeType},
          {"text", view.document()},
          {"_meta", json::object{{"ui", json::object{{"prefersBorder", true}}}}}};
}

}  // namespace labport::mcp
