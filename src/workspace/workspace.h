#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/data_root.h"
#include "base/platform.h"
#include "workspace/limits.h"
#include "workspace/sql/worker_pool.h"
#include "workspace/store/store.h"

namespace labport::project {
class Project;
}

namespace labport::workspace {

struct Config {
  Limits limits;
  std::optional<fs::path> export_directory;
  project::Project* project = nullptr;  // Where users save. Each of these two must outlive us.
  project::Project* storage = nullptr;  // If set, every dataframe is kept there until it expires.
  std::optional<DataRoot> root;         // A stored lineage names files relative to it.
  // Must call run_worker() when given kWorkerCommand.
  fs::path program = platform::program_path();
};

// Every owner's dataframes, and the processes that run SQL on them. A call uses it through a
// Transaction. Thread-safe. It makes no directory, thread or process until it is used.
class Workspace {
 public:
  explicit Workspace(Config config);

  [[nodiscard]] const Config& config() const { return config_; }

  [[nodiscard]] bool has_dataframes(const std::string& owner) {
    return !store_.list(owner).empty();
  }

  // Stops the owner's queries and frees the dataframes now, as when a session has ended.
  void forget(const std::string& owner);

 private:
  friend class Transaction;

  [[nodiscard]] Result<std::shared_ptr<OwnerFolder>> folder(const std::string& owner);

  const Config config_;
  Store store_;
  WorkerPool workers_;
  std::once_flag sweeper_started_;
  std::jthread sweeper_;  // Last, so that it ends before the rest goes.
};

}  // namespace labport::workspace
