#include "workspace/store.h"

#include <algorithm>

#include "base/crypto.h"
#include "base/reasons.h"
#include "base/text.h"
#include "workspace/reasons.h"

namespace labport::workspace {
namespace {

// Counted for each dataframe beside its file, so that their number is bounded too.
constexpr std::int64_t kOverheadBytes = 16'384;

bool expired(const Dataframe& dataframe) { return dataframe.expires_at <= Time::clock::now(); }

}  // namespace

std::unexpected<Error> workspace_full() {
  return fail(kWorkspaceFull, "The rows do not fit the disk space that is left for dataframes.");
}

std::unexpected<Error> name_taken(std::string_view name) {
  return fail(kNameTaken, "There is a dataframe {} already.", quote(name));
}

Result<std::shared_ptr<Folder>> Store::folder(const std::string& owner) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = shelves_.find(owner); found != shelves_.end()) return found->second.folder;
  if (!root_) root_ = std::make_shared<TempDirectory>(TRY(TempDirectory::create()));
  std::shared_ptr<Folder> folder = TRY(Folder::create(root_));
  shelves_[owner].folder = folder;
  return folder;
}

std::int64_t Store::room_left(const std::string& owner) const {
  std::int64_t own = kOverheadBytes;
  std::int64_t all = kOverheadBytes;
  for (const auto& [name, shelf] : shelves_) {
    for (const auto& [key, dataframe] : shelf.dataframes) {
      const std::int64_t charge = expired(*dataframe) ? 0 : dataframe->size_bytes + kOverheadBytes;
      all += charge;
      if (name == owner) own += charge;
    }
  }
  return std::max<std::int64_t>(0, std::min(limits_.owner_bytes - own, limits_.total_bytes - all));
}

std::int64_t Store::room(const std::string& owner) {
  const std::scoped_lock lock(mutex_);
  return room_left(owner);
}

Result<DataframePtr> Store::publish(const std::string& owner, Dataframe dataframe) {
  dataframe.size_bytes = static_cast<std::int64_t>(TRY(FileStamp::of(dataframe.file->path())).size);
  dataframe.created_at = Time::clock::now();
  dataframe.expires_at = dataframe.created_at + limits_.lifetime;
  if (dataframe.name.empty()) dataframe.name = "df_" + random_id();

  const std::scoped_lock lock(mutex_);
  const auto shelf = shelves_.find(owner);
  if (shelf == shelves_.end() || shelf->second.folder != dataframe.file->folder()) {
    return fail(kCancelled, "The session has ended.");
  }
  if (dataframe.size_bytes > room_left(owner)) return workspace_full();
  DataframePtr& place = shelf->second.dataframes[to_lower(dataframe.name)];
  if (place && !expired(*place)) {
    return name_taken(dataframe.name);
  }
  place = std::make_shared<const Dataframe>(std::move(dataframe));
  return place;
}

DataframePtr Store::find(const std::string& owner, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto shelf = shelves_.find(owner);
  if (shelf == shelves_.end()) return nullptr;
  const auto found = shelf->second.dataframes.find(to_lower(name));
  return found == shelf->second.dataframes.end() || expired(*found->second) ? nullptr
                                                                            : found->second;
}

std::vector<DataframePtr> Store::list(const std::string& owner) {
  std::vector<DataframePtr> all;
  const std::scoped_lock lock(mutex_);
  if (const auto shelf = shelves_.find(owner); shelf != shelves_.end()) {
    for (const auto& [key, dataframe] : shelf->second.dataframes) {
      if (!expired(*dataframe)) all.push_back(dataframe);
    }
  }
  std::ranges::sort(all, {}, &Dataframe::created_at);
  return all;
}

Result<void> Store::rename(const std::string& owner, Dataframe dataframe, std::string name) {
  const std::scoped_lock lock(mutex_);
  const auto shelf = shelves_.find(owner);
  if (shelf == shelves_.end()) return fail(kCancelled, "The session has ended.");
  auto& dataframes = shelf->second.dataframes;
  DataframePtr& place = dataframes[to_lower(name)];
  if (place && !expired(*place)) return name_taken(name);
  const std::string old_key = to_lower(std::exchange(dataframe.name, std::move(name)));
  place = std::make_shared<const Dataframe>(std::move(dataframe));
  dataframes.erase(old_key);
  return {};
}

// These three let go after the lock, since deleting a large file takes a while.

bool Store::drop(const std::string& owner, std::string_view name) {
  decltype(Shelf::dataframes)::node_type dropped;
  const std::scoped_lock lock(mutex_);
  if (const auto shelf = shelves_.find(owner); shelf != shelves_.end()) {
    dropped = shelf->second.dataframes.extract(to_lower(name));
  }
  return dropped && !expired(*dropped.mapped());
}

void Store::forget(const std::string& owner) {
  decltype(shelves_)::node_type shelf;
  {
    const std::scoped_lock lock(mutex_);
    shelf = shelves_.extract(owner);
  }
  if (shelf) shelf.mapped().folder->close();
}

void Store::sweep() {
  std::vector<DataframePtr> freed;
  const std::scoped_lock lock(mutex_);
  for (auto& [owner, shelf] : shelves_) {
    for (auto& [key, dataframe] : shelf.dataframes) {
      if (expired(*dataframe)) freed.push_back(std::move(dataframe));
    }
    std::erase_if(shelf.dataframes, [](const auto& entry) { return !entry.second; });
  }
  // Dataframes, workers and calls all hold the folder, and get it only under this lock.
  std::erase_if(shelves_, [](const auto& entry) { return entry.second.folder.use_count() == 1; });
}

}  // namespace labport::workspace
