#include "cache/cache.h"

#include "base/reasons.h"
#include "base/user_folders.h"

namespace labport::cache {

std::optional<fs::path> default_directory() {
  return xdg_folder("XDG_CACHE_HOME", ".cache").transform([](const fs::path& caches) {
    return caches / "labport";
  });
}

Cache::Cache(const std::optional<fs::path>& directory, std::uint64_t max_bytes) {
  if (directory && max_bytes > 0) folder_ = std::make_shared<Folder>(*directory, max_bytes);
}

std::shared_ptr<const Entry> Cache::find(const Key& key) const {
  return folder_ ? Entry::open(folder_->path() / key.file_name(), key) : nullptr;
}

Result<EntryWriter> Cache::begin(const Key& key, const Work& work) const {
  if (!folder_) return fail(kInvalidSetting, "The cache is off.");
  EntryWriter writer(folder_, key, TRY(folder_->create_draft()));
  if (const auto wait = key.time_until_settled(); wait.count() > 0) TRY(work.pause(wait));
  return writer;
}

}  // namespace labport::cache
