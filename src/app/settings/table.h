// The table of all settings. To add a setting, give a typed struct a member with its default, add
// one row to table.cpp, and run `make reference surface`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/settings/given_values.h"
#include "app/settings/setting_parser.h"
#include "app/settings/settings.h"

namespace labport::app {

struct Setting {
  // `its_names` has spaces between them: labport's own name first, then other servers' names.
  // `default_text` describes a default that is not a constant.
  Setting(std::string_view its_names, SettingParser its_parser, std::string_view its_description,
          std::string_view default_text = "");

  std::string names;
  SettingParser parser;
  std::string_view description;  // Markdown, for docs/settings.md.
};

// When a section is read. The settings of a feature that is off are not even checked, because a
// host's environment may hold the same names for another program.
enum class Feature : std::uint8_t {
  always,
  transport,
  outbound,
  workspace,
  catalogues,
  brapi,
  chat,
  http,
  log,
  telemetry
};

struct Section {
  std::string_view title;
  Feature feature;
  std::vector<Setting> rows;
};

// The table, bound to `settings`, which must outlive it. Engages `settings.http` and
// `settings.brapi` if they are empty.
[[nodiscard]] std::vector<Section> settings_table(Settings& settings);

struct ClusterCredentials {
  std::string username;
  std::string password;
  std::string api_key;
};

// The one of its sections that is read before the others.
[[nodiscard]] Section transport_section(Transport& transport, http::BindAddress& bind);

// The rows that exist once for each BrAPI alias and each catalogue. The name is spelt as in a
// variable, or is a placeholder such as <ALIAS>.
[[nodiscard]] Section alias_section(std::string_view alias, brapi::AliasSettings& settings);
[[nodiscard]] Section cluster_section(std::string_view id, ClusterCredentials& credentials);

// The table and those two, with their defaults and placeholders, for listing. Call no setter of it.
[[nodiscard]] const std::vector<Section>& documented_table();

// Every variable in documented_table(), some with a placeholder.
[[nodiscard]] const std::vector<std::string>& variable_names();

// What stands in `name` where `pattern` has its <PLACEHOLDER>. Nothing if they do not match.
[[nodiscard]] std::optional<std::string> placeholder_in(std::string_view name,
                                                        std::string_view pattern);

// Parses the value in force for each row into its member. Where two rows set one member, the
// stronger origin wins, and then the earlier row. Adds a warning for each value that loses to
// another name of its setting, unless that is a flag.
[[nodiscard]] Result<void> apply_values(const GivenValues& given, std::span<const Section> sections,
                                        std::vector<std::string>& warnings);

}  // namespace labport::app
