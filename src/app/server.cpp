#include "app/server.h"

#include "app/sample_runs.h"
#include "base/reasons.h"

namespace labport::app {
namespace {

// Never over HTTP, where a path on the server's disk is of no use to the caller.
Result<std::optional<fs::path>> export_directory(const Settings& settings) {
  const std::optional<std::string>& given =
      settings.output_directory ? settings.output_directory : settings.workspace.export_directory;
  if (!given || settings.http) return std::nullopt;
  return existing_directory(*given);
}

}  // namespace

void Server::forget(const std::string& owner) {
  if (workspace_) workspace().forget(owner);
  if (connections_) connections_->forget(owner);
}

Result<DataRoot> Server::find_data(const Settings& settings) {
  if (settings.data_directory) return DataRoot::at(*settings.data_directory);
  const fs::path directory = sample_data_.emplace(TRY(TempDirectory::create())).path();
  TRY(write_sample_runs(directory));
  registry_.add_instructions("This server holds synthetic sample data: say so in answers.");
  return DataRoot::at(directory);
}

Result<void> Server::add_runs(const Settings& settings) {
  std::optional<fs::path> output_directory;
  if (settings.output_directory) {
    output_directory = TRY(existing_directory(*settings.output_directory));
  }
  mzml::Library& library =
      library_.emplace(TRY(find_data(settings)), settings.read_options, settings.index_cache_bytes);
  tools::add_mzml_tools(mzml_tools_.emplace(
      tools::MzmlTools{.registry = registry_,
                       .library = library,
                       .output_directory = output_directory,
                       .limits = settings.mzml_limits,
                       .job_limits = jobs_.limits(),
                       .transport = settings.http ? "streamable-http" : "stdio"}));
  return {};
}

Result<void> Server::add_arranger_alone(const CatalogueSettings& settings) {
  const catalogue::Sources& sources = settings.sources;
  if (sources.empty() || (sources.arranger && !settings.arranger_flag && sources.allowed.empty())) {
    return fail(kInvalidSetting,
                "Set ARRANGER_BASE_URL and ARRANGER_CATALOGUES, or pass --catalogue ID=SOURCE.");
  }
  return catalogues_.emplace(settings, registry_).check_reachable(sources.allowed);
}

void Server::add_brapi(const brapi::Settings& settings) {
  tools::add_brapi_tools(registry_,
                         brapi_tools_.emplace(connections_.emplace(settings), workspace()));
}

Result<std::unique_ptr<Server>> Server::create(const Settings& settings) {
  auto server = std::make_unique<Server>(settings.job_limits);
  if (settings.surface == Surface::arranger) {
    TRY(server->add_arranger_alone(settings.catalogues));
    return server;
  }
  if (settings.surface == Surface::brapi && settings.brapi) {
    WorkspaceSetup& setup =
        server->workspace_.emplace(settings.workspace, TRY(export_directory(settings)), nullptr);
    server->add_brapi(*settings.brapi);
    setup.add_brapi_tools(server->registry_);
    return server;
  }
  const bool has_catalogues = !settings.catalogues.sources.empty();
  if (settings.data_directory || settings.demo) {
    TRY(server->add_runs(settings));
  } else if (!has_catalogues && !settings.brapi) {
    return fail(
        kInvalidSetting,
        "Name a source: --data DIR, --catalogue ID=SOURCE, --arranger URL, --brapi or --demo.");
  }
  if (has_catalogues) server->catalogues_.emplace(settings.catalogues, server->registry_);
  if (settings.surface == Surface::everything) {
    server->workspace_
        .emplace(settings.workspace, TRY(export_directory(settings)),
                 server->library_ ? &*server->library_ : nullptr)
        .add_tools(server->registry_);
  }
  if (has_catalogues) server->catalogues_->add_own_tools(server->registry_, server->workspace());
  if (settings.brapi) server->add_brapi(*settings.brapi);
  tools::add_job_tools(server->job_tools_);
  return server;
}

}  // namespace labport::app
