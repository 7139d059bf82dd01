#include "base/temp_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "base/crypto.h"
#include "base/locked_file.h"
#include "base/reasons.h"
#include "base/text.h"

namespace labport {
namespace {

constexpr std::string_view kPrefix = "labport-";
// Only a directory that holds this file is ours to delete.
constexpr std::string_view kLockName = ".labport-lock";

void remove_if_abandoned(const fs::path& directory) {
  struct stat status{};
  if (::lstat(directory.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != ::geteuid()) {
    return;
  }
  if (const Fd lock = lock_if_abandoned(directory / kLockName)) {
    std::error_code ignored;
    fs::remove_all(directory, ignored);
  }
}

}  // namespace

TempDirectory::TempDirectory(fs::path path, Fd lock)
    : path_(std::move(path)), lock_(std::move(lock)) {}

TempDirectory::~TempDirectory() {
  std::error_code ignored;
  if (lock_) fs::remove_all(path_, ignored);
}

bool TempDirectory::is_one(const fs::path& directory) {
  return directory.filename().native().starts_with(kPrefix) &&
         ::access((directory / kLockName).c_str(), F_OK) == 0;
}

void TempDirectory::remove_abandoned() {
  std::error_code error;
  for (fs::directory_iterator entry(fs::temp_directory_path(error), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    if (entry->path().filename().native().starts_with(kPrefix)) remove_if_abandoned(entry->path());
  }
}

Result<TempDirectory> TempDirectory::create() {
  remove_abandoned();
  std::error_code error;
  const fs::path parent = fs::canonical(fs::temp_directory_path(error), error);
  if (error) return fail(kIoError, "TMPDIR does not name a directory.");
  fs::path path = parent / (std::string(kPrefix) + random_id());
  // The lock is taken before it has its name, so no other process can find it free.
  const fs::path draft = path / "lock";
  if (::mkdir(path.c_str(), 0700) == 0) {
    Fd lock(::open(draft.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (lock && ::flock(lock.get(), LOCK_EX) == 0 &&
        std::rename(draft.c_str(), (path / kLockName).c_str()) == 0) {
      return TempDirectory(std::move(path), std::move(lock));
    }
  }
  auto failure = fail_errno(fmt::format("create a directory in {}", quote(parent.native())));
  fs::remove_all(path, error);
  return failure;
}

}  // namespace labport
