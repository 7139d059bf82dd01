#include "app/settings/settings.h"

#include <ranges>

#include "app/settings/config_file.h"
#include "app/settings/found_files.h"
#include "app/settings/http_checks.h"
#include "app/settings/named_sources.h"
#include "app/settings/table.h"
#include "app/settings/variables.h"
#include "base/data_root.h"
#include "base/user_folders.h"

namespace labport::app {
namespace {

std::optional<fs::path> named_file(const GivenValues& flags, std::string_view flag) {
  const GivenValue* value = flags.find(flag);
  return value != nullptr ? std::optional<fs::path>(value->text) : std::nullopt;
}

Result<void> apply_features(const GivenValues& given, const std::vector<Feature>& features,
                            Settings& settings) {
  std::vector<Section> table = settings_table(settings);
  std::erase_if(table, [&](const Section& section) {
    return !std::ranges::contains(features, section.feature);
  });
  return apply_values(given, table, settings.warnings);
}

Settings defaults_for(ToolProfile profile, Transport transport) {
  constexpr std::uint16_t kOverturePort = 3100;
  Settings settings{.profile = profile, .transport = transport};
  mcp::streamable_http::Settings& server = settings.http.emplace();
  if (profile == ToolProfile::arranger) server.bind.port = kOverturePort;
  if (transport == Transport::http) settings.request_limits = server.requests;
  if (profile == ToolProfile::everything) {
    settings.workspace.may_drop = true;
    if (const auto data = xdg_folder("XDG_DATA_HOME", ".local/share")) {
      settings.project.directory = *data / "labport";
    }
  }
  return settings;
}

// The transport decides which other settings are read, and some defaults, so it is read first.
Result<Transport> choose_transport(CommandKind command, const GivenValues& given) {
  if (!command.may_serve_http) return Transport::stdio;
  Transport transport =
      command.profile == ToolProfile::arranger ? Transport::http : Transport::stdio;
  http::BindAddress unused_address;
  std::vector<std::string> unused_warnings;
  TRY(apply_values(given, std::array{transport_section(transport, unused_address)},
                   unused_warnings));
  return transport;
}

std::vector<Feature> features_in_use(ToolProfile profile, Transport transport,
                                     const GivenValues& given) {
  const GivenValue* root = given.find("--data --demo data demo");
  const bool demo = root != nullptr && kDemoOption.names(*root);
  std::vector<Feature> features{Feature::always};
  if (profile != ToolProfile::mzml) features.push_back(Feature::outbound);
  if (transport == Transport::http || given.find("LOGS_DIR") != nullptr) {
    features.push_back(Feature::log);
  }
  if (profile == ToolProfile::everything || profile == ToolProfile::arranger) {
    features.push_back(Feature::catalogues);
  }
  if (profile == ToolProfile::everything || profile == ToolProfile::brapi) {
    features.push_back(Feature::workspace);
  }
  if (profile == ToolProfile::everything) features.push_back(Feature::chat);
  if (profile == ToolProfile::brapi || demo || given.find(kBrapiOption) != nullptr) {
    features.push_back(Feature::brapi);
  }
  if (transport == Transport::http) {
    features.append_range(std::array{Feature::transport, Feature::http});
  }
  return features;
}

Result<void> resolve_telemetry(const GivenValues& given, Settings& settings) {
  std::vector<Feature> features{Feature::telemetry};
  // The collector is the only server that `labport mzml` contacts.
  if (settings.profile == ToolProfile::mzml) features.push_back(Feature::outbound);
  TRY(apply_features(given, features, settings));
  TRY(check_collectors(given, settings.warnings));
  return check_telemetry(given, settings.warnings);
}

Result<void> resolve_log_directory(const GivenValues& given, runtime::LogSettings& log) {
  if (!log.directory) return {};
  log.directory = with_home_expanded(*log.directory);
  const Result<void> writable = runtime::LogFile::check(log);
  if (writable) return {};
  return given.find("LOGS_DIR")->invalid("cannot be used. " + writable.error().message);
}

Result<void> check_folder(const std::optional<std::string>& folder, const GivenValue* value) {
  if (!folder || value == nullptr) return {};
  const Result<fs::path> real = existing_directory(*folder);
  if (real) return {};
  return value->invalid("cannot be used. " + real.error().message);
}

Result<void> check_folders(const GivenValues& given, Settings& settings) {
  const GivenValue* data = given.find("--data --root data");
  const GivenValue* demo = given.find(kDemoOption);
  if (data != nullptr && demo != nullptr && data->place.origin == demo->place.origin) {
    settings.warnings.push_back(
        demo->remark(fmt::format("has no effect, because {} is set.", data->describe())));
  }
  TRY(check_folder(settings.data_directory, data));
  // The replaced BrAPI server's variable matters only where dataframes can be exported.
  const bool exports_dataframes =
      settings.transport == Transport::stdio &&
      (settings.profile == ToolProfile::everything || settings.profile == ToolProfile::brapi);
  const bool by_variable = !settings.output_directory && exports_dataframes;
  return check_folder(by_variable ? settings.workspace.export_directory : settings.output_directory,
                      given.find("--output-dir output_dir CANVAS_EXPORT_PATH BRAPI_EXPORT_DIR"));
}

void warn_of_workspace_conflicts(const GivenValues& given, Settings& settings) {
  const workspace::Limits& limits = settings.workspace.limits;
  const GivenValue* share = given.find("LABPORT_WORKSPACE_OWNER_BYTES");
  if (share != nullptr && limits.account_bytes > limits.total_bytes) {
    settings.warnings.push_back(share->remark(fmt::format(
        "has no effect above LABPORT_WORKSPACE_TOTAL_BYTES, which is {}.", limits.total_bytes)));
  }
  const GivenValue* memory = given.find("LABPORT_SQL_MEMORY_BYTES CANVAS_DEFAULT_MEMORY_LIMIT_MB");
  const GivenValue* in_mebibytes = given.find("CANVAS_DEFAULT_MEMORY_LIMIT_MB");
  if (in_mebibytes != nullptr && in_mebibytes != memory) {
    settings.warnings.push_back(in_mebibytes->remark(
        fmt::format("has no effect, because {} sets the same thing.", memory->describe())));
  }
}

}  // namespace

Result<GivenValues> gather_values(ToolProfile profile, GivenValues flags) {
  const std::optional<fs::path> env_file = named_file(flags, "--env-file");
  const std::optional<fs::path> config_file = named_file(flags, "--config");
  const bool looks_for_config =
      profile == ToolProfile::everything && !config_file && !flags.names_a_source();
  // The servers that these two commands replace read ./.env.
  const bool looks_for_env = profile == ToolProfile::arranger || profile == ToolProfile::brapi;

  GivenValues given = std::move(flags);
  std::error_code absent;
  read_environment(given);
  if (env_file) TRY(read_env_file(*env_file, Origin::env_file, given));
  if (config_file) TRY(read_config_file(*config_file, Origin::config_file, given));
  if (looks_for_env && fs::is_regular_file(".env", absent) &&
      !(env_file && fs::equivalent(*env_file, ".env", absent))) {
    TRY(read_env_file(".env", Origin::found_file, given));
  }
  if (looks_for_config && fs::is_regular_file("labport.toml", absent)) {
    TRY(read_config_file("labport.toml", Origin::found_file, given));
  }
  return given;
}

Result<Settings> resolve_settings(CommandKind command, GivenValues given) {
  const Transport transport = TRY(choose_transport(command, given));
  const std::vector<Feature> features = features_in_use(command.profile, transport, given);
  const auto uses = [&](Feature feature) { return std::ranges::contains(features, feature); };

  Settings settings = defaults_for(command.profile, transport);
  for (const SettingsFile& file : given.files()) settings.settings_files.push_back(file.path);
  settings.warnings = ignored_variables(given);
  settings.warnings.append_range(drop_unsafe_proxies(given));
  TRY(apply_features(given, features, settings));
  TRY(check_folders(given, settings));
  warn_of_workspace_conflicts(given, settings);
  if (const GivenValue* tools = given.find(kToolsOption)) settings.tools_place = tools->describe();

  if (uses(Feature::catalogues)) TRY(resolve_catalogues(given, settings));
  if (!uses(Feature::brapi)) settings.brapi.reset();
  if (settings.brapi) TRY(resolve_brapi_aliases(given, settings, *settings.brapi));
  if (uses(Feature::chat)) TRY(check_chat_destination(given));
  if (settings.telemetry.is_on()) TRY(resolve_telemetry(given, settings));
  TRY(resolve_log_directory(given, settings.log));
  if (command.only_checks) settings.log.directory.reset();
  if (!uses(Feature::http)) settings.http.reset();
  if (settings.http) TRY(resolve_http(given, settings, *settings.http));
  return settings;
}

std::unexpected<Error> no_source() {
  return fail(kInvalidSetting,
              "Name a source: --data DIR, --catalogue ID=SOURCE, --arranger URL, --brapi, --config "
              "FILE or --demo.");
}

}  // namespace labport::app
