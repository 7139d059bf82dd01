// The extended attribute by which a later process knows a file that labport exported.
#pragma once

#include <sys/xattr.h>

#include <filesystem>
#include <tuple>

namespace labport::workspace {

inline constexpr const char* kExportAttribute = "user.labport.export";

// Does nothing on a file system without such attributes.
inline void mark_as_export(const std::filesystem::path& path) {
  std::ignore = ::lsetxattr(path.c_str(), kExportAttribute, "1", 1, 0);
}

[[nodiscard]] inline bool is_export(const std::filesystem::path& path) {
  return ::lgetxattr(path.c_str(), kExportAttribute, nullptr, 0) >= 0;
}

}  // namespace labport::workspace
