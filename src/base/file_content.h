// What a file held when it was read, as a digest that is the same for every copy of the file.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/file.h"

struct XXH3_state_s;

namespace labport {

// XXH128, in the 32 digits that `xxh128sum` prints. It tells accidents apart, not forgeries.
class ContentHasher {
 public:
  ContentHasher();
  void update(std::string_view bytes);
  [[nodiscard]] std::string finish() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

// Hashing a run takes as long as reading it, so a load notes only where the file is. It is hashed
// when the digest is first wanted, provided that it is still as it was read. Thread-safe.
class FileContent {
 public:
  FileContent(fs::path path, const FileStamp& stamp) : path_(std::move(path)), stamp_(stamp) {}
  explicit FileContent(std::string digest, fs::path path = {})
      : path_(std::move(path)), digest_(std::move(digest)) {}

  // Nothing if the file has changed or gone since it was read. Fails only if cancelled.
  [[nodiscard]] Result<std::optional<std::string>> digest(const Work& work) const;

  // Empty if the file was read by another process.
  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  FileStamp stamp_;
  mutable std::mutex mutex_;  // Guards digest_.
  mutable std::optional<std::string> digest_;
};

}  // namespace labport
