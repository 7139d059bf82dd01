// Builds the inverted index of some documents, in memory.
#pragma once

#include <memory>
#include <vector>

#include "base/caveats.h"
#include "catalogue/embedded/document_file.h"
#include "catalogue/embedded/inverted_index.h"

namespace labport::catalogue {

// One field's part of an index: the arrays of its Postings, or of its NestedEntries.
struct FieldArrays {
  std::vector<char> key_bytes;
  std::vector<std::uint64_t> key_starts;
  std::vector<std::uint64_t> starts;
  std::vector<EntryId> entries;
  std::vector<EntryId> wordless;
  std::vector<EntryId> parents;
  std::vector<EntryId> documents;
};

class MemoryIndex final : public InvertedIndex {
 public:
  // Fails with `bad_catalogue` at the first value that does not suit its field.
  [[nodiscard]] static Result<std::shared_ptr<const MemoryIndex>> build(DocumentFile documents,
                                                                        const Schema& schema,
                                                                        const Work& work);

  MemoryIndex(DocumentFile documents, std::vector<FieldArrays> fields);  // For build().

  std::size_t document_count() const override { return documents_.size(); }
  Result<json::object> document(EntryId position, const Work& /*work*/) const override {
    return documents_.document(position);
  }
  Result<Postings> postings(const Field& field, const Work& work) const override;

  [[nodiscard]] const DocumentFile& documents() const { return documents_; }
  [[nodiscard]] const FieldArrays& arrays_of(const Field& field) const {
    return fields_[field.position];
  }

  std::vector<bool> holds_lists;  // By Field::position.
  Caveats caveats;                // Those of the documents, and where they do not fit the mapping.

 private:
  DocumentFile documents_;
  std::vector<FieldArrays> fields_;
};

}  // namespace labport::catalogue
