#pragma once

#include <memory>
#include <optional>
#include <string>

#include "app/sample/sample_data.h"
#include "app/settings/settings.h"
#include "chat/assistant.h"
#include "project/project.h"
#include "runtime/jobs.h"
#include "tools/analysis/analysis_tools.h"
#include "tools/brapi/brapi_tools.h"
#include "tools/catalogue/catalogue_tools.h"
#include "tools/jobs/job_tools.h"
#include "tools/mzml/mzml_tools.h"
#include "tools/workspace/workspace_tools.h"

namespace labport::app {

// The sources and toolsets that the settings ask for, wired to one runner. Every command and
// transport calls tools through that runner. Members refer to those above them.
class Server {
 public:
  explicit Server(const Settings& settings);

  [[nodiscard]] static Result<std::unique_ptr<Server>> create(Settings settings);

  // For describing tools only: its sources are placeholders.
  [[nodiscard]] static Result<std::unique_ptr<Server>> with_every_tool();

  [[nodiscard]] const runtime::Registry& registry() const { return registry_; }
  [[nodiscard]] runtime::ToolRunner& runner() { return runner_; }
  [[nodiscard]] runtime::Jobs& jobs() { return jobs_; }

  // Null if there are none.
  [[nodiscard]] catalogue::Catalogues* catalogues() {
    return catalogues_ ? &*catalogues_ : nullptr;
  }

  [[nodiscard]] project::Project* project() { return project_ ? &*project_ : nullptr; }

  // Null unless the BrAPI tools are on.
  [[nodiscard]] const brapi::Settings* brapi_settings() const {
    return connections_ ? &connections_->settings() : nullptr;
  }

  // Fails with `chat_unset` unless a model is set. It contacts no server.
  [[nodiscard]] Result<chat::Assistant> assistant();

  // The surfaces `everything` and `brapi` have a workspace.
  [[nodiscard]] tools::WorkspaceTools& workspace_tools() { return *workspace_tools_; }

  [[nodiscard]] bool has_dataframes(const std::string& owner);

  // Frees what the owner of an ended session had.
  void forget(const std::string& owner);

 private:
  [[nodiscard]] project::Project* storage() { return storage_ ? &*storage_ : nullptr; }
  [[nodiscard]] Result<void> add_toolsets(const Settings& settings);
  [[nodiscard]] Result<void> add_everything(const Settings& settings);
  [[nodiscard]] Result<void> open_workspace(const Settings& settings);
  [[nodiscard]] Result<void> add_runs(const Settings& settings);
  void add_catalogues(const CatalogueSettings& settings);
  void add_brapi(const Settings& settings);

  chat::Settings chat_settings_;
  runtime::Registry registry_;
  runtime::ToolRunner runner_;
  cache::Cache cache_;  // Off for the drop-in commands.
  std::optional<SampleData> sample_data_;
  std::optional<project::Project> project_;
  std::optional<project::Project> storage_;  // See StorageSettings.
  std::optional<workspace::Workspace> workspace_;
  std::optional<mzml::RunRepository> runs_;
  std::optional<catalogue::Catalogues> catalogues_;
  std::optional<brapi::Connections> connections_;
  std::optional<tools::MzmlTools> mzml_tools_;
  std::optional<tools::CatalogueTools> catalogue_tools_;
  std::optional<tools::BrapiTools> brapi_tools_;
  std::optional<tools::WorkspaceTools> workspace_tools_;
  tools::AnalysisTools analysis_tools_;
  runtime::Jobs jobs_;  // After all that a job may use, so that jobs end first.
  tools::JobTools job_tools_{.registry = registry_, .jobs = jobs_};
};

}  // namespace labport::app
