// An inverted index in memory: for each field its sorted values, and the entries that hold each.
//
// Documents, and the entries of each nested field, are numbered in file order. So a filter is a
// set of numbers at one level, and an aggregation is one pass over one field's postings.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/caveats.h"
#include "catalogue/embedded/document_file.h"
#include "catalogue/schema.h"

namespace labport::catalogue {

using EntryId = std::uint32_t;

// Encodes a rank (see values.h) as eight bytes that sort in the same order, so all keys are text.
[[nodiscard]] std::string key_of_rank(std::int64_t rank);
[[nodiscard]] std::int64_t rank_of_key(std::string_view key);

struct Postings {
  std::vector<std::string> keys;  // Sorted.
  // Where each key's entries begin in `entries`, and last the end.
  std::vector<std::size_t> starts;
  std::vector<EntryId> entries;   // Ascending for each key. A repeated value is there twice.
  std::vector<EntryId> wordless;  // Entries of a `text` field that have a value with no word in it.

  // The entries of the keys at positions `first` up to `end`.
  [[nodiscard]] std::span<const EntryId> of(std::size_t first, std::size_t end) const {
    return std::span(entries).subspan(starts[first], starts[end] - starts[first]);
  }
  // The position of the first key that is not less than `key`.
  [[nodiscard]] std::size_t first_not_less(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const;
};

// The entries of a nested field.
struct NestedEntries {
  std::vector<EntryId> parents;  // For each entry, the entry of the enclosing level that holds it.
  std::vector<EntryId> documents;
};

struct InvertedIndex {
  std::size_t document_count = 0;
  // These three are indexed by Field::position.
  std::vector<Postings> postings;
  std::vector<NestedEntries> levels;
  std::vector<bool> holds_lists;
  Caveats caveats;  // Where the documents do not fit the mapping.

  [[nodiscard]] std::size_t size_of(const Field* level) const {
    return level == nullptr ? document_count : levels[level->position].parents.size();
  }
  [[nodiscard]] EntryId document_of(const Field* level, EntryId entry) const {
    return level == nullptr ? entry : levels[level->position].documents[entry];
  }
};

// Fails with `bad_catalogue` at the first value that does not suit its field.
[[nodiscard]] Result<InvertedIndex> index_documents(const DocumentFile& documents,
                                                    const Schema& schema, const Work& work);

// Fails with `unsupported_by_back_end` for a field whose mapping only a cluster can honour. Such a
// field is not indexed, though hits can show it.
[[nodiscard]] Result<void> check_searchable(const Field& field);

}  // namespace labport::catalogue
