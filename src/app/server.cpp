#include "app/server.h"

#include "app/output_directory.h"
#include "base/user_folders.h"

namespace labport::app {
namespace {

// Fails unless each of `ids`, and each configured catalogue, exists and can be reached.
Result<void> check_reachable(catalogue::Catalogues& catalogues, std::vector<std::string> ids) {
  if (auto failure = catalogues.list({}).arranger_failure)
    return std::unexpected(*std::move(failure));
  ids.append_range(catalogues.configured_ids());
  for (const std::string& id : ids) TRY(TRY(catalogues.find(id, {}))->info({}));
  return {};
}

chat::Settings chat_settings_of(const Settings& settings) {
  chat::Settings chat = settings.chat;
  chat.client = settings.outbound;
  return chat;
}

}  // namespace

Server::Server(const Settings& settings)
    : chat_settings_(chat_settings_of(settings)),
      registry_(settings.tools),
      runner_(registry_, settings.profile == ToolProfile::everything
                             ? std::optional(runtime::kResultBudgetBytes)
                             : std::nullopt),
      // The sample data lies in a new folder each time, so its indexes would never be used again.
      cache_(
          cache::default_directory(),
          settings.profile == ToolProfile::everything && !settings.demo ? settings.cache_bytes : 0),
      jobs_(runner_, settings.job_limits) {}

Result<chat::Assistant> Server::assistant() {
  return chat::Assistant::create(chat_settings_, runner_);
}

bool Server::has_dataframes(const std::string& owner) {
  return workspace_ && workspace_->has_dataframes(owner);
}

void Server::forget(const std::string& owner) {
  if (workspace_) workspace_->forget(owner);
  if (connections_) connections_->forget(owner);
}

Result<void> Server::open_workspace(const Settings& settings) {
  if (settings.storage.on_disk) {
    storage_.emplace(fs::absolute(with_home_expanded(settings.storage.directory)),
                     settings.workspace.limits.account_bytes);
    storage_->remove_leftovers();
    // The operator asked for this storage, so one that is damaged or too new stops the start.
    TRY(storage_->remove_expired());
  }
  std::optional<DataRoot> root;
  if (settings.data_directory) root = TRY(open_data_root(settings));
  workspace_.emplace(
      workspace::Config{.limits = settings.workspace.limits,
                        .export_directory = TRY(dataframe_export_directory(settings)),
                        .project = project(),
                        .storage = storage(),
                        .root = std::move(root)});
  workspace_tools_.emplace(
      tools::WorkspaceTools{.workspace = *workspace_, .may_drop = settings.workspace.may_drop});
  return {};
}

Result<void> Server::add_runs(const Settings& settings) {
  runs_.emplace(TRY(open_data_root(settings)), settings.read_options, settings.index_cache_bytes,
                cache_);
  tools::add_mzml_tools(
      mzml_tools_.emplace(tools::MzmlTools{.registry = registry_,
                                           .repository = *runs_,
                                           .output_directory = TRY(output_directory(settings)),
                                           .limits = settings.mzml_limits,
                                           .job_limits = jobs_.limits(),
                                           .transport = settings.http ? "streamable-http" : "stdio",
                                           .workspace = workspace_ ? &*workspace_ : nullptr,
                                           .max_run_rows = settings.workspace.max_run_rows}));
  if (workspace_tools_) {
    mzml_tools_->sql_transaction =
        std::bind_front(tools::sql_transaction, std::ref(*workspace_tools_));
  }
  return {};
}

void Server::add_catalogues(const CatalogueSettings& settings) {
  tools::add_catalogue_tools(registry_,
                             catalogue_tools_.emplace(tools::CatalogueTools{
                                 .catalogues = catalogues_.emplace(settings.sources, cache_),
                                 .limits = settings.limits,
                                 .confirmation = settings.confirmation,
                                 .workspace = workspace_ ? &*workspace_ : nullptr,
                                 .project = project()}));
}

void Server::add_brapi(const Settings& settings) {
  if (!settings.brapi) return;
  for (const std::string& alias : brapi::configured_aliases(*settings.brapi)) {
    if (const auto target = brapi::resolve(*settings.brapi, {.alias = alias})) {
      chat_settings_.operator_urls[alias] = target->base.text;
    }
  }
  registry_.begin_toolsets({"brapi"});
  connections_.emplace(*settings.brapi,
                       settings.http ? brapi::Audience::many_users : brapi::Audience::one_user,
                       storage());
  tools::add_brapi_tools(
      registry_, brapi_tools_.emplace(*connections_, *workspace_, workspace_tools_->source_tables));
}

Result<void> Server::add_everything(const Settings& settings) {
  const bool has_catalogues = !settings.catalogues.sources.empty();
  if (settings.project.directory) {
    project_.emplace(*settings.project.directory, settings.project.user_bytes).remove_leftovers();
  }
  const bool has_saved_work = project_ && (settings.project.is_named || project_->exists());
  if (settings.needs_source && !settings.data_directory && !has_catalogues && !settings.brapi &&
      !has_saved_work) {
    return no_source();
  }
  TRY(open_workspace(settings));
  tools::WorkspaceTools& shared = *workspace_tools_;
  if (settings.data_directory) {
    TRY(add_runs(settings));
    shared.root = &runs_->root();
    shared.runs = &*runs_;
    shared.output_directory = mzml_tools_->output_directory;
  }
  if (has_catalogues) add_catalogues(settings.catalogues);
  // SQL must not reach a catalogue whose tools --tools has left out.
  if (registry_.has_tool("load_catalogue") || registry_.has_tool("execute_query")) {
    shared.source_tables = std::bind_front(tools::catalogue_tables, std::ref(*catalogue_tools_));
  }
  add_brapi(settings);
  shared.with_brapi = settings.brapi.has_value();
  tools::add_workspace_tools(registry_, shared);
  analysis_tools_.sql_transaction = std::bind_front(tools::sql_transaction, std::ref(shared));
  tools::add_analysis_tools(registry_, analysis_tools_);
  registry_.begin_toolsets({"workspace", "analysis"});
  if (runs_) registry_.begin_toolsets({"workspace", "analysis", "mzml"});
  tools::add_job_tools(job_tools_);
  return registry_.check_tool_selection().transform_error([&](Error error) {
    error.message =
        fmt::format("{}: {} Exports need --output-dir and stdio; writing needs a variable.",
                    settings.tools_place, error.message);
    return error;
  });
}

Result<void> Server::add_toolsets(const Settings& settings) {
  switch (settings.profile) {
    case ToolProfile::everything:
      return add_everything(settings);
    case ToolProfile::arranger:
      add_catalogues(settings.catalogues);
      return check_reachable(*catalogues_, settings.catalogues.sources.allowed);
    case ToolProfile::brapi:
      TRY(open_workspace(settings));
      add_brapi(settings);
      tools::add_dataframe_tools(registry_, *workspace_tools_, "brapi_");
      return {};
    case ToolProfile::mzml:
      TRY(add_runs(settings));
      tools::add_job_tools(job_tools_);
      return {};
  }
  std::unreachable();
}

Result<std::unique_ptr<Server>> Server::create(Settings settings) {
  auto server = std::make_unique<Server>(settings);
  TRY(server->runner_.log().add_file(settings.log));
  if (settings.demo) {
    TRY(server->sample_data_.emplace(TRY(SampleData::create())).add_to(settings));
    server->registry_.add_instructions(
        "All data here is synthetic: say so. BrAPI alias demo has barley and rye trials. The "
        "catalogue samples links lines to runs.");
  }
  TRY(server->add_toolsets(settings));
  remove_abandoned_exports(settings);
  return server;
}

Result<std::unique_ptr<Server>> Server::with_every_tool() {
  Settings settings{.data_directory = "/", .output_directory = "/"};
  settings.workspace.may_drop = true;
  settings.catalogues.sources.named["catalogue"] = catalogue::LocalSource();
  settings.brapi.emplace().may_write = true;
  auto server = std::make_unique<Server>(settings);
  TRY(server->add_toolsets(settings));
  return server;
}

}  // namespace labport::app
