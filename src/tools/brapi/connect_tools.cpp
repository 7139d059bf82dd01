// brapi_connect, brapi_server_info and their resources.
#include <algorithm>
#include <ranges>

#include "base/dates.h"
#include "base/parallel.h"
#include "base/text.h"
#include "brapi/lookup_caveats.h"
#include "brapi/query/count_rows.h"
#include "brapi/row_fields.h"
#include "tools/brapi/common.h"
#include "tools/brapi/result_budget.h"

namespace labport::tools::breeding {
namespace {

using brapi::AuthMode;
using brapi::Connection;

struct AuthArgs {
  Arg<AuthMode> mode{"Its keys follow."};
  TextArg token{"bearer", {.secret = true}};
  TextArg apiKey{"api_key", {.secret = true}};
  TextArg headerName{"api_key, optional"};
  TextArg username{"sgn"};
  TextArg password{"sgn", {.secret = true}};
  TextArg clientId{"oauth2"};
  TextArg clientSecret{"oauth2", {.secret = true}};
  TextArg tokenUrl{"oauth2, optional"};
};

struct ConnectArgs {
  TextArg baseUrl{"Ends in /brapi/v2. Not needed for a known alias."};
  Arg<std::optional<AuthArgs>> auth{"Leave out to use the operator's."};
  Arg<std::string> alias{"The connection's name.", "default"};
};

struct InfoArgs {
  TextArg alias = alias_arg();
  Arg<bool> forceRefresh{"Read the endpoints again.", false};
};

struct AuthReport {
  AuthMode mode{};
  Omittable<std::string> headerName;
  Omittable<std::string> expiresAt;
};

struct Capabilities {
  std::int64_t supportedCount = 0;
  std::vector<std::string> supported;
  std::vector<std::string> notableGaps;
};

struct DialectReport {
  std::string id;
  std::string source;
  std::string envVar;
  std::vector<std::string> disabledSearchEndpoints;  // None is, in any dialect.
  std::vector<std::string> notes;
  std::int64_t verifiedMappingCount = 0;  // labport has tried none on a live server.
  std::int64_t inferredMappingCount = 0;
};

struct RecordCounts {
  std::vector<std::string> crops;
  Omittable<std::int64_t> studyCount;
  Omittable<std::int64_t> germplasmCount;
  Omittable<std::int64_t> programCount;
  Omittable<std::int64_t> locationCount;
};

struct ServerOverview {
  std::string alias;
  std::string baseUrl;
  brapi::ServerIdentity server;
  AuthReport auth;
  Capabilities capabilities;
  DialectReport dialect;
  RecordCounts content;
  Omittable<brapi::Attribution> attribution;
  std::vector<std::string> notes;  // The warnings, under the replaced server's key for them.
  Omittable<bool> incomplete;
  std::string fetchedAt;
};

struct EndpointList {
  std::string alias;
  std::string baseUrl;
  brapi::ServerIdentity server;
  std::vector<std::string> crops;
  std::map<std::string, brapi::Service> supported;
  std::string fetchedAt;
  Inline<OmittableCaveatKeys> caveats;
};

Result<brapi::Credentials> credentials_of(const AuthArgs& auth) {
  const auto need = [&](const TextArg& value, std::string_view key) -> Result<std::string> {
    if (*value) return **value;
    return fail(kInvalidArguments, "auth.{} is required in the mode {}.", key,
                enum_name(*auth.mode));
  };
  brapi::Credentials credentials{.mode = *auth.mode,
                                 .header = auth.headerName->value_or(""),
                                 .token_url = auth.tokenUrl->value_or("")};
  if (*auth.mode == AuthMode::bearer) credentials.secret = TRY(need(auth.token, "token"));
  if (*auth.mode == AuthMode::api_key) credentials.secret = TRY(need(auth.apiKey, "apiKey"));
  if (*auth.mode == AuthMode::sgn) {
    credentials.name = TRY(need(auth.username, "username"));
    credentials.secret = TRY(need(auth.password, "password"));
  }
  if (*auth.mode == AuthMode::oauth2) {
    credentials.name = TRY(need(auth.clientId, "clientId"));
    credentials.secret = TRY(need(auth.clientSecret, "clientSecret"));
  }
  return credentials;
}

AuthReport auth_of(brapi::Endpoint& endpoint) {
  const brapi::Credentials& credentials = endpoint.target().credentials;
  AuthReport report{.mode = credentials.mode,
                    .expiresAt = endpoint.authenticator().expires_at().transform(iso_time)};
  if (report.mode != AuthMode::none)
    report.headerName = report.mode == AuthMode::api_key ? credentials.header : "Authorization";
  return report;
}

Capabilities capabilities_of(const Connection& connection) {
  Capabilities found{.supportedCount = std::ssize(connection.services)};
  for (const brapi::Service& one : connection.services | std::views::values)
    found.supported.push_back(one.service);
  for (const std::string_view service :
       words_of("studies germplasm observations observationunits variables programs trials "
                "locations seasons search/studies search/germplasm search/observations")) {
    if (!connection.services.contains(service)) found.notableGaps.emplace_back(service);
  }
  return found;
}

DialectReport dialect_of(const Connection& connection) {
  const brapi::Dialect& dialect = connection.dialect();
  DialectReport report{.id = std::string(dialect.id),
                       .source = std::string(connection.choice.source),
                       .envVar = brapi::variable_of(connection.alias(), "DIALECT")};
  if (!dialect.note.empty()) report.notes.emplace_back(dialect.note);
  for (const brapi::EntitySpec& entity : brapi::all_entities()) {
    if (!dialect.get_takes_any_filter || dialect.takes_plural_filters(entity.name)) continue;
    report.inferredMappingCount +=
        std::ranges::count_if(entity.filters, [](const auto& one) { return one.get != one.key; });
  }
  return report;
}

Result<std::vector<std::string>> crops_of(const Connection& connection, Caveats& caveats,
                                          const Work& work) {
  std::vector<std::string> crops;
  if (!connection.offers("commoncropnames")) return crops;
  const brapi::ListRequest listing{.path = "/commoncropnames"};
  const auto take = [&](json::value& crop) -> Result<void> {
    if (auto name = brapi::unless_blank(brapi::text_of(crop))) crops.push_back(*std::move(name));
    return {};
  };
  const auto paged = fetch_all_pages(*connection.endpoint, {&listing, 1},
                                     {.page_size = connection.limits().page_size,
                                      .max_rows = connection.limits().inline_rows,
                                      .cap_advice = "Raise BRAPI_LOAD_LIMIT for more.",
                                      .trust_total = true,
                                      .any_shape = true,
                                      .take = take},
                                     work.silent());
  if (!paged) TRY(caveats.warn_unless_cancelled(paged.error(), "the crops"));
  if (paged) caveats.append(brapi::only_missing_rows(paged->caveats));
  return crops;
}

Result<ServerOverview> overview_of(const Connection& connection, const Work& work) {
  const brapi::ServerTarget& target = connection.endpoint->target();
  ServerOverview found{.alias = target.alias,
                       .baseUrl = target.base.text,
                       .server = connection.identity,
                       .auth = auth_of(*connection.endpoint),
                       .capabilities = capabilities_of(connection),
                       .dialect = dialect_of(connection),
                       .attribution = target.attribution,

                       .fetchedAt = iso_time(connection.fetched_at)};
  RecordCounts& content = found.content;
  const std::array counts{
      std::pair("studies", &content.studyCount), std::pair("germplasm", &content.germplasmCount),
      std::pair("programs", &content.programCount), std::pair("locations", &content.locationCount)};
  std::vector<Caveats> caveats(counts.size() + 1);
  TRY(parallel_for(caveats.size(), caveats.size(), [&](std::size_t i) -> Result<void> {
    if (i == counts.size()) {
      content.crops = TRY(crops_of(connection, caveats[i], work));
    } else {
      *counts.at(i).second =
          TRY(brapi::count_rows(connection, counts.at(i).first, {}, caveats[i], work));
    }
    return {};
  }));
  Caveats all = connection.caveats;
  for (const Caveats& part : caveats) all.append(part);
  found.notes = all.warnings();
  found.incomplete = all.keys().fields.incomplete;
  return found;
}

Result<ServerOverview> connect(BrapiTools& tools, const ConnectArgs& args, Call& call) {
  brapi::ConnectRequest request{.alias = *args.alias, .base_url = *args.baseUrl};
  if (*args.auth) request.credentials = TRY(credentials_of(**args.auth));
  return overview_of(*TRY(tools.connections.connect(call.caller(), request, call.work())),
                     call.work());
}

Result<ServerOverview> server_info(BrapiTools& tools, const InfoArgs& args, Call& call) {
  return overview_of(*TRY(connection_for(tools, *args.alias, call, *args.forceRefresh)),
                     call.work());
}

Result<EndpointList> endpoint_list(BrapiTools& tools, Call& call) {
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, {}, call));
  Caveats caveats = connection->caveats;
  EndpointList found{.alias = connection->alias(),
                     .baseUrl = connection->endpoint->target().base.text,
                     .server = connection->identity,
                     .crops = TRY(crops_of(*connection, caveats, call.work())),
                     .fetchedAt = iso_time(connection->fetched_at)};
  for (const brapi::Service& one : connection->services | std::views::values)
    found.supported[one.service] = one;
  found.caveats = caveats.omittable_keys();
  return found;
}

std::string connect_description(const brapi::Settings& settings) {
  std::string text = "Connect to a BrAPI v2 server under an alias, and see what it offers.";
  if (const auto aliases = configured_aliases(settings); !aliases.empty())
    text += fmt::format(" Configured: {}.", join(aliases, ", "));
  if (const auto aliases = built_in_aliases(settings); !aliases.empty())
    text += fmt::format(" Built in: {}.", join(aliases, ", "));
  return text;
}

}  // namespace

void add_connect_tools(runtime::Registry& registry, BrapiTools& tools) {
  runtime::ToolInfo connecting =
      read_tool_info("connect", connect_description(tools.connections.settings()));
  connecting.effect = runtime::Effect::idempotent;
  registry.add(within_budget(tools, runtime::make_tool(std::move(connecting), tools, connect)));
  registry.add(within_budget(
      tools, runtime::make_tool(
                 read_tool_info("server_info",
                                "See a connected server's endpoints, dialect, crops and sizes."),
                 tools, server_info)));
  registry.add(json_resource(
      "brapi://server/info", "brapi-server-info", "An overview of the default connection.",
      [&tools](const std::string& /*id*/, Call& call) { return server_info(tools, {}, call); }));
  registry.add(json_resource(
      "brapi://calls", "brapi-calls", "The endpoints of the default connection.",
      [&tools](const std::string& /*id*/, Call& call) { return endpoint_list(tools, call); }));
}

}  // namespace labport::tools::breeding
