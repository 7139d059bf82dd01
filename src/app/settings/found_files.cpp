#include "app/settings/found_files.h"

#include <algorithm>

#include "base/text.h"
#include "net/address.h"
#include "net/url.h"

namespace labport::app {
namespace {

// Whether no found file has this same value.
bool is_foreign(const GivenValues& given, const GivenValue& value) {
  return std::ranges::none_of(given.all(), [&](const GivenValue& other) {
    return other.was_found() && other.name == value.name && other.text == value.text;
  });
}

// Secrets that go to other servers are Arranger's token, and those of an alias or a cluster, whose
// rows have placeholders. The issuer counts too, since a proxy could replace the keys that come
// from it.
bool must_avoid_proxy(const GivenValue& value) {
  const auto matches = [&](const Setting& row) {
    return row.parser.secret && placeholder_in(value.name, row.names).has_value();
  };
  return value.name == "OAUTH_ISSUER_URL" || value.name == "ARRANGER_BEARER_TOKEN" ||
         value.name == "LABPORT_CHAT_API_KEY" ||
         std::ranges::any_of(documented_table(), [&](const Section& section) {
           return std::ranges::any_of(section.rows, matches);
         });
}

bool is_from_found_env_file(const GivenValue& value) {
  return value.was_found() && !value.place.file.ends_with(".toml");
}

bool names_collector(const GivenValue& value) {
  return value.name.starts_with("OTEL_EXPORTER_OTLP_") && value.name.ends_with("ENDPOINT");
}

// Through a proxy, even an address on this machine leads to another.
bool receives_users_data(const GivenValue& value) {
  return (value.name == "LABPORT_CHAT_PROVIDER" || names_collector(value)) &&
         !is_from_found_env_file(value);
}

// Nothing for a URL on this machine, or for one that its own setting refuses.
std::optional<std::string> other_machine_in(const GivenValue& value) {
  const Result<net::Url> url = net::Url::parse(trim(value.text));
  if (!url || net::is_loopback_host(url->host)) return std::nullopt;
  return url->origin;
}

bool is_found_proxy(const GivenValue& value) {
  return value.was_found() && to_lower(value.name).ends_with("_proxy");
}

std::string advice_to_name(const GivenValue& found) {
  return fmt::format("If you trust that file, name it with {} {}.",
                     found.place.file.ends_with(".toml") ? "--config" : "--env-file",
                     found.place.file);
}

std::unexpected<Error> sends_away(const GivenValue& found, std::string_view what,
                                  std::string_view origin) {
  return found.invalid(fmt::format(
      "would send {} to {}. A file that you did not name may choose only this machine. {}", what,
      origin, advice_to_name(found)));
}

}  // namespace

std::unexpected<Error> redirected_by(const GivenValue& destination,
                                     const GivenValue& protected_value) {
  return destination.invalid(
      fmt::format("would redirect {}, which a file that you did not name may not do. {}",
                  protected_value.describe(), advice_to_name(destination)));
}

Result<void> check_destination(const GivenValues& given, const GivenValue* destination,
                               const Section& credentials) {
  if (destination == nullptr || !destination->was_found()) return {};
  for (const Setting& row : credentials.rows) {
    const GivenValue* secret = row.parser.secret ? given.find(row.names) : nullptr;
    if (secret != nullptr && is_foreign(given, *secret))
      return redirected_by(*destination, *secret);
  }
  return {};
}

Result<void> check_chat_destination(const GivenValues& given) {
  const GivenValue* url = given.find("LABPORT_CHAT_URL");
  if (url == nullptr || !url->was_found()) return {};
  for (const std::string_view name : {"LABPORT_CHAT_API_KEY", "LABPORT_CHAT_PROVIDER"}) {
    const GivenValue* value = given.find(name);
    if (value != nullptr && is_foreign(given, *value)) return redirected_by(*url, *value);
  }
  if (const auto origin = other_machine_in(*url))
    return sends_away(*url, "your questions and data", *origin);
  return {};
}

Result<void> check_collectors(const GivenValues& given, std::vector<std::string>& warnings) {
  for (const GivenValue& value : given.all()) {
    if (!value.was_found() || !names_collector(value) || given.find(value.name) != &value) continue;
    const std::optional<std::string> origin = other_machine_in(value);
    if (!origin) continue;
    if (!is_from_found_env_file(value)) return sends_away(value, "telemetry", *origin);
    warnings.push_back(value.remark(fmt::format("sends telemetry to {}.", *origin)));
  }
  return {};
}

std::vector<std::string> drop_unsafe_proxies(GivenValues& given) {
  if (!has_found_proxy(given)) return {};
  const auto secret = std::ranges::find_if(given.all(), [&](const GivenValue& value) {
    return receives_users_data(value) || (must_avoid_proxy(value) && is_foreign(given, value));
  });
  if (secret == given.all().end()) return {};
  std::vector<std::string> warnings;
  for (const GivenValue& proxy : given.all()) {
    if (!is_found_proxy(proxy)) continue;
    warnings.push_back(proxy.remark(fmt::format("has no effect, because it would redirect {}. {}",
                                                secret->describe(), advice_to_name(proxy))));
  }
  given.erase_if(is_found_proxy);
  return warnings;
}

bool has_found_proxy(const GivenValues& given) {
  return std::ranges::any_of(given.all(), [&](const GivenValue& value) {
    return is_found_proxy(value) && given.find(value.name) == &value;
  });
}

}  // namespace labport::app
