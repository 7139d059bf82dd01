#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/caller.h"
#include "workspace/limits.h"
#include "workspace/store/dataframe.h"

namespace labport::workspace {

// Which dataframes each owner has, and how much disk each account uses. Names ignore case, as SQL
// does. Thread-safe. It touches no disk before the first call of folder().
class Store {
 public:
  explicit Store(const Limits& limits) : limits_(limits) {}

  // Where the owner's new files go. If that folder has been deleted, another is made.
  [[nodiscard]] Result<std::shared_ptr<OwnerFolder>> folder(const std::string& owner);

  // How many more bytes of dataframes the account may keep.
  [[nodiscard]] std::int64_t room(const std::string& account);

  // The bytes in the temporary files of all the account's loads. See ScratchCharge.
  [[nodiscard]] std::shared_ptr<std::atomic<std::int64_t>> scratch_bytes(
      const std::string& account);

  // Adds them all or, if a name is taken or they do not fit, none.
  [[nodiscard]] Result<void> publish(const Caller& caller,
                                     std::span<const DataframePtr> dataframes);

  // Null if there is none. The one found may be lost.
  [[nodiscard]] DataframePtr find(const std::string& owner, std::string_view name);
  // The same for a dataframe that has `cached_source`.
  [[nodiscard]] DataframePtr find_source_cache(const std::string& owner, std::string_view name);

  // The same for the copy of a dataframe that a project holds.
  [[nodiscard]] DataframePtr find_stored_copy(const std::string& owner, std::string_view name);
  void drop_stored_copy(const std::string& owner, std::string_view name);

  // Oldest first, without cached sources, stored copies and lost ones.
  [[nodiscard]] std::vector<DataframePtr> list(const std::string& owner);

  // `to` may be a name that SQL has to quote.
  [[nodiscard]] Result<void> rename(const std::string& owner, Dataframe dataframe, std::string to);

  // False if there was none.
  bool drop(const std::string& owner, std::string_view name);

  // Drops all that the owner has, and closes the folder.
  void forget(const std::string& owner);

  // Frees what has expired. Nothing expired is found or listed, whether or not this has run.
  void sweep();

 private:
  using ByName = std::map<std::string, DataframePtr>;  // Names are in lower case.

  struct OwnerDataframes {
    std::shared_ptr<OwnerFolder> folder;
    ByName named;
    ByName source_caches;
    ByName stored_copies;
  };

  [[nodiscard]] DataframePtr find_in(ByName OwnerDataframes::* which, const std::string& owner,
                                     std::string_view name);

  bool drop_in(ByName OwnerDataframes::* which, const std::string& owner, std::string_view name);
  // Needs mutex_.
  [[nodiscard]] std::int64_t room_left(const std::string& account) const;

  const Limits limits_;
  std::mutex mutex_;  // Guards all below.
  std::shared_ptr<TempDirectory> root_;
  std::map<std::string, OwnerDataframes> owners_;
  std::map<std::string, std::weak_ptr<std::atomic<std::int64_t>>> scratch_;  // By account.
};

// What a dataframe counts against the disk limits.
[[nodiscard]] std::int64_t disk_charge(const Dataframe& dataframe);

[[nodiscard]] std::unexpected<Error> workspace_full();
[[nodiscard]] std::unexpected<Error> name_taken(std::string_view name);

}  // namespace labport::workspace
