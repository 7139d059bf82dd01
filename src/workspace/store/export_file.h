#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "workspace/export/export_source.h"

namespace labport::workspace {

struct ExportRequest {
  std::string dataframe;
  std::string ending;  // Such as "csv".
  std::function<Result<ResultFile>(const ExportSource&)> write;
  std::optional<std::string> filename;
  std::optional<std::vector<std::string>> columns;
  std::optional<std::string> sql;
};

struct ExportedFile {
  fs::path path;
  std::int64_t size_bytes = 0;
  std::int64_t row_count = 0;
  std::vector<SqlColumn> columns;
  Caveats caveats;
  std::optional<Time> dataframe_expires_at;  // Nothing for a saved one.
};

// Fails with `invalid_filename` if the name's ending promises another format than `format`, such as
// "csv". An ending that promises none is allowed.
[[nodiscard]] Result<void> check_export_ending(const std::string& filename,
                                               std::string_view format);

// Where an export of that name goes. Fails with `export_dir_unset`, `invalid_filename` or
// `file_exists`. The name may yet be taken, so write there with an AtomicFile.
[[nodiscard]] Result<fs::path> new_export_path(const Transaction& transaction,
                                               const std::string& filename);

// Writes a new file in the export directory, where it appears whole. From then on the file is the
// user's: labport never deletes or replaces it. A name that is in use fails with `file_exists`.
[[nodiscard]] Result<ExportedFile> export_file(Transaction& transaction,
                                               const ExportRequest& request);

// A file in the export directory that is marked as an export, by its name or its path. Nothing for
// any other file there, which the operator has not offered for reading.
[[nodiscard]] std::optional<SourceFile> open_export(const Config& config, const std::string& name);

}  // namespace labport::workspace
