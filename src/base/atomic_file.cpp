#include "base/atomic_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/crypto.h"
#include "base/reasons.h"
#include "base/text.h"

namespace labport {
namespace {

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
  fs::path draft = destination.parent_path() / fmt::format(".labport-{}.part", random_id());
  Fd descriptor(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!descriptor) return fail_errno(fmt::format("create {}", quote(destination.native())));
  return AtomicFile(std::move(descriptor), std::move(draft), std::move(destination));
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
