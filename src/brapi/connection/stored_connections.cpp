#include "brapi/connection/stored_connections.h"

#include "base/json.h"
#include "base/json_reflection.h"
#include "base/session_owner.h"
#include "base/text.h"
#include "brapi/reasons.h"
#include "project/project.h"

namespace labport::brapi {
namespace {

project::Key connection_key(const Caller& caller, const std::string& alias) {
  // Case tells two aliases apart, but not two names in a project.
  std::string name;
  for (const char c : alias) name += c >= 'A' && c <= 'Z' ? std::string{'^', c} : std::string{c};
  return {.owner = caller.user.empty() ? caller.owner : caller.user,
          .kind = project::Kind::connection,
          .name = std::move(name)};
}

// Where the alias leads if the caller names no URL, or "".
std::string operators_url(const Settings& settings, const std::string& alias) {
  if (!is_configured(settings, alias)) return "";
  const Result<ServerTarget> target = resolve(settings, {.alias = alias});
  return target ? target->base.text : "";
}

}  // namespace

Result<void> store_connection(project::Project& storage, const Settings& settings,
                              const Caller& caller, const ConnectRequest& request,
                              const ServerTarget& target) {
  if (is_session_owner(caller)) return {};
  project::Record record{.key = connection_key(caller, request.alias),
                         .summary = target.base.text,
                         .details = {{"operators_url", operators_url(settings, request.alias)}}};
  if (request.base_url) record.details["base_url"] = target.base.text;
  if (request.credentials) record.details["auth_mode"] = enum_name(request.credentials->mode);
  TRY(storage.put(std::move(record), {.replace = true}, {}));
  return {};
}

Result<std::optional<ConnectRequest>> stored_connection(const project::Project& storage,
                                                        const Settings& settings,
                                                        const Caller& caller,
                                                        const std::string& alias) {
  if (is_session_owner(caller)) return std::nullopt;
  const std::optional<project::Record> record = TRY(storage.find(connection_key(caller, alias)));
  if (!record || string_at(record->details, "operators_url") != operators_url(settings, alias)) {
    return std::nullopt;
  }
  ConnectRequest request{.alias = alias};
  if (const auto url = string_at(record->details, "base_url")) request.base_url = *url;
  if (const auto mode = string_at(record->details, "auth_mode")) {
    if (*mode != enum_name(AuthMode::none)) {
      return fail(kCredentialsNeeded,
                  "The alias {} was connected to {} with {} credentials, which are never stored.",
                  quote(alias), record->summary, *mode);
    }
    request.credentials.emplace();
  }
  return request;
}

}  // namespace labport::brapi
