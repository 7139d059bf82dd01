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
#include "tables/read_table.h"

namespace labport::catalogue {

struct ReadOptions {
  tables::Options table;
  // Options other than the encoding were given, so that JSON too is read as `load_table` reads it.
  bool shapes_cells = false;
  // Columns to keep as written, if the table has them, besides the `text_columns` that it must
  // have.
  std::vector<std::string> id_columns;
  bool has_mapping = false;  // Then a dot makes an object wherever it would in an index.
  bool omits_nulls = false;  // To save memory on wide, sparse tables.
  std::size_t max_bytes = std::size_t{2} << 30U;
};

// A field that is known to exist, whatever the documents hold.
struct DeclaredField {
  std::string name;  // As stored.
  std::string type;  // `keyword` or `nested`; or else the type to take if there are no values.
};

// Turns a document's text into the document that is indexed and shown.
struct DocumentParser {
  bool keeps_dots = false;  // The texts are as a user wrote them, and no mapping explains them.
  DerivedFields derived_fields;

  // Fails with `bad_catalogue`, in a message that is to follow the document's place.
  [[nodiscard]] Result<json::object> parse(std::string_view text,
                                           json::storage_ptr storage = {}) const;
};

// The const members are thread-safe.
class DocumentFile {
 public:
  // Reads JSON Lines, JSON, CSV, TSV, xlsx or Parquet, as the file's name says. Fails with
  // `catalogue_too_large` once the text passes its limit. A line's JSON is not parsed until it is
  // visited.
  [[nodiscard]] static Result<DocumentFile> read(const fs::path& path, const ReadOptions& options,
                                                 const Work& work);

  // No documents yet. `name` and `unit` are for place_of().
  DocumentFile() = default;
  DocumentFile(std::string name, std::string_view unit) : name_(std::move(name)), unit_(unit) {}

  // Adds one document's JSON, with the number of its line, record or row.
  void add(std::string_view text, std::size_t number);

  // One with the same name, fields and caveats, to hold changed documents.
  [[nodiscard]] DocumentFile without_documents() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t number_of(std::size_t position) const {
    return texts_.at(position).number;
  }
  [[nodiscard]] std::string_view text_of(std::size_t position) const {
    return texts_.at(position).text;
  }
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
  std::vector<DeclaredField> declared;  // A table's columns, in order.
  DocumentParser parser;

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

// Opens a file of a catalogue. Fails with `bad_catalogue` for a Git LFS pointer.
[[nodiscard]] Result<SourceFile> open_catalogue_file(const fs::path& path);

// Fails with `catalogue_too_large` if `bytes` is past `max_bytes`.
[[nodiscard]] Result<void> check_catalogue_size(std::string_view name, std::size_t bytes,
                                                std::size_t max_bytes);

}  // namespace labport::catalogue
