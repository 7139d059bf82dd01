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
}

Result<DataRoot> Server::find_data(const Settings& settings) {
  if (settings.data_directory) return DataRoot::at(*settings.data_directory);
  if (!settings.demo) return fail(kInvalidSetting, "Name a source: --data DIR, or --demo.");
  const fs::path directory = sample_data_.emplace(TRY(TempDirectory::create())).path();
  TRY(write_sample_runs(directory));
  return DataRoot::at(directory);
}

Result<std::unique_ptr<Server>> Server::create(const Settings& settings) {
  auto server = std::make_unique<Server>(settings.job_limits);
  std::optional<fs::path> output_directory;
  if (settings.output_directory) {
    output_directory = TRY(existing_directory(*settings.output_directory));
  }
  DataRoot root = TRY(server->find_data(settings));
  if (settings.demo) {
    server->registry_.add_instructions(
        "This server holds synthetic sample data: say so in answers.");
  }
  mzml::Library& library =
      server->library_.emplace(std::move(root), settings.read_options, settings.index_cache_bytes);
  tools::add_mzml_tools(server->mzml_tools_.emplace(
      tools::MzmlTools{.registry = server->registry_,
                       .library = library,
                       .output_directory = output_directory,
                       .limits = settings.mzml_limits,
                       .job_limits = server->jobs_.limits(),
                       .transport = settings.http ? "streamable-http" : "stdio"}));
  if (settings.surface == Surface::everything) {
    server->workspace_.emplace(settings.workspace, TRY(export_directory(settings)), library,
                               server->registry_);
  }
  tools::add_job_tools(server->job_tools_);
  return server;
}

}  // namespace labport::app
