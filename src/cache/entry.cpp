#include "cache/entry.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/platform.h"
#include "base/reasons.h"

namespace labport::cache {
namespace {

// Blocks are checked while they are still in the core's cache.
constexpr std::size_t kBlocksARead = 64;

bool read_exactly(const Fd& file, std::uint64_t offset, std::span<char> out) {
  while (!out.empty()) {
    const ssize_t got = ::pread(file.get(), out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    offset += static_cast<std::size_t>(got);
    out = out.subspan(static_cast<std::size_t>(got));
  }
  return true;
}

bool describes_file(const Trailer& trailer, std::uint64_t file_bytes) {
  return trailer.checksum == trailer_checksum(trailer) && trailer.body_bytes < file_bytes &&
         trailer.body_bytes + (blocks_in(trailer.body_bytes) * sizeof(std::uint64_t)) +
                 sizeof(Trailer) ==
             file_bytes &&
         trailer.directory_offset <= trailer.body_bytes &&
         trailer.directory_offset % kArrayAlignment == 0 &&
         trailer.array_count <=
             (trailer.body_bytes - trailer.directory_offset) / sizeof(DirectoryRow);
}

}  // namespace

Entry::Entry(Fd file, fs::path path, const Trailer& trailer)
    : file_(std::move(file)),
      path_(std::move(path)),
      trailer_(trailer),
      is_loaded_(blocks_in(trailer.body_bytes)) {
  body_ = platform::map_sparse_memory(trailer.body_bytes);
}

Entry::~Entry() {
  if (!body_.empty()) ::munmap(body_.data(), body_.size());
}

std::shared_ptr<const Entry> Entry::open(const fs::path& path, const Key& key) {
  Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0 || status.st_uid != ::geteuid()) return nullptr;
  const auto file_bytes = static_cast<std::uint64_t>(status.st_size);
  Trailer trailer;
  if (file_bytes < sizeof(Trailer) ||
      !read_exactly(file, file_bytes - sizeof(Trailer),
                    writable_bytes_of(std::span(&trailer, 1))) ||
      !describes_file(trailer, file_bytes) ||
      !std::ranges::equal(trailer.key_digest, key.digest())) {
    return nullptr;
  }
  ::futimens(file.get(), nullptr);  // The modification time is that of the last use.
  const auto entry = std::make_shared<Entry>(std::move(file), path, trailer);
  if (entry->body_.size() != trailer.body_bytes || !entry->read_directory()) return nullptr;
  return entry;
}

Result<void> Entry::read_directory() {
  const std::uint64_t start = trailer_.directory_offset;
  std::string_view names = TRY(read_bytes(start, trailer_.body_bytes - start));
  const auto rows = values_in<DirectoryRow>(names).first(trailer_.array_count);
  names.remove_prefix(rows.size_bytes());
  for (const DirectoryRow& row : rows) {
    if (row.name_bytes > names.size() || row.offset % kArrayAlignment != 0 || row.offset > start ||
        row.bytes > start - row.offset) {
      return reject();
    }
    arrays_.insert_or_assign(names.substr(0, row.name_bytes), row);
    names.remove_prefix(row.name_bytes);
  }
  return {};
}

Result<std::string_view> Entry::read_text(std::string_view name) const {
  return std::string_view(TRY(read<char>(name)));
}

Result<std::string_view> Entry::read_bytes(std::uint64_t offset, std::size_t size) const {
  if (size == 0) return std::string_view();
  const std::uint64_t end = blocks_in(offset + size);
  for (std::uint64_t block = offset / kBlockBytes; block < end; ++block) {
    if (!is_loaded_[block].load(std::memory_order_acquire)) TRY(load_blocks(block, end));
  }
  return std::string_view(body_.subspan(offset, size));
}

// Loads from `first` up to `end`, or to a block that is loaded already.
Result<void> Entry::load_blocks(std::uint64_t first, std::uint64_t end) const {
  const std::scoped_lock lock(mutex_);
  std::size_t count = 0;
  while (first + count < end && !is_loaded_[first + count]) ++count;
  const std::uint64_t offset = first * kBlockBytes;
  TRY(copy_blocks(first,
                  body_.subspan(offset, std::min(count * kBlockBytes, body_.size() - offset))));
  for (std::size_t i = 0; i < count; ++i) {
    is_loaded_[first + i].store(true, std::memory_order_release);
  }
  return {};
}

Result<std::string_view> Entry::read_bytes_into(Scratch& scratch, std::uint64_t offset,
                                                std::size_t size) const {
  if (size == 0) return std::string_view();
  const std::uint64_t start = offset - (offset % kBlockBytes);
  const std::uint64_t end = std::min(blocks_in(offset + size) * kBlockBytes, trailer_.body_bytes);
  const std::span<char> room = scratch.room(end - start);
  TRY(copy_blocks(start / kBlockBytes, room));
  return std::string_view(room.subspan(offset - start, size));
}

// `out` ends where a block does.
Result<void> Entry::copy_blocks(std::uint64_t first, std::span<char> out) const {
  std::array<std::uint64_t, kBlocksARead> checksums{};
  for (; !out.empty(); first += kBlocksARead) {
    const std::span<char> part = out.first(std::min(out.size(), kBlocksARead * kBlockBytes));
    const std::size_t count = blocks_in(part.size());
    if (!read_exactly(file_, first * kBlockBytes, part) ||
        !read_exactly(file_, trailer_.body_bytes + (first * sizeof(std::uint64_t)),
                      writable_bytes_of(std::span(checksums).first(count)))) {
      return reject();
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view block = std::string_view(part).substr(i * kBlockBytes, kBlockBytes);
      if (block_checksum(block, trailer_.salt, first + i) != checksums.at(i)) return reject();
    }
    out = out.subspan(part.size());
  }
  return {};
}

Result<void> Entry::check_all() const {
  constexpr std::uint64_t kStep = kBlocksARead * kBlockBytes;
  Scratch scratch;
  for (std::uint64_t offset = 0; offset < trailer_.body_bytes; offset += kStep) {
    TRY(read_bytes_into(scratch, offset, std::min(kStep, trailer_.body_bytes - offset)));
  }
  return {};
}

std::unexpected<Error> Entry::reject() const {
  // Another process may have put a sound entry under the name already.
  struct stat opened{};
  struct stat named{};
  if (!is_damaged_.exchange(true) && ::fstat(file_.get(), &opened) == 0 &&
      ::lstat(path_.c_str(), &named) == 0 && opened.st_ino == named.st_ino) {
    ::unlink(path_.c_str());
  }
  return fail(kIoError, "An index in the cache was damaged, and has been discarded.");
}

}  // namespace labport::cache
