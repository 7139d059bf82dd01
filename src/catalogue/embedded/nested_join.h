// Joins the rows of one file into the documents of another, as a nested field.
#pragma once

#include <functional>
#include <string>

#include "catalogue/embedded/document_file.h"

namespace labport::catalogue {

struct NestedJoin {
  std::string name;        // Of the nested field.
  std::string key;         // A field of the rows.
  std::string parent_key;  // The field of the documents that it must equal, as text.
  // Optional. Gives the form in which the keys of both files are compared.
  std::function<std::string(std::string)> normalize_key;
  // Optional. May add to a document, given its key and its number of rows.
  std::function<void(json::object&, const std::string&, std::size_t)> complete;
};

// Every document gets the list of its rows, in their order. Rows that belong to no document are
// reported as missing rows. Documents that share a key each get its rows, with a warning. Fails
// with `bad_catalogue` if a key is no field, or if the name is one already.
[[nodiscard]] Result<DocumentFile> join_nested(const DocumentFile& documents,
                                               const DocumentFile& rows, const NestedJoin& join,
                                               std::size_t max_bytes, const Work& work);

// A document's value of `field` as text. Empty if it has none.
[[nodiscard]] std::string key_in(const json::object& document, std::string_view field);

// Fails with `bad_catalogue` if `file` is a table without that column.
[[nodiscard]] Result<void> check_key_column(const DocumentFile& file, const std::string& field);

// Counts the rows that a message is about, and names the first few.
class RowExamples {
 public:
  void add(const DocumentFile& file, std::size_t position, std::string_view key);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::string text() const;

 private:
  std::size_t count_ = 0;
  std::vector<std::string> first_;
};

}  // namespace labport::catalogue
