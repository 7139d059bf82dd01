#include "cache/folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>

#include "base/reasons.h"
#include "base/text.h"
#include "cache/key.h"

namespace labport::cache {
namespace {

constexpr std::string_view kDraftPrefix = "draft-";
constexpr std::string_view kDraftEnding = ".part";

bool make_private_directories(const fs::path& path) {
  if (::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return true;
  return errno == ENOENT && path.has_relative_path() &&
         make_private_directories(path.parent_path()) &&
         (::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST);
}

fs::space_info disk_of(const fs::path& path) {
  std::error_code error;
  const fs::space_info disk = fs::space(path, error);
  return error ? fs::space_info{} : disk;
}

std::uint64_t bytes_in(const std::vector<StoredFile>& files) {
  std::uint64_t bytes = 0;
  for (const StoredFile& file : files) bytes += file.bytes;
  return bytes;
}

std::unexpected<Error> past_limit(std::uint64_t max_bytes) {
  return fail(kDiskFull, "The index is larger than the whole cache, which may hold {} bytes.",
              max_bytes);
}

}  // namespace

std::uint64_t allowed_bytes(std::uint64_t max_bytes, std::uint64_t held_bytes,
                            const fs::space_info& disk) {
  const std::uint64_t reachable = held_bytes + disk.available;
  return std::min(max_bytes, reachable - std::min<std::uint64_t>(reachable, disk.capacity / 10));
}

Result<Draft> Folder::create_draft() const {
  struct stat status{};
  if (!make_private_directories(path_) || ::stat(path_.c_str(), &status) != 0) {
    return fail_errno(fmt::format("create {}", quote(path_.native())));
  }
  if (status.st_uid != ::geteuid()) {
    return fail(kIoError, "The cache {} belongs to another user.", quote(path_.native()));
  }
  if ((status.st_mode & 077U) != 0) ::chmod(path_.c_str(), status.st_mode & 0700U);
  std::random_device random;
  const auto new_path = [&] {
    return path_ / fmt::format("{}{:08x}{:08x}{}", kDraftPrefix, random(), random(), kDraftEnding);
  };
  std::optional<Draft> draft = create_locked(new_path, 0600);
  if (!draft) return fail_errno(fmt::format("write in {}", quote(path_.native())));
  return *std::move(draft);
}

Result<void> Folder::check_writable() const {
  const Draft draft = TRY(create_draft());
  ::unlink(draft.path.c_str());
  return {};
}

std::vector<StoredFile> Folder::list() const {
  std::vector<StoredFile> files;
  std::error_code error;
  for (fs::directory_iterator entry(path_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::string name = entry->path().filename();
    if (name.starts_with(kDraftPrefix) && name.ends_with(kDraftEnding)) {
      if (const Fd lock = lock_if_abandoned(entry->path())) ::unlink(entry->path().c_str());
    } else if (!kind_of_file(name).empty()) {
      const Result<FileStamp> stamp = FileStamp::of(entry->path());
      if (!stamp) continue;
      files.push_back(
          {.name = std::move(name), .bytes = stamp->size, .used_ns = stamp->modified_ns});
    }
  }
  std::ranges::sort(files, {}, &StoredFile::used_ns);
  return files;
}

std::uint64_t Folder::capacity() const {
  const std::uint64_t held = bytes_in(list());
  std::error_code absent;
  return fs::exists(path_, absent) ? allowed_bytes(max_bytes_, held, disk_of(path_)) : max_bytes_;
}

Result<void> Folder::clear() const {
  for (const StoredFile& file : list()) {
    if (::unlink((path_ / file.name).c_str()) != 0 && errno != ENOENT) {
      return fail_errno(fmt::format("empty {}", quote(path_.native())));
    }
  }
  return {};
}

Result<void> Folder::evict_for(std::uint64_t needed, std::uint64_t written,
                               const std::string& replaced) {
  std::vector<StoredFile> files = list();
  std::uint64_t held = bytes_in(files);
  const std::uint64_t allowed = allowed_bytes(max_bytes_, held + written, disk_of(path_));
  if (needed > allowed) {
    return fail(kDiskFull, "The cache leaves the last tenth of the disk of {} free.",
                quote(path_.native()));
  }
  std::ranges::stable_partition(files, [&](const auto& file) { return file.name == replaced; });
  // A listing costs a system call for each entry. So a process may add a small share of the limit
  // without another, and a full cache frees that much at once.
  const std::uint64_t share = allowed / 256;
  const std::uint64_t target = held + needed > allowed ? allowed - share : allowed;
  for (const StoredFile& file : files) {
    if (held + needed <= target) break;
    ::unlink((path_ / file.name).c_str());
    held -= file.bytes;
  }
  unlisted_allowance_ = std::min(share, allowed - held - needed);
  allowance_ends_ = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  return {};
}

Result<void> Folder::make_room_to_write(std::uint64_t written, std::uint64_t more) {
  if (written + more > max_bytes_) return past_limit(max_bytes_);
  if (allowed_bytes(max_bytes_, 0, disk_of(path_)) >= more) return {};
  const std::scoped_lock lock(mutex_);
  return evict_for(written + more, written, "");
}

Result<void> Folder::publish(const Draft& draft, std::uint64_t bytes, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (bytes <= unlisted_allowance_ && std::chrono::steady_clock::now() < allowance_ends_) {
    unlisted_allowance_ -= bytes;
  } else {
    TRY(evict_for(bytes, bytes, name));
  }
  // It is not synced: what a power cut spoils then fails its checksum.
  if (std::rename(draft.path.c_str(), (path_ / name).c_str()) == 0) return {};
  return fail_errno(fmt::format("write in {}", quote(path_.native())));
}

}  // namespace labport::cache
