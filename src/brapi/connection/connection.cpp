#include "brapi/connection/connection.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/variable_name.h"
#include "brapi/lookup_caveats.h"
#include "brapi/paging/pager.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kMostNames = 5000;

// False if `entry` names no service.
bool add_service(const json::value& entry, Connection& connection) {
  if (!entry.is_object()) return false;
  const std::vector<std::string> names = texts_at(entry.get_object(), "service call");
  if (names.empty()) return false;
  std::vector<std::string> spelt;
  std::vector<std::string> pattern;
  for (const auto segment : std::views::split(trim(names.front()), '/')) {
    if (segment.empty()) continue;
    spelt.emplace_back(std::string_view(segment));
    pattern.push_back(spelt.back().starts_with('{') ? "{}" : to_lower(spelt.back()));
  }
  Service& service = connection.services[join(pattern, "/")];
  service.service = join(spelt, "/");
  for (const std::string& method : texts_at(entry.get_object(), "methods")) {
    service.methods.insert(variable_spelling(trim(method)));
  }
  service.versions.insert_range(texts_at(entry.get_object(), "versions"));
  return true;
}

Result<void> read_server_info(Connection& connection, const Work& work) {
  const Reply reply = TRY(connection.endpoint->send({.path = "/serverinfo"}, work));
  const auto field = [&](std::string_view key) {
    return unless_blank(text_of(member(reply.result(), {key})));
  };
  connection.identity = {.name = field("serverName"),
                         .description = field("serverDescription"),
                         .organizationName = field("organizationName"),
                         .organizationURL = field("organizationURL"),
                         .documentationURL = field("documentationURL"),
                         .contactEmail = field("contactEmail")};
  for (const json::value& entry : as_list(member(reply.result(), {"calls"})))
    add_service(entry, connection);
  return {};
}

Result<PagerResult> read_list(Connection& connection, std::string path,
                              std::function<Result<void>(json::value&)> take, const Work& work) {
  const ListRequest listing{.path = std::move(path)};
  return fetch_all_pages(*connection.endpoint, {&listing, 1},
                         {.page_size = connection.limits().page_size,
                          .max_rows = kMostNames,
                          .trust_total = true,
                          .take = std::move(take)},
                         work);
}

Result<void> read_services(Connection& connection, const Work& work) {
  const Result<void> info = read_server_info(connection, work);
  if (!connection.services.empty()) return {};
  // With no response at all, another path would fare no better.
  if (!info && status_of(info.error()) == 0) return info;
  // In BrAPI version 1, /calls lists the endpoints. In version 2 it gives genotypes, which fail
  // here.
  const Result<PagerResult> calls = read_list(
      connection, "/calls",
      [&](json::value& entry) -> Result<void> {
        if (add_service(entry, connection)) return {};
        return fail(kBadEnvelope, "/calls lists no services.");
      },
      work);
  TRY(work.check());
  if (!connection.services.empty()) {
    connection.caveats.warn("The endpoints are those of /calls, as /serverinfo listed none.");
    if (calls) connection.caveats.append(only_missing_rows(calls->caveats));
    return {};
  }
  if (!info) return info;
  connection.caveats.warn("The server lists no endpoints, so only brapi_raw_get can ask it.");
  return {};
}

}  // namespace

Result<Connection> Connection::open(std::shared_ptr<Endpoint> endpoint, const Settings& settings,
                                    const Work& work) {
  Connection connection{.endpoint = std::move(endpoint),
                        .fetched_at = std::chrono::system_clock::now()};
  const ServerTarget& target = connection.endpoint->target();
  connection.caveats = target.caveats;
  TRY(read_services(connection, work.silent()));
  for (const Service& service : connection.services | std::views::values) {
    std::optional<std::string>& newest = connection.identity.brapiVersion;
    if (!service.versions.empty())
      newest = std::max(newest.value_or(""), *service.versions.rbegin());
  }
  connection.choice = choose_dialect(
      settings.of_alias(target.alias).dialect,
      {.host = target.base.host,
       .path = target.base.path,
       .server = connection.identity.name.value_or(""),
       .organisation = connection.identity.organizationName.value_or(""),
       .services = connection.services | std::views::keys | std::ranges::to<std::vector>()});
  return connection;
}

bool Connection::offers(std::string_view service, std::string_view method) const {
  const auto found = services.find(service);
  return found != services.end() &&
         (found->second.methods.empty() || found->second.methods.contains(std::string(method)));
}

bool Connection::offers_search(std::string_view entity) const {
  return offers(fmt::format("search/{}", entity), "POST");
}

bool Connection::can_search(std::string_view entity) const {
  return offers_search(entity) && !(dialect().avoids_search(entity) && offers(entity));
}

}  // namespace labport::brapi
