#include "tables/workbook/text_store.h"

#include <algorithm>

#include "tables/reasons.h"

namespace labport::tables {

Result<void> SpillBuffer::append(std::string_view bytes) {
  constexpr std::size_t kWriteBytes = 1 << 20;
  size_ += bytes.size();
  const std::size_t kept = std::min(bytes.size(), memory_bytes_ - head_.size());
  head_ += bytes.substr(0, kept);
  unwritten_ += bytes.substr(kept);
  return unwritten_.size() < kWriteBytes ? Result<void>() : flush();
}

Result<void> SpillBuffer::flush() {
  if (!writer_) writer_ = TRY(ScratchFile::create(path_));
  return writer_->append(std::exchange(unwritten_, {}));
}

Result<void> SpillBuffer::seal() {
  if (size_ == head_.size()) return {};
  TRY(flush());
  reader_ = TRY(SourceFile::open(path_, "a temporary file"));
  return {};
}

Result<std::string_view> SpillBuffer::read(std::uint64_t offset, std::size_t size,
                                           std::string& buffer) const {
  const std::string_view in_memory =
      std::string_view(head_).substr(std::min<std::uint64_t>(offset, head_.size()), size);
  if (in_memory.size() == size || !reader_) return in_memory;
  buffer.assign(in_memory).resize(size);
  TRY(reader_->read_at(offset + in_memory.size() - head_.size(),
                       std::span(buffer).subspan(in_memory.size())));
  return buffer;
}

Result<void> SharedStrings::add(std::string_view text) {
  if (ends_.size() == kMostStrings) {
    return fail(kUnsupportedTable, "The workbook has more than {} different texts.", kMostStrings);
  }
  ends_.push_back(bytes_.size() + text.size());
  return bytes_.append(text);
}

Result<std::string_view> SharedStrings::at(std::size_t index) {
  const std::uint64_t begin = index > 0 ? ends_[index - 1] : 0;
  return bytes_.read(begin, ends_[index] - begin, buffer_);
}

}  // namespace labport::tables
