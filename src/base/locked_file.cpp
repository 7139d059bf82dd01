#include "base/locked_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace labport {

std::optional<LockedFile> create_locked(const std::function<fs::path()>& new_path, mode_t mode) {
  for (;;) {
    fs::path path = new_path();
    Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file) return std::nullopt;
    std::ignore = ::flock(file.get(), LOCK_EX);
    // Another process may have found the file before it was locked, and removed it.
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) continue;
    return LockedFile{.file = std::move(file), .path = std::move(path)};
  }
}

Fd lock_if_abandoned(const fs::path& path) {
  Fd file(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!file || ::flock(file.get(), LOCK_EX | LOCK_NB) != 0) return {};
  return file;
}

}  // namespace labport
