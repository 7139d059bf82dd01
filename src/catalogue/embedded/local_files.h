// A catalogue on disk: one file of documents, or a folder with `documents.*` and perhaps
// `index.json` and `config/`, or a cBioPortal study.
#pragma once

#include <optional>
#include <vector>

#include "catalogue/embedded/document_file.h"
#include "catalogue/embedded/study_files.h"
#include "catalogue/schema.h"

namespace labport::catalogue {

// A further file, whose rows become a nested field of the documents with the same key.
struct NestedSource {
  std::string name;
  fs::path path;
  std::string key;
  std::string parent_key;
  ReadOptions options;
  std::vector<NestedSource> nested;
};

struct LocalSource {
  fs::path path;
  std::optional<fs::path> config_folder;  // Overrides the folder's own `config/`.
  std::size_t max_bytes = ReadOptions().max_bytes;
  ReadOptions options;
  std::vector<NestedSource> nested;
};

struct LocalFiles {
  fs::path documents;  // Empty for a study.
  std::optional<StudyFiles> study;
  std::vector<fs::path> nested;
  std::optional<fs::path> index;
  fs::path config_folder;  // It need not exist.

  // Fails with `bad_catalogue` unless there is a study or exactly one file of documents.
  [[nodiscard]] static Result<LocalFiles> find(const LocalSource& source);

  [[nodiscard]] Result<json::object> config() const;

  // Each file's path and stamp. Equal for as long as no file changes.
  using Stamps = std::vector<std::pair<fs::path, FileStamp>>;
  [[nodiscard]] Result<Stamps> stamps() const;
};

struct LocalContents {
  DocumentFile documents;
  json::object index_body;  // With `mappings`, given or inferred.
  json::object config;
  Schema schema;

  [[nodiscard]] static Result<LocalContents> read(const LocalFiles& files,
                                                  const LocalSource& source, const Work& work);
};

}  // namespace labport::catalogue
