// The documents of a local file, held in memory as JSON text.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/caveats.h"
#include "base/file.h"
#include "base/work.h"
#include "catalogue/derived_fields.h"

namespace labport::catalogue {

// The const members are thread-safe.
class DocumentFile {
 public:
  // Reads JSON Lines, JSON, CSV, TSV, xlsx or Parquet, as the file's name says. Fails with
  // `catalogue_too_large` once the text passes `max_bytes`. A line's JSON is not parsed until it is
  // visited. A table's `text_columns` stay as written.
  [[nodiscard]] static Result<DocumentFile> read(const SourceFile& file, std::size_t max_bytes,
                                                 std::vector<std::string> text_columns,
                                                 const Work& work);

  // No documents yet. `name` and `unit` are for place_of().
  DocumentFile() = default;
  DocumentFile(std::string name, std::string_view unit) : name_(std::move(name)), unit_(unit) {}

  // Adds one document's JSON, with the number of its line, record or row.
  void add(std::string_view text, std::size_t number);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }

  // Where a document is, for messages, such as `Line 7 of documents.jsonl`.
  [[nodiscard]] std::string place_of(std::size_t position) const;

  // The document, normalized. Fails with `bad_catalogue`, naming its place.
  [[nodiscard]] Result<json::object> document(std::size_t position,
                                              json::storage_ptr storage = {}) const;

  // Documents come in batches, for threads to share.
  [[nodiscard]] std::size_t batch_count() const { return (size() + kBatchSize - 1) / kBatchSize; }
  // An error of `visit` comes back as `bad_catalogue`, with the document's place.
  [[nodiscard]] Result<void> visit_batch(
      std::size_t batch, const std::function<Result<void>(const json::object&)>& visit) const;

  Caveats caveats;
  DerivedFields derived_fields;  // What document() adds to each.

 private:
  class Reader;
  static constexpr std::size_t kBatchSize = 4096;

  struct DocumentText {
    std::string_view text;
    std::size_t number;  // The number of its line, record or row.
  };

  std::string name_;
  std::string_view unit_ = "Record";
  std::size_t bytes_ = 0;
  std::deque<std::vector<char>> blocks_;
  std::vector<DocumentText> texts_;
};

}  // namespace labport::catalogue
