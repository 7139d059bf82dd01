#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/bytes.h"
#include "base/platform.h"
#include "base/reasons.h"
#include "base/span.h"
#include "base/text.h"

namespace labport {

Fd::~Fd() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Result<void> write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return fail_errno(fmt::format("write {}", name));
    }
  }
  return {};
}

Result<FileStamp> FileStamp::of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    return fail_errno(fmt::format("examine {}", quote(path.filename().native())));
  }
  return platform::stamp_of(status);
}

std::string FileStamp::revision() const {
  return fmt::format("{}:{}:{}", size, modified_ns, changed_ns);
}

SourceFile::SourceFile(Fd descriptor, fs::path path, std::string name, FileStamp stamp)
    : descriptor_(std::move(descriptor)),
      path_(std::move(path)),
      name_(std::move(name)),
      stamp_(stamp) {}

Result<SourceFile> SourceFile::open(const fs::path& path, std::string name) {
  // O_NONBLOCK keeps a named pipe from holding the call for ever.
  Fd descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!descriptor && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)) {
    return fail(kFileNotFound, "There is no file {}.", quote(name));
  }
  struct stat status{};
  if (!descriptor || ::fstat(descriptor.get(), &status) != 0) {
    return fail_errno(fmt::format("open {}", quote(name)));
  }
  if (!S_ISREG(status.st_mode))
    return fail(kFileNotFound, "{} is not a regular file.", quote(name));
  return SourceFile(std::move(descriptor), path, std::move(name), platform::stamp_of(status));
}

Result<std::size_t> SourceFile::read_at(std::uint64_t offset, std::span<char> out) const {
  // Stopping at the size first seen keeps a file that grows from being followed for ever.
  if (offset >= stamp_.size) return 0;
  out = out.first(std::min<std::uint64_t>(out.size(), stamp_.size - offset));
  std::size_t filled = 0;
  while (filled < out.size()) {
    const ssize_t got = ::pread(descriptor_.get(), &out[filled], out.size() - filled,
                                static_cast<off_t>(offset + filled));
    if (got == 0) break;
    if (got > 0) {
      filled += static_cast<std::size_t>(got);
    } else if (errno != EINTR) {
      return fail_errno(fmt::format("read {}", quote(name_)));
    }
  }
  return filled;
}

Result<std::string> SourceFile::read_text(std::uint64_t offset, std::size_t size) const {
  std::string text(std::min<std::uint64_t>(size, stamp_.size), '\0');
  text.resize(TRY(read_at(offset, text)));
  return text;
}

Result<void> SourceFile::check_unchanged() const {
  if (FileStamp::of(path_) == stamp_) return {};
  return fail(kFileChanged, "{} changed while it was being read.", quote(name_));
}

Result<void> copy_bytes(const SourceFile& file, const Work& work,
                        const std::function<Result<void>(std::string_view)>& take) {
  const trace::Span span = trace::Span::reading(work, "read file", file.stamp().size);
  Scratch scratch;
  const std::span<char> buffer = scratch.room(1 << 20);
  for (std::uint64_t offset = 0;;) {
    TRY(work.check());
    const std::size_t size = TRY(span.noting(file.read_at(offset, buffer)));
    if (size == 0) return span.noting(file.check_unchanged());
    TRY(take({buffer.data(), size}));
    offset += size;
    work.report({.stage = "copying", .done = offset, .total = file.stamp().size});
  }
}

}  // namespace labport
