// What flags, variables and settings files decide, as the typed structs that the libraries take.
//
// Reading has two steps. gather_values() collects the text from every place, and
// resolve_settings() parses it through the table in table.cpp and checks the settings against each
// other. docs/settings.md gives the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/settings/given_values.h"
#include "app/settings/telemetry_settings.h"
#include "brapi/settings.h"
#include "cache/cache.h"
#include "chat/settings.h"
#include "mcp/dispatcher.h"
#include "mcp/streamable_http/settings.h"
#include "mzml/index/index_cache.h"
#include "mzml/options.h"
#include "runtime/log_file.h"
#include "tools/catalogue/catalogue_tools.h"
#include "tools/mzml/mzml_tools.h"
#include "web/settings.h"
#include "workspace/limits.h"

namespace labport::app {

// Which tools a server offers.
enum class ToolProfile : std::uint8_t {
  everything,
  mzml,      // Exactly those of mzmlpy's server.
  arranger,  // Exactly those of Overture's.
  brapi,     // Exactly those of cyanheads'.
};

BOOST_DEFINE_FIXED_ENUM_CLASS(Transport, std::uint8_t, stdio, http)

struct WorkspaceSettings {
  workspace::Limits limits;
  std::size_t max_run_rows = 10'000'000;
  bool may_drop = false;
  std::optional<std::string> export_directory;  // For dataframes, without --output-dir.
};

struct ProjectSettings {
  std::optional<std::filesystem::path> directory;  // Without one, nothing is saved or read.
  bool is_named = false;                           // By a setting, and not by default.
  std::int64_t user_bytes = 20'480 * workspace::kMebibyte;
};

// The replaced BrAPI server's storage, in which connections and dataframes outlive a restart.
struct StorageSettings {
  bool on_disk = false;
  std::string directory = "./.storage";
};

struct CatalogueSettings {
  catalogue::Sources sources;
  catalogue::SqonLimits limits;
  tools::Confirmation confirmation = tools::Confirmation::arranger;
  std::size_t max_local_bytes = catalogue::LocalSource().max_bytes;
};

struct Settings {
  ToolProfile profile = ToolProfile::everything;
  std::optional<std::string> data_directory;
  bool demo = false;
  bool needs_source = true;  // False for a command that adds tables of its own.
  std::optional<std::string> output_directory;
  std::vector<std::string> tools;  // Toolsets and tools. If empty, all.
  std::string tools_place;         // Where those were given, for the error if one does not exist.

  Transport transport = Transport::stdio;
  std::optional<mcp::streamable_http::Settings> http;  // Nothing on stdio.
  bool is_public = false;  // Other machines may call without signing in.

  web::Settings page;
  mcp::RequestLimits request_limits;
  runtime::JobLimits job_limits;
  mzml::ReadOptions read_options;
  std::size_t index_cache_bytes = mzml::IndexCache::kDefaultBytes;
  std::uint64_t cache_bytes = cache::kDefaultBytes;
  tools::MzmlLimits mzml_limits;
  WorkspaceSettings workspace;
  ProjectSettings project;
  StorageSettings storage;
  CatalogueSettings catalogues;
  std::optional<brapi::Settings> brapi;  // Nothing unless its tools are on.
  chat::Settings chat;
  net::ClientSettings outbound;
  runtime::LogSettings log;
  TelemetrySettings telemetry;

  std::vector<std::filesystem::path> settings_files;  // The real path of each that was read.
  std::vector<std::string> warnings;                  // About settings that have no effect.
};

// What the command that is running makes of its settings.
struct CommandKind {
  ToolProfile profile = ToolProfile::everything;
  bool may_serve_http = false;
  bool only_checks = false;  // LOGS_DIR is then checked, but not used.
};

// Adds to `flags` the environment, the files that --env-file and --config name, and the file that
// the command looks for in the working directory.
[[nodiscard]] Result<GivenValues> gather_values(ToolProfile profile, GivenValues flags);

// Fails with `invalid_setting`, naming the setting and its place. It contacts no server.
[[nodiscard]] Result<Settings> resolve_settings(CommandKind command, GivenValues given);

[[nodiscard]] std::unexpected<Error> no_source();

}  // namespace labport::app
