#include "base/atomic_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/crypto.h"
#include "base/locked_file.h"
#include "base/reasons.h"
#include "base/text.h"

namespace labport {
namespace {

constexpr std::string_view kDraftPrefix = ".labport-";
constexpr std::string_view kDraftEnding = ".part";

bool is_draft_name(std::string_view name) {
  if (!name.starts_with(kDraftPrefix) || !name.ends_with(kDraftEnding)) return false;
  name.remove_prefix(kDraftPrefix.size());
  return is_random_id(name.substr(0, name.rfind(kDraftEnding)));
}

// link() refuses a name that is taken. Where there are no hard links (FAT, some network shares),
// creating the name exclusively makes it ours to rename over.
bool name_without_replacing(const fs::path& draft, const fs::path& destination) {
  if (::link(draft.c_str(), destination.c_str()) == 0) return true;
  if (errno != EPERM && errno != ENOTSUP) return false;
  const Fd claim(::open(destination.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  return claim && std::rename(draft.c_str(), destination.c_str()) == 0;
}

}  // namespace

AtomicFile::AtomicFile(Fd descriptor, fs::path draft, fs::path destination)
    : descriptor_(std::move(descriptor)),
      draft_(std::move(draft)),
      destination_(std::move(destination)) {}

AtomicFile::~AtomicFile() {
  if (descriptor_) ::unlink(draft_.c_str());
}

Result<AtomicFile> AtomicFile::create(fs::path destination) {
  const auto new_path = [&] {
    return destination.parent_path() /
           fmt::format("{}{}{}", kDraftPrefix, random_id(), kDraftEnding);
  };
  std::optional<LockedFile> draft = create_locked(new_path, 0666);
  if (!draft) return fail_errno(fmt::format("create {}", quote(destination.native())));
  return AtomicFile(std::move(draft->file), std::move(draft->path), std::move(destination));
}

void AtomicFile::remove_abandoned(const fs::path& directory) {
  std::error_code error;
  for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!is_draft_name(entry->path().filename().native())) continue;
    if (const Fd lock = lock_if_abandoned(entry->path())) ::unlink(entry->path().c_str());
  }
}

Result<void> AtomicFile::append(std::string_view bytes) {
  size_ += bytes.size();
  return write_all(descriptor_.get(), bytes, quote(destination_.native()));
}

Result<void> AtomicFile::publish() && {
  if (::fsync(descriptor_.get()) == 0 && name_without_replacing(draft_, destination_)) return {};
  if (errno == EEXIST) return fail(kFileExists, "{} exists.", quote(destination_.native()));
  return fail_errno(fmt::format("write {}", quote(destination_.native())));
}

}  // namespace labport
