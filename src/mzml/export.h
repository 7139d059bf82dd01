// The `mzmlpy-records-jsonl` format, version 1: a manifest line, then one line for each record with
// its metadata and its arrays as they were encoded. docs/mzml.md describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/work.h"
#include "mzml/index/run_index.h"
#include "mzml/options.h"

namespace labport::mzml {

inline constexpr std::string_view kExportFormat = "mzmlpy-records-jsonl";
inline constexpr int kExportFormatVersion = 1;

struct ExportRequest {
  RecordKind kind{};
  std::vector<std::string> ids;
  fs::path destination;
  std::uint64_t max_bytes = 0;
};

struct ExportDigest {
  std::uint64_t byte_count = 0;
  std::string sha256;
};

// The export appears whole or not at all: a missing or repeated id, a change to the source, a stop
// and the size limit each leave nothing behind. Memory is that of one record.
[[nodiscard]] Result<ExportDigest> write_export(const SourceFile& file, const RunIndex& index,
                                                const ExportRequest& request,
                                                const ReadOptions& options, const Work& work);

struct ExportLines {
  std::vector<json::object> lines;
  std::optional<std::uint64_t> next_line;  // Absent after the last line.
  bool next_is_too_long = false;           // It alone has more than max_bytes.
};

// Up to `limit` lines from `first`, and no more than fit in `max_bytes`. Holds no other line.
[[nodiscard]] Result<ExportLines> read_export(const SourceFile& artifact, std::uint64_t first,
                                              std::size_t limit, std::size_t max_bytes);

}  // namespace labport::mzml
