// The cache on disk: indexes that one process builds and later ones read.
//
//   const Key key = Key("run", kFormatVersion).add_source(file);
//   if (const auto entry = cache.find(key)) { ...on any failure, go on below... }
//   Result<EntryWriter> writer = cache.begin(key, work);  // Before the source is read.
//   const Index index = TRY(file.if_unchanged(build(file)));
//   if (writer) {
//     writer->add("offsets", index.offsets);
//     std::ignore = std::move(*writer).publish();
//   }
//
// No answer may depend on the cache, so its failures are for `labport index` alone to report. All
// users of a server share it: open the source as the caller before looking for its entry, and store
// nothing that depends on the caller or the data root, such as the name that a file goes by.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/error.h"
#include "base/file.h"
#include "base/work.h"
#include "cache/entry.h"
#include "cache/entry_writer.h"
#include "cache/folder.h"
#include "cache/key.h"

namespace labport::cache {

inline constexpr std::uint64_t kDefaultBytes = std::uint64_t{10} << 30U;

// $XDG_CACHE_HOME/labport, else ~/.cache/labport. Nothing if there is no home.
[[nodiscard]] std::optional<fs::path> default_directory();

// Thread-safe. Copies are cheap, and share one folder. Nothing is created until begin().
class Cache {
 public:
  Cache() = default;  // A cache that is off: it finds nothing, and begin() fails.
  Cache(const std::optional<fs::path>& directory, std::uint64_t max_bytes);

  [[nodiscard]] bool is_on() const { return folder_ != nullptr; }
  [[nodiscard]] std::uint64_t capacity() const { return folder_ ? folder_->capacity() : 0; }

  // Null if there is no entry for these revisions, or it is damaged. It counts as a use.
  [[nodiscard]] std::shared_ptr<const Entry> find(const Key& key) const;

  // Call it before reading the sources: it waits for Key::time_until_settled().
  [[nodiscard]] Result<EntryWriter> begin(const Key& key, const Work& work) const;

 private:
  std::shared_ptr<Folder> folder_;
};

}  // namespace labport::cache
