#include "cache/entry_writer.h"

#include <unistd.h>

#include <algorithm>
#include <random>

namespace labport::cache {
namespace {

// Blocks are summed and written while they are in the core's cache.
constexpr std::size_t kWriteBytes = 64 * kBlockBytes;

}  // namespace

EntryWriter::EntryWriter(std::shared_ptr<Folder> folder, Key key, Draft draft)
    : folder_(std::move(folder)), key_(std::move(key)), draft_(std::move(draft)) {
  std::ranges::copy(key_.digest(), trailer_.key_digest.begin());
  std::random_device random;
  trailer_.salt = std::uniform_int_distribution<std::uint64_t>()(random);
}

EntryWriter::~EntryWriter() {
  if (draft_.file) ::unlink(draft_.path.c_str());
}

void EntryWriter::begin_array(std::string_view name) {
  align();
  directory_.push_back({.offset = trailer_.body_bytes, .name_bytes = name.size()});
  names_ += name;
}

void EntryWriter::append_bytes(std::string_view bytes) {
  directory_.back().bytes += bytes.size();
  write_to_body(bytes);
}

void EntryWriter::align() {
  write_to_body(std::string(-trailer_.body_bytes % kArrayAlignment, '\0'));
}

void EntryWriter::write_to_body(std::string_view bytes) {
  trailer_.body_bytes += bytes.size();
  while (!bytes.empty() && status_) {
    const std::string_view piece = bytes.substr(0, kWriteBytes - pending_.size());
    bytes.remove_prefix(piece.size());
    if (piece.size() == kWriteBytes) {
      write_blocks(piece);
    } else if (pending_.append(piece).size() == kWriteBytes) {
      write_blocks(pending_);
      pending_.clear();
    }
  }
}

void EntryWriter::write_blocks(std::string_view blocks) {
  for (std::size_t at = 0; at < blocks.size(); at += kBlockBytes) {
    checksums_.push_back(
        block_checksum(blocks.substr(at, kBlockBytes), trailer_.salt, checksums_.size()));
  }
  write_to_file(blocks);
}

void EntryWriter::write_to_file(std::string_view bytes) {
  if (status_) status_ = folder_->make_room_to_write(file_bytes_, bytes.size());
  if (status_) status_ = write_all(draft_.file.get(), bytes, "to the cache");
  file_bytes_ += bytes.size();
}

Result<void> EntryWriter::publish() && {
  align();
  trailer_.directory_offset = trailer_.body_bytes;
  trailer_.array_count = directory_.size();
  write_to_body(bytes_of<DirectoryRow>(directory_));
  write_to_body(names_);
  write_blocks(pending_);
  trailer_.checksum = trailer_checksum(trailer_);
  write_to_file(bytes_of<std::uint64_t>(checksums_));
  write_to_file(bytes_of<Trailer>({&trailer_, 1}));
  TRY(status_);
  TRY(folder_->publish(draft_, file_bytes_, key_.file_name()));
  draft_.file = Fd();
  return {};
}

}  // namespace labport::cache
