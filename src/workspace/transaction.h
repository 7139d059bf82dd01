#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/caller.h"
#include "base/pending_changes.h"
#include "base/work.h"
#include "workspace/store/handle.h"
#include "workspace/store/scratch_charge.h"
#include "workspace/store/stored_dataframes.h"
#include "workspace/workspace.h"

namespace labport::workspace {

inline constexpr std::string_view kGuessableNameWarning =
    "Others share this workspace: whoever guesses this name can read its rows.";

// The call that a transaction belongs to.
struct CallContext {
  Caller caller;
  Work work;
  // For the lineage of the dataframes that it makes.
  std::string tool;
  std::function<json::object()> arguments;
  bool needs_dataframe = false;
  std::optional<std::size_t> result_budget;
};

// One call's use of the workspace. The call sees its owner's dataframes, and those that it has made
// with a DataframeBuilder. Nobody else sees the new ones before commit(), and without a commit
// they are deleted, so a call's dataframes appear together or not at all.
//
// A name means the first of these that has it: a dataframe of the owner's, a catalogue that this
// server is known to have, a dataframe that the user saved, any other source.
//
// Use from one thread at a time. The workspace must outlive it.
class Transaction final : public PendingChanges {
 public:
  // The catalogues that SQL can read by name. Both functions are optional.
  struct SourceTables {
    // Asked for each name that no dataframe has. Null if no catalogue has it either.
    std::function<Result<DataframePtr>(const std::string& name)> load;
    // Whether one is known to have the name. It may ask a server, but reads no documents.
    std::function<bool(const std::string& name)> has;
    // False while a server that may have more of them does not answer.
    std::function<bool()> knows_all;
  };

  Transaction(Workspace& workspace, CallContext context)
      : workspace_(workspace), context_(std::move(context)) {}

  [[nodiscard]] const Config& config() const { return workspace_.config(); }
  [[nodiscard]] const CallContext& context() const { return context_; }

  // Where the call's exports go: the workspace's directory, unless the call was given its own.
  [[nodiscard]] const std::optional<fs::path>& export_directory() const {
    return export_directory_ ? export_directory_ : config().export_directory;
  }
  void set_export_directory(fs::path directory) { export_directory_ = std::move(directory); }

  void set_source_tables(SourceTables tables) { source_tables_ = std::move(tables); }

  // Fails with `if_missing`, naming those that there are, or with `dataframe_lost`.
  [[nodiscard]] Result<DataframePtr> find(const std::string& name, const Reason& if_missing);

  // Whether a dataframe has this name. It asks no source, and saved ones do not count.
  [[nodiscard]] bool has(std::string_view name);

  // Whether SQL reads `dataframe` where the user may well mean a catalogue of the same name.
  [[nodiscard]] bool hides_source(const Dataframe& dataframe) const;
  // Whether SQL might have read a catalogue instead of `dataframe`, had its server answered.
  [[nodiscard]] bool may_stand_for_source(const Dataframe& dataframe) const;

  // Whether SQL reads `dataframe` where the user may well mean a saved one of the same name.
  [[nodiscard]] bool hides_saved(const Dataframe& dataframe) const;

  // Whether SQL reads `dataframe` where the user may well mean a saved cohort of the same name.
  [[nodiscard]] bool hides_cohort(const Dataframe& dataframe) const;

  // The same as find() for a saved dataframe, whatever else has its name.
  [[nodiscard]] Result<DataframePtr> find_saved(const std::string& name);
  [[nodiscard]] bool has_saved_cohort(const std::string& name) const;

  // What the caller has saved. Nothing if there is no project, or they are anonymous.
  [[nodiscard]] std::optional<StoredDataframes> saved() const;

  // The copy of a source that is kept under `name`, or null if it is not a copy of `source`.
  [[nodiscard]] DataframePtr find_source_cache(std::string_view name,
                                               const std::shared_ptr<const void>& source);

  // Oldest first. Fails with `list_all_disabled_on_shared_http` where strangers share the owner.
  // Saved ones are left out. Those from before a restart have no file until find() gives them.
  [[nodiscard]] Result<std::vector<DataframePtr>> list();

  // These act at once, on dataframes of earlier calls.
  [[nodiscard]] Result<void> rename(const std::string& from, std::string to);
  [[nodiscard]] Result<bool> drop(std::string_view name);
  [[nodiscard]] Result<bool> drop_saved(std::string_view name);

  // Gives the time of the save. From then on the name means the saved dataframe, here too.
  [[nodiscard]] Result<Time> save(const Dataframe& dataframe,
                                  const StoredDataframes::Naming& naming);

  [[nodiscard]] Handle handle_of(const Dataframe& dataframe) const;

  // The owner's folder, for temporary files.
  [[nodiscard]] Result<std::shared_ptr<OwnerFolder>> folder();

  // Waits for the account's turn. Hold one lease at a time: a second can wait for ever.
  [[nodiscard]] Result<WorkerPool::Lease> lease_worker(std::chrono::milliseconds timeout);

  [[nodiscard]] Result<void> commit() override;

 private:
  friend class DataframeBuilder;

  [[nodiscard]] DataframePtr find_dataframe(std::string_view name);
  [[nodiscard]] std::optional<StoredDataframes> storage() const;
  [[nodiscard]] Result<DataframePtr> open_stored(const std::optional<StoredDataframes>& place,
                                                 std::string_view name);
  [[nodiscard]] Result<DataframePtr> find_saved_or_source(const std::string& name);
  // What follows "There is no dataframe `missing`."
  [[nodiscard]] std::string known_names(const std::string& missing);
  [[nodiscard]] const DataRoot* root() const { return config().root ? &*config().root : nullptr; }
  [[nodiscard]] std::int64_t room();
  [[nodiscard]] ScratchCharge scratch_charge();
  [[nodiscard]] Store& store() const { return workspace_.store_; }
  [[nodiscard]] WorkerPool& workers() const { return workspace_.workers_; }

  Workspace& workspace_;
  const CallContext context_;
  SourceTables source_tables_;
  std::optional<fs::path> export_directory_;
  std::shared_ptr<OwnerFolder> folder_;
  std::vector<DataframePtr> made_;
  std::vector<DataframePtr> opened_;  // Stored ones, so that a name keeps its rows for the call.
};

}  // namespace labport::workspace
