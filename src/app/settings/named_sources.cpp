#include "app/settings/named_sources.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "app/settings/catalogue_options.h"
#include "app/settings/found_files.h"
#include "app/settings/special_parsers.h"
#include "app/settings/table.h"
#include "base/base64.h"
#include "base/data_root.h"
#include "base/text.h"
#include "base/variable_name.h"
#include "brapi/connection/aliases.h"
#include "brapi/connection/dialect.h"

namespace labport::app {
namespace {

// The error does not repeat a bad id, which may be part of a URL with a password in it.
Result<void> check_id(const GivenValue& entry, std::string_view punctuation) {
  const auto allowed = [&](unsigned char c) {
    return std::isalnum(c) != 0 || punctuation.contains(static_cast<char>(c));
  };
  if (std::ranges::all_of(entry.id, allowed)) return {};
  return GivenValue{.name = entry.name, .place = entry.place}.invalid(
      fmt::format("takes ID=VALUE, where ID is letters, digits and any of \"{}\".", punctuation));
}

Result<void> apply_section(const GivenValues& given, const Section& section) {
  std::vector<std::string> warnings;  // It stays empty: these rows have one name each.
  return apply_values(given, std::span(&section, 1), warnings);
}

Result<std::optional<fs::path>> config_folder_of(const GivenValues& given, const std::string& id) {
  std::optional<fs::path> folder;
  for (const GivenValue* entry : given.entries(kCatalogueConfigOption)) {
    if (entry->id != id) continue;
    if (folder) return entry->invalid("is named twice.");
    const Result<fs::path> real = existing_directory(entry->text);
    if (!real) return entry->invalid("cannot be used. " + real.error().message);
    folder = *real;
  }
  return folder;
}

Result<void> add_catalogue(const GivenValues& given, const GivenValue& entry,
                           CatalogueSettings& catalogues) {
  auto& named = catalogues.sources.named;
  TRY(check_id(entry, "_-."));
  if (named.contains(entry.id)) return entry.invalid("is named twice.");
  const std::optional<fs::path> config_folder = TRY(config_folder_of(given, entry.id));
  if (entry.text.contains("://")) {
    if (entry.options.size() > 1) return entry.invalid("is a cluster, which takes no options.");
    named[entry.id] = catalogue::ClusterSource{.address = TRY(cluster_address(given, entry)),
                                               .config_folder = config_folder};
    return {};
  }
  catalogue::LocalSource local{
      .path = entry.text, .config_folder = config_folder, .max_bytes = catalogues.max_local_bytes};
  TRY(apply_catalogue_options(entry, local));
  if (const auto files = catalogue::LocalFiles::find(local); !files) {
    return entry.invalid("cannot be used. " + files.error().message);
  }
  named[entry.id] = local;
  return {};
}

Result<void> check_arranger_destination(const GivenValues& given) {
  std::string unused;
  return check_destination(given, given.find("--arranger arranger ARRANGER_BASE_URL"),
                           {.feature = Feature::catalogues,
                            .rows = {{"ARRANGER_BEARER_TOKEN", parsers::secret(unused), ""}}});
}

// Names the credentials and the allowed ids that are for no catalogue.
void warn_of_absent_catalogues(const GivenValues& given, Settings& settings) {
  const catalogue::Sources& sources = settings.catalogues.sources;
  if (sources.empty()) return;
  ClusterCredentials unused;
  for (const Setting& row : cluster_section("<ID>", unused).rows) {
    for (const GivenValue& value : given.all()) {
      const auto id = placeholder_in(value.name, row.names);
      if (!id || std::ranges::contains(sources.named | std::views::keys, *id, variable_spelling))
        continue;
      settings.warnings.push_back(value.remark("has no effect: no --catalogue has that id."));
    }
  }
  if (sources.arranger) return;
  for (const std::string& id : sources.allowed) {
    if (sources.named.contains(id)) continue;
    settings.warnings.push_back(
        given.find("ARRANGER_CATALOGUES")
            ->remark(fmt::format("names {}, which no --catalogue does.", quote(id))));
  }
}

// The replaced server takes an unknown dialect for `spec`, so that is only a warning.
void warn_of_unknown_dialect(const GivenValue* dialect, std::vector<std::string>& warnings) {
  if (dialect == nullptr) return;
  const std::string id = to_lower(trim(dialect->text));
  if (id == "auto" || brapi::choose_dialect(id, {}).dialect->id == id) return;
  warnings.push_back(dialect->remark("has no effect: it names no dialect, so spec is used."));
}

// The aliases that have any variable, as variables spell them.
std::set<std::string> aliases_with_variables(const GivenValues& given) {
  brapi::AliasSettings unused;
  std::set<std::string> aliases;
  for (const Setting& row : alias_section("<ALIAS>", unused).rows) {
    for (const GivenValue& value : given.all()) {
      if (auto alias = placeholder_in(value.name, row.names)) aliases.insert(*std::move(alias));
    }
  }
  return aliases;
}

// The value that gives an alias its own URL: its --brapi flag or key, or its variable if that is
// from a stronger origin. Null if it has neither.
const GivenValue* url_value_of(const GivenValues& given, const std::string& alias) {
  const GivenValue* variable = given.find(brapi::variable_of(alias, "BASE_URL"));
  for (const GivenValue* entry : given.entries(kBrapiOption)) {
    if (entry->id != alias) continue;
    return variable != nullptr && variable->place.origin < entry->place.origin ? variable : entry;
  }
  return variable;
}

// Checks every setting that decides where an alias's secrets go. Several aliases, such as my-lab
// and MY_LAB, share one spelling in variables and so share those secrets.
Result<void> check_alias_destinations(const GivenValues& given, const std::string& spelling,
                                      const Section& credentials) {
  std::vector<const GivenValue*> destinations{
      given.find(brapi::variable_of(spelling, "OAUTH_TOKEN_URL"))};
  for (const GivenValue* entry : given.entries(kBrapiOption)) {
    if (variable_spelling(entry->id) == spelling) {
      destinations.push_back(url_value_of(given, entry->id));
    }
  }
  const GivenValue* variable = given.find(brapi::variable_of(spelling, "BASE_URL"));
  const bool has_entry = destinations.size() > 1;
  if (!has_entry) destinations.push_back(variable);
  if (!has_entry && variable == nullptr) {
    // With no URL of its own, an alias is a built-in server, or else follows the default alias.
    destinations.push_back(url_value_of(given, "default"));
    if (brapi::is_built_in(spelling)) {
      destinations.push_back(given.find("BRAPI_BUILTIN_ALIASES_DISABLED"));
    }
  }
  for (const GivenValue* destination : destinations) {
    TRY(check_destination(given, destination, credentials));
  }
  return {};
}

}  // namespace

Result<catalogue::ClusterAddress> cluster_address(const GivenValues& given, const GivenValue& url) {
  Result<catalogue::ClusterAddress> address = catalogue::ClusterAddress::parse(url.text);
  if (!address) return url.invalid("cannot be used. " + address.error().message);
  ClusterCredentials credentials;
  const Section section = cluster_section(variable_spelling(url.id), credentials);
  TRY(apply_section(given, section));
  TRY(check_destination(given, &url, section));
  const auto& [username, password, api_key] = credentials;
  if (username.empty() != password.empty() || (!username.empty() && !api_key.empty())) {
    std::vector<std::string> set;
    for (const Setting& row : section.rows) {
      if (const GivenValue* value = given.find(row.names)) set.push_back(value->describe());
    }
    return fail(kInvalidSetting, "Set both {} and {}, or only {}. These are set: {}.",
                section.rows.at(0).names, section.rows.at(1).names, section.rows.at(2).names,
                join(set, ", "));
  }
  if (!username.empty()) address->authorization = "Basic " + to_base64(username + ':' + password);
  if (!api_key.empty()) address->authorization = "ApiKey " + api_key;
  return address;
}

Result<void> resolve_catalogues(const GivenValues& given, Settings& settings) {
  catalogue::Sources& sources = settings.catalogues.sources;
  sources.client = settings.outbound;
  for (const GivenValue* entry : given.entries(kCatalogueOption)) {
    TRY(add_catalogue(given, *entry, settings.catalogues));
  }
  for (const GivenValue* entry : given.entries(kCatalogueConfigOption)) {
    TRY(check_id(*entry, "_-."));
    if (!sources.named.contains(entry->id)) return entry->invalid("is for no --catalogue.");
  }
  TRY(check_arranger_destination(given));
  const GivenValue* allowed = given.find("ARRANGER_CATALOGUES");
  if (allowed != nullptr && sources.allowed.empty()) return allowed->invalid("names no catalogue.");
  warn_of_absent_catalogues(given, settings);
  const bool needs_list = sources.arranger && given.find(kArrangerOption) == nullptr;
  if (settings.profile == ToolProfile::arranger &&
      (sources.empty() || (needs_list && allowed == nullptr))) {
    return fail(kInvalidSetting,
                "Set ARRANGER_BASE_URL and ARRANGER_CATALOGUES, or pass --catalogue ID=SOURCE.");
  }
  return {};
}

Result<void> resolve_brapi_aliases(const GivenValues& given, Settings& settings,
                                   brapi::Settings& brapi) {
  brapi.client = settings.outbound;
  brapi.proxy_is_from_found_file = has_found_proxy(given);
  if (settings.http) brapi.sessions_isolated = settings.http->sessions.isolated;
  for (const GivenValue* entry : given.entries(kBrapiOption)) {
    TRY(check_id(*entry, "_-"));
    const GivenValue& value = *url_value_of(given, entry->id);
    std::optional<net::Url> url;
    if (const Result<void> set = parsers::brapi_base_url(url).set(value.text); !set) {
      return value.invalid(set.error().message);
    }
    if (!brapi.operator_urls.emplace(entry->id, url.value_or(net::Url())).second) {
      return entry->invalid("is named twice.");
    }
    if (value.was_found()) brapi.urls_from_found_file.insert(variable_spelling(entry->id));
  }
  for (const std::string& spelling : aliases_with_variables(given)) {
    const Section section = alias_section(spelling, brapi.aliases[spelling]);
    TRY(apply_section(given, section));
    TRY(check_alias_destinations(given, spelling, section));
    warn_of_unknown_dialect(given.find(brapi::variable_of(spelling, "DIALECT")), settings.warnings);
    const GivenValue* variable = given.find(brapi::variable_of(spelling, "BASE_URL"));
    if (variable != nullptr && variable->was_found()) brapi.urls_from_found_file.insert(spelling);
  }
  return {};
}

}  // namespace labport::app
