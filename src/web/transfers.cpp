#include "web/transfers.h"

#include <fcntl.h>

#include <algorithm>

#include "base/crypto.h"
#include "base/reasons.h"
#include "base/scratch_file.h"
#include "base/text.h"
#include "base/work.h"
#include "web/reasons.h"

namespace labport::web {
namespace {

// A data root hides names that begin with a dot.
bool is_plain_file_name(std::string_view name) {
  constexpr std::size_t kLongestName = 255;
  return !name.empty() && name.size() <= kLongestName && !name.starts_with('.') &&
         !name.contains('/') && !name.contains('\0');
}

// Whether `bytes` is more than `times` × `limit`, a product that could overflow.
bool exceeds(std::uint64_t bytes, std::uint64_t times, std::uint64_t limit) {
  return (bytes + times - 1) / times > limit;
}

}  // namespace

TransferFolder::~TransferFolder() {
  std::error_code ignored;
  fs::remove_all(path(), ignored);
}

Result<Transfers::Folder> Transfers::new_folder() {
  const std::scoped_lock lock(mutex_);
  if (!sweeper_.joinable()) {
    sweeper_ = std::jthread([this](const std::stop_token& stop) { delete_expired(stop); });
  }
  if (!directory_ || !directory_->is_intact()) {
    directory_ = std::make_shared<TempDirectory>(TRY(TempDirectory::create()));
  }
  auto folder = std::make_shared<const TransferFolder>(directory_, random_id());
  std::error_code error;
  fs::create_directory(folder->path(), error);
  if (error) return fail(kIoError, "A temporary folder cannot be made: {}.", error.message());
  return folder;
}

void Transfers::delete_expired(const std::stop_token& stop) {
  std::chrono::milliseconds until_next = lifetime_;
  for (const Work work{.stop = stop}; work.pause(until_next);) {
    const std::scoped_lock lock(mutex_);
    const auto oldest_kept = std::chrono::steady_clock::now() - lifetime_;
    entries_.remove_if([&](const Entry& entry) { return entry.added_at <= oldest_kept; });
    until_next =
        entries_.empty()
            ? lifetime_
            : std::chrono::ceil<std::chrono::milliseconds>(entries_.front().added_at - oldest_kept);
  }
}

void Transfers::make_room(const std::string& owner, std::uint64_t size) {
  std::size_t files = 1;
  for (auto entry = entries_.end(); entry != entries_.begin();) {
    --entry;
    if (entry->owner != owner) continue;
    size += entry->size;
    ++files;
    // Where uploads are off or small, two downloads can still be under way at once.
    const bool is_over =
        files > kMostFilesOfOwner || (files > 2 && exceeds(size, kOwnerShare, largest_upload_));
    if (is_over) entry = entries_.erase(entry);
  }
}

Result<Transfers::Entries::iterator> Transfers::find(const std::string& owner, std::string_view id,
                                                     Direction direction) {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.owner == owner && entry.direction == direction &&
           secrets_equal(entry.folder->id(), id);
  });
  if (found != entries_.end()) return found;
  return fail(kTransferNotFound,
              "labport no longer has that file. It keeps one for a day at most, and not past a "
              "restart.");
}

Result<std::string> Transfers::begin_upload(const std::string& owner, const std::string& name,
                                            std::uint64_t size) {
  if (!is_plain_file_name(name)) {
    return fail(kBadTransfer, "The name {} is too long, begins with a dot or holds a slash.",
                quote(name));
  }
  if (size > largest_upload_) {
    return fail(kUploadTooLarge, "{} has {} bytes, and a dropped file may have {}.", quote(name),
                size, largest_upload_);
  }
  Folder folder = TRY(new_folder());
  TRY(ScratchFile::create(folder->path() / name));

  const std::scoped_lock lock(mutex_);
  make_room(owner, size);
  std::uint64_t in_all = size;
  for (const Entry& entry : entries_) {
    if (entry.direction == Direction::upload) in_all += entry.size;
  }
  if (exceeds(in_all, kAllUploads, largest_upload_)) {
    return fail(kUploadsFull, "This server holds as many dropped files as it may.");
  }
  entries_.push_back({.owner = owner,
                      .direction = Direction::upload,
                      .folder = std::move(folder),
                      .name = name,
                      .size = size});
  return entries_.back().folder->id();
}

Result<void> Transfers::append(const std::string& owner, std::string_view id, std::uint64_t offset,
                               std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  const auto entry = TRY(find(owner, id, Direction::upload));
  if (offset != entry->received || bytes.size() > entry->size - offset) {
    return fail(kBadTransfer, "The next piece begins at byte {}, and the file ends at {}.",
                entry->received, entry->size);
  }
  const fs::path path = entry->folder->path() / entry->name;
  const Fd file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (Result<void> written = write_all(file.get(), bytes, entry->name); !written) {
    entries_.erase(entry);  // Some of the piece may be there.
    return written;
  }
  entry->received += bytes.size();
  return {};
}

Result<Transfers::Folder> Transfers::upload(const std::string& owner, std::string_view id) {
  const std::scoped_lock lock(mutex_);
  const auto entry = TRY(find(owner, id, Direction::upload));
  if (entry->received == entry->size) return entry->folder;
  return fail(kBadTransfer, "Only {} of the {} bytes of {} have arrived.", entry->received,
              entry->size, quote(entry->name));
}

Result<void> Transfers::add_download(const std::string& owner, Folder folder,
                                     const std::string& name) {
  const std::uint64_t size = TRY(FileStamp::of(folder->path() / name)).size;
  const std::scoped_lock lock(mutex_);
  make_room(owner, size);
  entries_.push_back({.owner = owner,
                      .direction = Direction::download,
                      .folder = std::move(folder),
                      .name = name,
                      .size = size});
  return {};
}

Result<std::string> Transfers::read_piece(const std::string& owner, std::string_view id,
                                          std::uint64_t offset) {
  const std::scoped_lock lock(mutex_);
  const auto entry = TRY(find(owner, id, Direction::download));
  if (offset > entry->size) return fail(kBadTransfer, "The file ends at byte {}.", entry->size);
  const SourceFile file = TRY(SourceFile::open(entry->folder->path() / entry->name, entry->name));
  const std::uint64_t left = entry->size - offset;
  std::string piece = TRY(file.read_text(offset, std::min<std::uint64_t>(left, kPieceBytes)));
  if (piece.size() == left) entries_.erase(entry);
  return piece;
}

}  // namespace labport::web
