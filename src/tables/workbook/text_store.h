// Bytes that are appended and later read back, under a cap on memory.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/scratch_file.h"

namespace labport::tables {

// The first `memory_bytes` stay in memory. The rest go to a new file at `path`, which is for the
// owner of its directory to delete. Use from one thread at a time.
class SpillBuffer {
 public:
  SpillBuffer(fs::path path, std::size_t memory_bytes)
      : path_(std::move(path)), memory_bytes_(memory_bytes) {}

  [[nodiscard]] Result<void> append(std::string_view bytes);
  // Ends appending, and must come before read().
  [[nodiscard]] Result<void> seal();
  // Bytes that were appended. The view is of this object or of `buffer`.
  [[nodiscard]] Result<std::string_view> read(std::uint64_t offset, std::size_t size,
                                              std::string& buffer) const;
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  [[nodiscard]] Result<void> flush();

  fs::path path_;
  std::size_t memory_bytes_;
  std::string head_;
  std::string unwritten_;
  std::optional<ScratchFile> writer_;
  std::optional<SourceFile> reader_;
  std::uint64_t size_ = 0;
};

// A workbook's table of texts, to which its cells refer by number.
class SharedStrings {
 public:
  explicit SharedStrings(fs::path spill_path) : bytes_(std::move(spill_path), kMemoryBytes) {}

  [[nodiscard]] Result<void> add(std::string_view text);
  [[nodiscard]] Result<void> seal() { return bytes_.seal(); }
  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  // `index` is below size(). The view lasts until the next call.
  [[nodiscard]] Result<std::string_view> at(std::size_t index);

 private:
  static constexpr std::size_t kMemoryBytes = std::size_t{64} << 20U;
  static constexpr std::size_t kMostStrings = std::size_t{1} << 24U;

  SpillBuffer bytes_;
  std::deque<std::uint64_t> ends_;
  std::string buffer_;
};

}  // namespace labport::tables
