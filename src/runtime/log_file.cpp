#include "runtime/log_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <thread>

#include "base/crypto.h"
#include "base/text.h"

namespace labport::runtime {

LogFile::LogFile(const LogSettings& settings)
    : path_(fs::path(settings.directory.value_or("")) / "labport.log"),
      file_bytes_(settings.file_bytes),
      older_files_(settings.older_files) {}

Result<LogFile> LogFile::open(const LogSettings& settings) {
  LogFile file(settings);
  std::error_code shown_by_open;
  fs::create_directories(file.path_.parent_path(), shown_by_open);
  TRY(file.open_locked());
  return file;
}

Result<void> LogFile::check(const LogSettings& settings) {
  const LogFile file(settings);
  fs::path nearest = file.path_;
  std::error_code shown_by_trial;
  while (!nearest.empty() && !fs::exists(fs::symlink_status(nearest, shown_by_trial)))
    nearest = nearest.parent_path();
  if (nearest == file.path_) return file.open_locked().transform([](const Fd&) {});
  // Permissions would not tell, as those of /proc allow root what the file system then refuses.
  const fs::path trial = nearest / (".labport-" + random_id());
  if (::mkdir(trial.c_str(), 0700) != 0) {
    return fail_errno(fmt::format("write {}", quote(file.path_.native())));
  }
  fs::remove(trial, shown_by_trial);
  return {};
}

// The file is opened for each batch of lines, since another process may have rotated it. One that
// was suspended may hold the lock for good, so after a while the file is used without it.
Result<Fd> LogFile::open_locked() const {
  constexpr int kFlags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  for (int tries_left = 500;; --tries_left) {
    Fd file(::open(path_.c_str(), kFlags, 0640));
    struct stat opened{};
    if (!file || ::fstat(file.get(), &opened) != 0) {
      return fail_errno(fmt::format("write {}", quote(path_.native())));
    }
    const bool is_taken = ::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    const bool is_current = FileStamp::of(path_).value_or(FileStamp()).inode == opened.st_ino;
    if ((!is_taken && is_current) || tries_left == 0) return file;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Result<void> LogFile::rotate() const {
  const auto numbered = [&](std::size_t number) {
    return fmt::format("{}.{}", path_.native(), number);
  };
  for (std::size_t number = older_files_; number > 1; --number) {
    std::ignore = std::rename(numbered(number - 1).c_str(), numbered(number).c_str());
  }
  if (std::rename(path_.c_str(), numbered(1).c_str()) != 0) return fail_errno("rotate the log");
  return {};
}

Result<void> LogFile::append(std::string_view lines) const {
  while (!lines.empty()) {
    const Fd file = TRY(open_locked());
    const std::uint64_t used = TRY(FileStamp::of(path_)).size;
    const std::string_view room = lines.substr(0, file_bytes_ - std::min(used, file_bytes_));
    std::size_t taken = room.rfind('\n') + 1;
    // A line that no file has room for gets one to itself.
    if (taken == 0 && used == 0) taken = lines.find('\n') + 1;
    TRY(write_all(file.get(), lines.substr(0, taken), "the log"));
    lines.remove_prefix(taken);
    if (!lines.empty()) TRY(rotate());
  }
  return {};
}

}  // namespace labport::runtime
