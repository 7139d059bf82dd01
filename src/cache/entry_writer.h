#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "cache/folder.h"
#include "cache/format.h"
#include "cache/key.h"

namespace labport::cache {

// Writes one entry, array by array. It appears whole, in publish(), or not at all.
//
// A failure, such as a full disk, is kept for publish() to report, and later writes do nothing.
// It keeps only 8 bytes of each block in memory. Use from one thread at a time.
class EntryWriter {
 public:
  EntryWriter(std::shared_ptr<Folder> folder, Key key, Draft draft);  // For Cache::begin().
  EntryWriter(EntryWriter&&) noexcept = default;
  EntryWriter& operator=(EntryWriter&&) = delete;
  EntryWriter(const EntryWriter&) = delete;
  EntryWriter& operator=(const EntryWriter&) = delete;
  ~EntryWriter();

  // Starts an empty array, and so ends the one before.
  void begin_array(std::string_view name);

  // Adds to the array that was begun last. Pass text as a string or a view, never as a literal.
  template <std::ranges::contiguous_range Values>
  void append(const Values& values) {
    append_bytes(bytes_of(std::span<const std::ranges::range_value_t<Values>>(values)));
  }

  template <std::ranges::contiguous_range Values>
  void add(std::string_view name, const Values& values) {
    begin_array(name);
    append(values);
  }

  [[nodiscard]] std::uint64_t size_bytes() const { return trailer_.body_bytes; }

  // The first failure so far, for a writer that would rather stop early.
  [[nodiscard]] const Result<void>& status() const { return status_; }

  // First check that the sources are unchanged. It replaces any entry under the same name.
  [[nodiscard]] Result<void> publish() &&;

 private:
  void append_bytes(std::string_view bytes);
  void align();
  void write_to_body(std::string_view bytes);
  void write_blocks(std::string_view blocks);
  void write_to_file(std::string_view bytes);

  std::shared_ptr<Folder> folder_;
  Key key_;
  Draft draft_;
  Trailer trailer_;
  std::vector<DirectoryRow> directory_;
  std::string names_;
  std::string pending_;  // The end of the body, from the start of a block.
  std::vector<std::uint64_t> checksums_;
  std::uint64_t file_bytes_ = 0;
  Result<void> status_;
};

}  // namespace labport::cache
