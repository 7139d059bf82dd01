// The mark by which a later process knows a file that labport exported.
#pragma once

#include "base/platform.h"

namespace labport::workspace {

inline constexpr const char* kExportMark = "labport.export";

inline void mark_as_export(const fs::path& path) { platform::set_file_mark(path, kExportMark); }

[[nodiscard]] inline bool is_export(const fs::path& path) {
  return platform::has_file_mark(path, kExportMark);
}

}  // namespace labport::workspace
