#include "workspace/store/store.h"

#include <algorithm>
#include <ranges>

#include "base/reasons.h"
#include "base/text.h"
#include "workspace/reasons.h"

namespace labport::workspace {
namespace {

// Counted for each dataframe beside its file, so that their number is bounded too.
constexpr std::int64_t kOverheadBytes = 16'384;

bool holds_its_name(const DataframePtr& dataframe) {
  return dataframe && !dataframe->has_expired() && !dataframe->is_lost();
}

std::unexpected<Error> session_ended() { return fail(kCancelled, "The session has ended."); }

}  // namespace

std::int64_t disk_charge(const Dataframe& dataframe) {
  // The files of a closed folder are gone.
  const bool gone = dataframe.has_expired() || dataframe.file->folder()->closed().stop_requested();
  return gone ? 0 : dataframe.size_bytes + kOverheadBytes;
}

std::unexpected<Error> workspace_full() {
  return fail(kWorkspaceFull, "The rows do not fit the disk space that is left for dataframes.");
}

std::unexpected<Error> name_taken(std::string_view name) {
  return fail(kNameTaken, "There is a dataframe {} already.", quote(name));
}

Result<std::shared_ptr<OwnerFolder>> Store::folder(const std::string& owner) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = owners_.find(owner); found != owners_.end()) {
    if (found->second.folder->exists()) return found->second.folder;
    found->second.folder->close();
  }
  if (!root_ || !root_->is_intact()) {
    root_ = std::make_shared<TempDirectory>(TRY(TempDirectory::create()));
  }
  std::shared_ptr<OwnerFolder> folder = TRY(OwnerFolder::create(root_));
  owners_[owner].folder = folder;
  return folder;
}

std::int64_t Store::room_left(const std::string& account) const {
  std::int64_t own = kOverheadBytes;
  std::int64_t all = kOverheadBytes;
  for (const OwnerDataframes& owner : owners_ | std::views::values) {
    for (const ByName* dataframes : {&owner.named, &owner.source_caches, &owner.stored_copies}) {
      for (const DataframePtr& dataframe : *dataframes | std::views::values) {
        const std::int64_t charge = disk_charge(*dataframe);
        all += charge;
        if (dataframe->account == account) own += charge;
      }
    }
  }
  return std::max<std::int64_t>(0,
                                std::min(limits_.account_bytes - own, limits_.total_bytes - all));
}

std::int64_t Store::room(const std::string& account) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t room = room_left(account);
  if (account == kLocalOwner || !root_) return room;
  // On a disk that is smaller than the limits, half of what is free is still left for the others.
  std::error_code unknown;
  const std::uintmax_t half_free = fs::space(root_->path(), unknown).available / 2;
  return std::cmp_less(half_free, room) ? static_cast<std::int64_t>(half_free) : room;
}

std::shared_ptr<std::atomic<std::int64_t>> Store::scratch_bytes(const std::string& account) {
  const std::scoped_lock lock(mutex_);
  auto counter = scratch_[account].lock();
  if (!counter) scratch_[account] = counter = std::make_shared<std::atomic<std::int64_t>>(0);
  return counter;
}

Result<void> Store::publish(const Caller& caller, std::span<const DataframePtr> dataframes) {
  std::vector<DataframePtr> replaced;  // Freed after the lock, since deleting a file takes a while.
  const std::scoped_lock lock(mutex_);
  const auto found = owners_.find(caller.owner);
  if (found == owners_.end()) return session_ended();
  OwnerDataframes& owner = found->second;
  std::int64_t room = room_left(caller.account()) + kOverheadBytes;
  for (const DataframePtr& dataframe : dataframes) {
    if (dataframe->file->folder() != owner.folder) return session_ended();
    room -= disk_charge(*dataframe);
    if (room < 0) return workspace_full();
    const auto taken = owner.named.find(to_lower(dataframe->name));
    const bool is_copy = dataframe->cached_source || dataframe->stored;
    if (!is_copy && taken != owner.named.end() && holds_its_name(taken->second)) {
      return name_taken(dataframe->name);
    }
  }
  for (const DataframePtr& dataframe : dataframes) {
    ByName& copies = dataframe->stored ? owner.stored_copies : owner.source_caches;
    ByName& place = dataframe->cached_source || dataframe->stored ? copies : owner.named;
    replaced.push_back(std::exchange(place[to_lower(dataframe->name)], dataframe));
  }
  return {};
}

DataframePtr Store::find_in(ByName OwnerDataframes::* which, const std::string& owner,
                            std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto entry = owners_.find(owner);
  if (entry == owners_.end()) return nullptr;
  const ByName& dataframes = entry->second.*which;
  const auto found = dataframes.find(to_lower(name));
  return found == dataframes.end() || found->second->has_expired() ? nullptr : found->second;
}

DataframePtr Store::find(const std::string& owner, std::string_view name) {
  return find_in(&OwnerDataframes::named, owner, name);
}

DataframePtr Store::find_source_cache(const std::string& owner, std::string_view name) {
  return find_in(&OwnerDataframes::source_caches, owner, name);
}

DataframePtr Store::find_stored_copy(const std::string& owner, std::string_view name) {
  return find_in(&OwnerDataframes::stored_copies, owner, name);
}

std::vector<DataframePtr> Store::list(const std::string& owner) {
  std::vector<DataframePtr> all;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = owners_.find(owner); entry != owners_.end()) {
      all.append_range(entry->second.named | std::views::values);
    }
  }
  std::erase_if(all, std::not_fn(holds_its_name));
  std::ranges::sort(all, {}, &Dataframe::created_at);
  return all;
}

Result<void> Store::rename(const std::string& owner, Dataframe dataframe, std::string to) {
  const std::scoped_lock lock(mutex_);
  const auto entry = owners_.find(owner);
  if (entry == owners_.end()) return session_ended();
  ByName& named = entry->second.named;
  DataframePtr& place = named[to_lower(to)];
  if (holds_its_name(place)) return name_taken(to);
  const std::string old_key = to_lower(std::exchange(dataframe.name, std::move(to)));
  dataframe.lineage = dataframe.lineage->renamed(dataframe.name);
  place = std::make_shared<const Dataframe>(std::move(dataframe));
  named.erase(old_key);
  return {};
}

bool Store::drop(const std::string& owner, std::string_view name) {
  return drop_in(&OwnerDataframes::named, owner, name);
}

void Store::drop_stored_copy(const std::string& owner, std::string_view name) {
  drop_in(&OwnerDataframes::stored_copies, owner, name);
}

// These three free dataframes after the lock, since deleting a large file takes a while.

bool Store::drop_in(ByName OwnerDataframes::* which, const std::string& owner,
                    std::string_view name) {
  ByName::node_type dropped;
  const std::scoped_lock lock(mutex_);
  if (const auto entry = owners_.find(owner); entry != owners_.end()) {
    dropped = (entry->second.*which).extract(to_lower(name));
  }
  return dropped && !dropped.mapped()->has_expired();
}

void Store::forget(const std::string& owner) {
  decltype(owners_)::node_type entry;
  {
    const std::scoped_lock lock(mutex_);
    entry = owners_.extract(owner);
  }
  if (entry) entry.mapped().folder->close();
}

void Store::sweep() {
  std::vector<DataframePtr> freed;
  const std::scoped_lock lock(mutex_);
  for (OwnerDataframes& owner : owners_ | std::views::values) {
    for (ByName* dataframes : {&owner.named, &owner.source_caches, &owner.stored_copies}) {
      for (DataframePtr& dataframe : *dataframes | std::views::values) {
        if (dataframe->has_expired()) freed.push_back(std::move(dataframe));
      }
      std::erase_if(*dataframes, [](const auto& entry) { return !entry.second; });
    }
  }
  // Dataframes, workers and calls all hold the folder, and get it only under this lock.
  std::erase_if(owners_, [](const auto& entry) {
    return entry.second.folder.use_count() == 1 && entry.second.named.empty();
  });
  std::erase_if(scratch_, [](const auto& entry) { return entry.second.expired(); });
}

}  // namespace labport::workspace
