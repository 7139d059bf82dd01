#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/catalogue_setup.h"
#include "app/workspace_setup.h"
#include "base/variables.h"
#include "brapi/settings.h"
#include "mcp/dispatcher.h"
#include "mcp/http/settings.h"
#include "mzml/index/index_cache.h"
#include "mzml/options.h"
#include "tools/mzml/mzml_tools.h"

namespace labport::app {

// Which tools a server offers.
enum class Surface : std::uint8_t {
  everything,
  mzml,      // Exactly those of mzmlpy's server.
  arranger,  // Exactly those of Overture's.
  brapi,     // Exactly those of cyanheads'.
};

// All that flags and variables decide. docs/settings.md lists them.
struct Settings {
  Surface surface = Surface::everything;
  std::optional<std::string> data_directory;
  bool demo = false;
  std::optional<std::string> output_directory;

  bool may_serve_http = false;
  std::optional<std::string> http_address;
  std::optional<mcp::http::Settings> http;  // Nothing on stdio.
  std::vector<std::string> warnings;        // For a server to show as it starts.

  mcp::RequestLimits request_limits;
  mcp::JobLimits job_limits;
  mzml::ReadOptions read_options;
  std::size_t index_cache_bytes = mzml::IndexCache::kDefaultBytes;
  tools::MzmlLimits mzml_limits;
  WorkspaceSettings workspace;
  CatalogueSettings catalogues;
  std::vector<std::string> brapi_flags;  // Each ALIAS=URL, or empty.
  std::optional<brapi::Settings> brapi;  // Nothing unless its tools are on.
  Variables variables;                   // For credentials, whose names depend on other settings.

  [[nodiscard]] Result<void> read_variables(Variables given);
};

}  // namespace labport::app
