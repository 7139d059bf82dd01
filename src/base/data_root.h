#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace labport {

// A path inside the root, with every link resolved.
struct RootedPath {
  fs::path absolute;
  std::string relative;  // "." for the root itself.
};

struct DirectoryEntry {
  std::string relative;  // Under its own name, even if it is a link.
  RootedPath target;
  bool is_directory = false;  // Otherwise it is a regular file.
};

// The one directory that callers may read. Thread-safe.
//
// This confines what a caller can name. It is no sandbox against someone who can rearrange the
// directory while labport reads it.
class DataRoot {
 public:
  static constexpr std::size_t kMaxDirectoryEntries = 20'000;

  [[nodiscard]] static Result<DataRoot> at(const fs::path& directory);

  // `path` is relative to the root, or absolute. It need not exist. One that leads outside fails
  // with `outside_root` whether or not anything is there.
  [[nodiscard]] Result<RootedPath> resolve(std::string_view path) const;

  [[nodiscard]] Result<SourceFile> open(std::string_view path) const;

  // Files and directories, sorted by name. Links that dangle or leave the root are left out.
  [[nodiscard]] Result<std::vector<DirectoryEntry>> list(const RootedPath& directory) const;

 private:
  explicit DataRoot(fs::path root) : root_(std::move(root)) {}

  fs::path root_;
};

// The real path of a directory that a setting names, where `~/` is the home directory.
[[nodiscard]] Result<fs::path> existing_directory(const fs::path& directory);

}  // namespace labport
