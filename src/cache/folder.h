// The cache's folder: its files, and keeping them within the limit.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/locked_file.h"

namespace labport::cache {

struct StoredFile {
  std::string name;
  std::uint64_t bytes = 0;
  std::int64_t used_ns = 0;
};

// A file that is being written. It is locked, which shows that its writer is alive.
using Draft = LockedFile;

// What the cache may hold: its limit, or less if it would reach into the last tenth of the disk.
[[nodiscard]] std::uint64_t allowed_bytes(std::uint64_t max_bytes, std::uint64_t held_bytes,
                                          const fs::space_info& disk);

// Thread-safe, and any number of processes may share the folder. It may vanish at any time. Only
// files with the names that this library gives are ever counted or deleted.
class Folder {
 public:
  Folder(fs::path path, std::uint64_t max_bytes) : path_(std::move(path)), max_bytes_(max_bytes) {}

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] std::uint64_t max_bytes() const { return max_bytes_; }

  // allowed_bytes() as things stand, or the limit if there is no folder yet.
  [[nodiscard]] std::uint64_t capacity() const;

  // Makes the folder, if need be.
  [[nodiscard]] Result<Draft> create_draft() const;
  [[nodiscard]] Result<void> check_writable() const;

  // Before a draft that has `written` bytes grows by `more`. Entries go only if the disk is short.
  [[nodiscard]] Result<void> make_room_to_write(std::uint64_t written, std::uint64_t more);

  // Gives a draft its name, and deletes the least recently used entries that then do not fit.
  [[nodiscard]] Result<void> publish(const Draft& draft, std::uint64_t bytes,
                                     const std::string& name);

  // The entries, least recently used first. It deletes the drafts of dead writers on its way.
  [[nodiscard]] std::vector<StoredFile> list() const;

  [[nodiscard]] Result<void> clear() const;

 private:
  // Needs mutex_. Of the `needed` bytes, `written` are on the disk already.
  [[nodiscard]] Result<void> evict_for(std::uint64_t needed, std::uint64_t written,
                                       const std::string& replaced);

  const fs::path path_;
  const std::uint64_t max_bytes_;
  std::mutex mutex_;  // Guards the two below.
  // What may be added, and until when, before the folder is listed again.
  std::uint64_t unlisted_allowance_ = 0;
  std::chrono::steady_clock::time_point allowance_ends_;
};

}  // namespace labport::cache
