// One owner's dataframes in a project: those that they saved, or those kept through a restart.
//
// A worker can read only its owner's temporary folder, so a stored dataframe is copied there when
// first used. The copy is checked against the project's checksum, and cannot change under a query.
#pragma once

#include <functional>

#include "base/data_root.h"
#include "project/project.h"
#include "workspace/store/store.h"

namespace labport::workspace {

class StoredDataframes {
 public:
  enum class Lifetime : std::uint8_t { until_dropped, until_expiry };

  // `project` must outlive this.
  StoredDataframes(project::Project& project, std::string owner, Lifetime lifetime)
      : project_(&project), owner_(std::move(owner)), lifetime_(lifetime) {}

  struct Naming {
    std::string name;
    std::string note;
    bool replace = false;
  };

  // Gives the time of the save. Paths in the lineage are kept relative to `root`, which may be
  // null.
  [[nodiscard]] Result<Time> put(const Dataframe& dataframe, const Naming& naming,
                                 const DataRoot* root, const Work& work) const;

  [[nodiscard]] Result<bool> contains(std::string_view name) const;
  [[nodiscard]] Result<bool> remove(std::string_view name) const;

  // The caller's copy, which `store` keeps for later calls. Null if there is no such dataframe.
  [[nodiscard]] Result<DataframePtr> open(std::string_view name, Store& store,
                                          const std::shared_ptr<OwnerFolder>& folder,
                                          const Caller& caller, const Work& work) const;

  // By name, from the `offset`th, until `visit` gives false. These dataframes have no file.
  [[nodiscard]] Result<void> list(const std::function<bool(Result<DataframePtr>)>& visit,
                                  std::int64_t offset = 0) const;

 private:
  [[nodiscard]] project::Kind kind() const {
    return lifetime_ == Lifetime::until_dropped ? project::Kind::dataframe
                                                : project::Kind::temporary_table;
  }
  [[nodiscard]] project::Key key_of(std::string_view name) const {
    return {.owner = owner_, .kind = kind(), .name = std::string(name)};
  }
  [[nodiscard]] Result<Dataframe> dataframe_of(const project::Record& record) const;

  project::Project* project_;
  std::string owner_;
  Lifetime lifetime_;
};

}  // namespace labport::workspace
