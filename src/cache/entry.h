// Reading an entry: named arrays of plain values, of which only the blocks in use are read.
//
// The file is not mapped, since a mapped file that is cut ends the process, and one that is altered
// changes after its check. A block is copied to its place in a private mapping when it is first
// asked for, and checked there. So a span, once given, stays whole and right whatever befalls the
// file, for as long as the Entry lives.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file.h"
#include "cache/format.h"
#include "cache/key.h"

namespace labport::cache {

template <Plain T>
class Array;

// Thread-safe. It holds a file descriptor.
//
// Any failure to read, a range past an array's end included, marks the entry as damaged and deletes
// its file. That error is not for users: work from the source instead.
class Entry {
 public:
  // Null unless `path` is a whole entry of this user's, with this key.
  [[nodiscard]] static std::shared_ptr<const Entry> open(const fs::path& path, const Key& key);

  Entry(Fd file, fs::path path, const Trailer& trailer);  // For open().
  Entry(Entry&&) = delete;
  Entry& operator=(Entry&&) = delete;
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry();

  [[nodiscard]] bool has(std::string_view name) const { return arrays_.contains(name); }

  // Reads nothing yet. The array must not outlive the entry.
  template <Plain T>
  [[nodiscard]] Result<Array<T>> array(std::string_view name) const {
    const auto found = arrays_.find(name);
    if (found == arrays_.end() || found->second.bytes % sizeof(T) != 0) return reject();
    return Array<T>(*this, found->second.offset, found->second.bytes / sizeof(T));
  }

  // The whole of an array.
  template <Plain T>
  [[nodiscard]] Result<std::span<const T>> read(std::string_view name) const {
    return TRY(array<T>(name)).read_all();
  }
  [[nodiscard]] Result<std::string_view> read_text(std::string_view name) const;

  // Reads every block, and keeps none.
  [[nodiscard]] Result<void> check_all() const;

  [[nodiscard]] std::uint64_t size_bytes() const { return trailer_.body_bytes; }

  // Marks the entry as damaged. Also for a reader who finds that its values make no sense.
  [[nodiscard]] std::unexpected<Error> reject() const;
  [[nodiscard]] bool is_damaged() const { return is_damaged_; }

 private:
  template <Plain T>
  friend class Array;

  [[nodiscard]] Result<void> read_directory();
  [[nodiscard]] Result<std::string_view> read_bytes(std::uint64_t offset, std::size_t size) const;
  [[nodiscard]] Result<void> load_blocks(std::uint64_t first, std::uint64_t end) const;
  [[nodiscard]] Result<std::string_view> read_bytes_into(Scratch& scratch, std::uint64_t offset,
                                                         std::size_t size) const;
  [[nodiscard]] Result<void> copy_blocks(std::uint64_t first, std::span<char> out) const;

  Fd file_;
  fs::path path_;
  Trailer trailer_;
  std::map<std::string_view, DirectoryRow, std::less<>> arrays_;
  std::span<char> body_;      // The private mapping. Untouched pages cost no memory.
  mutable std::mutex mutex_;  // Held while blocks are loaded.
  mutable std::vector<std::atomic<bool>> is_loaded_;
  mutable std::atomic<bool> is_damaged_ = false;
};

// One array of an entry. Cheap to copy. A range that was read before costs no system call or lock.
template <Plain T>
class Array {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] Result<std::span<const T>> read(std::size_t first, std::size_t count) const {
    if (first > size_ || count > size_ - first) return entry_->reject();
    return values_in<T>(TRY(entry_->read_bytes(offset_ + (first * sizeof(T)), count * sizeof(T))));
  }
  [[nodiscard]] Result<std::span<const T>> read_all() const { return read(0, size_); }
  [[nodiscard]] Result<T> at(std::size_t index) const { return TRY(read(index, 1)).front(); }

  // For values that are used once: the entry does not keep them, and they last as `scratch` does.
  [[nodiscard]] Result<std::span<const T>> read_into(Scratch& scratch, std::size_t first,
                                                     std::size_t count) const {
    if (first > size_ || count > size_ - first) return entry_->reject();
    return values_in<T>(
        TRY(entry_->read_bytes_into(scratch, offset_ + (first * sizeof(T)), count * sizeof(T))));
  }

 private:
  friend class Entry;
  Array(const Entry& entry, std::uint64_t offset, std::size_t size)
      : entry_(&entry), offset_(offset), size_(size) {}

  const Entry* entry_;
  std::uint64_t offset_;
  std::size_t size_;
};

}  // namespace labport::cache
