#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "brapi/connection/dialect.h"
#include "brapi/connection/endpoint.h"

namespace labport::brapi {

struct ServerIdentity {
  Omittable<std::string> name;
  Omittable<std::string> description;
  Omittable<std::string> organizationName;
  Omittable<std::string> organizationURL;
  Omittable<std::string> documentationURL;
  Omittable<std::string> contactEmail;
  Omittable<std::string> brapiVersion;
};

// One endpoint that a server lists.
struct Service {
  std::string service;            // As the server spells it.
  std::set<std::string> methods;  // Empty if it named none.
  std::set<std::string> versions;
};

// A server, with the name and endpoints that it listed at `fetched_at`. Immutable once opened.
struct Connection {
  std::shared_ptr<Endpoint> endpoint;
  ServerIdentity identity;
  std::map<std::string, Service, std::less<>> services;  // In lower case, with {} for each id.
  DialectChoice choice;
  Caveats caveats;
  std::chrono::system_clock::time_point fetched_at;

  // Signs in, and reads /serverinfo, or else /calls.
  [[nodiscard]] static Result<Connection> open(std::shared_ptr<Endpoint> endpoint,
                                               const Settings& settings, const Work& work);

  [[nodiscard]] const std::string& alias() const { return endpoint->target().alias; }
  [[nodiscard]] const Limits& limits() const { return endpoint->limits(); }
  [[nodiscard]] const Dialect& dialect() const { return *choice.dialect; }

  // Whether the server lists `service`, which is spelt as a key of `services`.
  [[nodiscard]] bool offers(std::string_view service, std::string_view method = "GET") const;
  [[nodiscard]] bool offers_search(std::string_view entity) const;
  // Whether the server lists the entity's search, and its dialect does not prefer GET.
  [[nodiscard]] bool can_search(std::string_view entity) const;
  // Whether the entity's rows can be had, by GET or by a search.
  [[nodiscard]] bool can_list(std::string_view entity) const {
    return offers(entity) || can_search(entity);
  }
};

}  // namespace labport::brapi
