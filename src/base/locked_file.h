// Files that are locked while their writer lives, so that others can tell when it was killed.
//
// On a file system without locks, no file is ever found abandoned.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "base/file.h"

namespace labport {

struct LockedFile {
  Fd file;  // Open for writing. Closing it gives up the lock.
  fs::path path;
};

// Creates a file. `new_path` gives an unused path each time. Nothing on failure, with errno set.
[[nodiscard]] std::optional<LockedFile> create_locked(const std::function<fs::path()>& new_path,
                                                      mode_t mode);

// Takes the file's lock. The result is empty if a living writer holds it, or the file has gone.
[[nodiscard]] Fd lock_if_abandoned(const fs::path& path);

}  // namespace labport
