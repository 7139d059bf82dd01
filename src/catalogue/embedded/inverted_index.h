// An inverted index: for each field its sorted values, and the entries that hold each.
//
// Documents, and the entries of each nested field, are numbered in file order. So a filter is a
// set of numbers at one level, and an aggregation is one pass over one field's postings. Both are
// plain arrays, which the cache on disk keeps as they are.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalogue/back_end.h"

namespace labport::catalogue {

using EntryId = std::uint32_t;

// Encodes a rank (see values.h) as eight bytes that sort in the same order, so all keys are text.
[[nodiscard]] std::string key_of_rank(std::int64_t rank);
[[nodiscard]] std::int64_t rank_of_key(std::string_view key);

// It points into its index.
struct Postings {
  std::span<const char> key_bytes;  // The keys, sorted, one after another.
  // Where each key begins in `key_bytes`, and its entries in `entries`. Last come the ends.
  std::span<const std::uint64_t> key_starts;
  std::span<const std::uint64_t> starts;
  std::span<const EntryId> entries;   // Ascending for each key. A repeated value is there twice.
  std::span<const EntryId> wordless;  // Of a `text` field: those with a value that has no word.

  [[nodiscard]] std::size_t key_count() const { return key_starts.size() - 1; }
  [[nodiscard]] std::string_view key(std::size_t position) const {
    return {key_bytes.data() + key_starts[position], key_bytes.data() + key_starts[position + 1]};
  }
  // The entries of the keys at positions `first` up to `end`.
  [[nodiscard]] std::span<const EntryId> of(std::size_t first, std::size_t end) const {
    return entries.subspan(starts[first], starts[end] - starts[first]);
  }
  // The position of the first key that is not less than `wanted`.
  [[nodiscard]] std::size_t first_not_less(std::string_view wanted) const;
  [[nodiscard]] bool has(std::string_view wanted) const;
};

// The entries of a nested field.
struct NestedEntries {
  std::span<const EntryId> parents;    // For each, the entry of the enclosing level that holds it.
  std::span<const EntryId> documents;  // Empty for an outermost level, whose parents are documents.
};

// An index with its documents, in memory or in the cache. Fields passed to it must be of the schema
// that it was built with. Thread-safe.
class InvertedIndex {
 public:
  InvertedIndex() = default;
  InvertedIndex(const InvertedIndex&) = delete;
  InvertedIndex& operator=(const InvertedIndex&) = delete;
  InvertedIndex(InvertedIndex&&) = delete;
  InvertedIndex& operator=(InvertedIndex&&) = delete;
  virtual ~InvertedIndex() = default;

  [[nodiscard]] virtual std::size_t document_count() const = 0;

  // Normalized.
  [[nodiscard]] virtual Result<json::object> document(EntryId position, const Work& work) const = 0;

  // `field` is no container.
  [[nodiscard]] virtual Result<Postings> postings(const Field& field, const Work& work) const = 0;

  [[nodiscard]] const NestedEntries& entries_of(const Field& level) const {
    return levels_[level.position];
  }
  [[nodiscard]] std::size_t size_of(const Field* level) const {
    return level == nullptr ? document_count() : entries_of(*level).parents.size();
  }
  [[nodiscard]] EntryId document_of(const Field* level, EntryId entry) const {
    if (level == nullptr) return entry;
    const NestedEntries& entries = entries_of(*level);
    return (level->level == nullptr ? entries.parents : entries.documents)[entry];
  }

 protected:
  // By Field::position. Call it before the index is used.
  void set_levels(std::vector<NestedEntries> levels) { levels_ = std::move(levels); }

 private:
  std::vector<NestedEntries> levels_;
};

// Fails with `unsupported_by_back_end` for a field whose mapping only a cluster can honour. Such a
// field is not indexed, though hits can show it.
[[nodiscard]] Result<void> check_searchable(const Field& field);

}  // namespace labport::catalogue
