#include "app/settings/found_files.h"

#include <algorithm>

#include "base/text.h"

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
         value.name == "LABPORT_CHAT_PROVIDER" || value.name == "LABPORT_CHAT_API_KEY" ||
         std::ranges::any_of(documented_table(), [&](const Section& section) {
           return std::ranges::any_of(section.rows, matches);
         });
}

bool is_found_proxy(const GivenValue& value) {
  return value.was_found() && to_lower(value.name).ends_with("_proxy");
}

std::string advice_to_name(const GivenValue& found) {
  return fmt::format("If you trust that file, name it with {} {}.",
                     found.place.file.ends_with(".toml") ? "--config" : "--env-file",
                     found.place.file);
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
  return {};
}

std::vector<std::string> drop_unsafe_proxies(GivenValues& given) {
  if (!has_found_proxy(given)) return {};
  const auto secret = std::ranges::find_if(given.all(), [&](const GivenValue& value) {
    return must_avoid_proxy(value) && is_foreign(given, value);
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
