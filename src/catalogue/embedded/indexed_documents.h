// Searches of documents that have an inverted index: a local catalogue, or a part of a server's
// that was copied to answer what the server cannot.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "catalogue/back_end.h"
#include "catalogue/embedded/inverted_index.h"

namespace labport::catalogue {

// Filters passed to it must point into the schema that it was built with. Thread-safe.
class IndexedDocuments {
 public:
  static constexpr std::int64_t kMostCopied = 500'000;
  static constexpr std::size_t kMostBytesCopied = std::size_t{256} << 20U;

  explicit IndexedDocuments(std::shared_ptr<const InvertedIndex> index)
      : index_(std::move(index)) {}

  // Reads `fields` of the documents of `source` that match `filter`. Past either limit it fails
  // with `unsupported_by_back_end`, in a message that begins with `why`.
  [[nodiscard]] static Result<IndexedDocuments> copy(const Index& source, const Filter& filter,
                                                     std::vector<const Field*> fields,
                                                     std::string_view why, const Work& work);

  // As those of Index.
  [[nodiscard]] Result<SearchResult> search(const Search& search, const Work& work) const;
  [[nodiscard]] Result<Caveats> scan(const Search& search, const DocumentVisitor& visit,
                                     const Work& work) const;

  [[nodiscard]] const InvertedIndex& index() const { return *index_; }

 private:
  std::shared_ptr<const InvertedIndex> index_;
};

}  // namespace labport::catalogue
