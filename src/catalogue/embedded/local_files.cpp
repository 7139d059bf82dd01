#include "catalogue/embedded/local_files.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "catalogue/embedded/mapping_inference.h"
#include "catalogue/embedded/nested_join.h"
#include "catalogue/embedded/study.h"
#include "catalogue/mapping.h"
#include "catalogue/reasons.h"
#include "tables/read_table.h"

namespace labport::catalogue {
namespace {

// Reads index.json. It may also hold just the mapping, or a cluster's reply with the index's name
// around it.
Result<json::object> read_index_body(const fs::path& path) {
  json::object body = TRY(read_json_file(path));
  if (body.contains("properties")) return json::object{{"mappings", body}};
  if (body.size() == 1 && member(body.begin()->value(), {"mappings", "properties"}).is_object()) {
    return json::object{{"mappings", member(body.begin()->value(), {"mappings"})}};
  }
  if (body.contains("mappings") && !member(body["mappings"], {"properties"}).is_object()) {
    return fail(kBadCatalogue, "The `mappings` of index.json have no `properties`.");
  }
  return body;
}

Result<void> add_nested_paths(const std::vector<NestedSource>& nested,
                              std::vector<fs::path>& paths) {
  for (const NestedSource& one : nested) {
    if (std::error_code absent; !fs::is_regular_file(one.path, absent)) {
      return fail(kBadCatalogue, "{}, for the nested {}, is not a file.",
                  quote(one.path.filename().native()), one.name);
    }
    paths.push_back(one.path);
    TRY(add_nested_paths(one.nested, paths));
  }
  return {};
}

// What all the files of one catalogue share.
struct FileReader {
  const Schema& mapped;  // Empty without a mapping.
  std::size_t max_bytes;
  const Work& work;

  // A file with all that is nested in it. `prefix` begins the names of its fields.
  [[nodiscard]] Result<DocumentFile> read(const fs::path& path, ReadOptions options,
                                          const std::vector<NestedSource>& nested,
                                          const std::string& prefix) const {
    options.max_bytes = max_bytes;
    options.has_mapping = !mapped.fields().empty();
    for (const Field& field : mapped.fields()) {
      if (field.is_textual() && field.name.starts_with(prefix))
        options.id_columns.push_back(field.name.substr(prefix.size()));
    }
    for (const NestedSource& one : nested) options.id_columns.push_back(one.parent_key);
    return join(TRY(DocumentFile::read(path, options, work)), nested, prefix);
  }

  [[nodiscard]] Result<DocumentFile> join(DocumentFile documents,
                                          const std::vector<NestedSource>& nested,
                                          const std::string& prefix) const {
    for (const NestedSource& one : nested) {
      ReadOptions options = one.options;
      options.id_columns.push_back(one.key);
      const DocumentFile rows =
          TRY(read(one.path, std::move(options), one.nested, prefix + one.name + '.'));
      documents = TRY(join_nested(documents, rows,
                                  {.name = one.name, .key = one.key, .parent_key = one.parent_key},
                                  max_bytes, work));
    }
    return documents;
  }
};

}  // namespace

Result<LocalFiles> LocalFiles::find(const LocalSource& source) {
  std::error_code error;
  const fs::path path = fs::canonical(source.path, error);
  const std::string name = quote(source.path.filename().native());
  if (error) return fail(kBadCatalogue, "{} cannot be read: {}.", name, error.message());
  LocalFiles files{.documents = source.path, .config_folder = source.config_folder.value_or("")};
  TRY(add_nested_paths(source.nested, files.nested));
  if (!fs::is_directory(path, error)) return files;
  if (!source.config_folder) files.config_folder = path / "config";
  std::vector<fs::path> named;
  std::vector<fs::path> others;
  for (const fs::path& one : fs::directory_iterator(path, error)) {
    const std::string lower = to_lower(one.filename().native());
    if (lower == "index.json") {
      files.index = one;
    } else if (!lower.starts_with('.') && tables::format_named(lower)) {
      (lower.starts_with("documents.") ? named : others).push_back(one);
    }
  }
  if (named.empty()) files.study = TRY(StudyFiles::find(path));
  if (files.study) {
    files.documents.clear();
    files.index.reset();
    return files;
  }
  if (named.empty()) named = others;
  if (named.size() != 1) {
    return fail(
        kBadCatalogue,
        "The folder {} must have one file of documents, such as documents.jsonl, and has {}.", name,
        named.size());
  }
  files.documents = named.front();
  return files;
}

Result<LocalFiles::Stamps> LocalFiles::stamps() const {
  std::vector<fs::path> paths = config_files(config_folder);
  paths.insert_range(paths.begin(), study ? study->paths() : std::vector{documents});
  paths.append_range(nested);
  if (index) paths.push_back(*index);
  Stamps all;
  all.reserve(paths.size());
  for (const fs::path& path : paths) {
    std::error_code absent;
    all.emplace_back(path, TRY(FileStamp::of(fs::weakly_canonical(path, absent))));
  }
  return all;
}

Result<json::object> LocalFiles::config() const {
  json::object config = TRY(read_config(config_folder));
  if (!study) return config;
  config.emplace("documentType", "patient");
  if (!study->description.empty()) config.emplace("description", study->description);
  return config;
}

Result<LocalContents> LocalContents::read(const LocalFiles& files, const LocalSource& source,
                                          const Work& work) {
  LocalContents contents{.config = TRY(files.config())};
  if (files.index) contents.index_body = TRY(read_index_body(*files.index));
  const auto read_schema = [&] {
    return schema_from(*object_at(contents.index_body, "mappings"), contents.config);
  };
  const bool is_mapped = contents.index_body.contains("mappings");
  if (is_mapped) contents.schema = TRY(read_schema());
  const FileReader reader{.mapped = contents.schema, .max_bytes = source.max_bytes, .work = work};
  if (files.study) {
    Study study = TRY(read_study(*files.study, source.options.table, source.max_bytes, work));
    contents.documents = TRY(reader.join(std::move(study.patients), source.nested, ""));
    // A config folder's own labels come last, and so win.
    std::ranges::copy(array_at(contents.config, "extended"), std::back_inserter(study.labels));
    contents.config["extended"] = std::move(study.labels);
  } else {
    contents.documents = TRY(reader.read(files.documents, source.options, source.nested, ""));
  }
  if (is_mapped) return contents;
  contents.config[kKeysAsWritten] = true;
  merge_absent(contents.index_body,
               TRY(infer_index(contents.documents, contents.documents.caveats, work)));
  contents.schema = TRY(read_schema());
  return contents;
}

}  // namespace labport::catalogue
