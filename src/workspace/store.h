#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "workspace/dataframe.h"
#include "workspace/limits.h"

namespace labport::workspace {

// Which dataframes each owner has. Names ignore case, as SQL does. Thread-safe. It touches no disk
// before the first call of folder().
class Store {
 public:
  explicit Store(const Limits& limits) : limits_(limits) {}

  [[nodiscard]] Result<std::shared_ptr<Folder>> folder(const std::string& owner);

  // How many more bytes the owner may keep.
  [[nodiscard]] std::int64_t room(const std::string& owner);

  // Measures and dates `dataframe`, and names it if it has no name.
  [[nodiscard]] Result<DataframePtr> publish(const std::string& owner, Dataframe dataframe);

  // Null if there is none.
  [[nodiscard]] DataframePtr find(const std::string& owner, std::string_view name);

  // Oldest first.
  [[nodiscard]] std::vector<DataframePtr> list(const std::string& owner);

  [[nodiscard]] Result<void> rename(const std::string& owner, Dataframe dataframe,
                                    std::string name);

  bool drop(const std::string& owner, std::string_view name);

  // Drops all that the owner has, and closes the folder.
  void forget(const std::string& owner);

  // Frees what has expired. Nothing expired is found or listed, whether or not this has run.
  void sweep();

 private:
  struct Shelf {
    std::shared_ptr<Folder> folder;
    std::map<std::string, DataframePtr> dataframes;  // By name in lower case.
  };

  // Needs mutex_.
  [[nodiscard]] std::int64_t room_left(const std::string& owner) const;

  const Limits limits_;
  std::mutex mutex_;  // Guards all below.
  std::shared_ptr<TempDirectory> root_;
  std::map<std::string, Shelf> shelves_;
};

[[nodiscard]] std::unexpected<Error> workspace_full();
[[nodiscard]] std::unexpected<Error> name_taken(std::string_view name);

}  // namespace labport::workspace
