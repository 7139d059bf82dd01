#include "mzml/bytes/byte_stream.h"

#include "base/bytes.h"

namespace labport::mzml {

Result<std::string> ByteStream::read_text(std::size_t size) {
  std::string text(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const std::size_t got = TRY(read(std::span(text).subspan(filled)));
    if (got == 0) break;
    filled += got;
  }
  text.resize(filled);
  return text;
}

Result<void> ByteStream::skip(std::uint64_t count) {
  constexpr std::uint64_t kStep = std::uint64_t{256} << 10U;
  Scratch scratch;
  while (count > 0) {
    const std::size_t got = TRY(read(scratch.room(std::min(count, kStep))));
    if (got == 0) break;
    count -= got;
  }
  return {};
}

Result<std::size_t> PlainStream::read(std::span<char> out) {
  const std::size_t got = TRY(file_.read_at(offset_, out));
  offset_ += got;
  return got;
}

Result<void> PlainStream::seek(std::uint64_t offset) {
  offset_ = offset;
  return {};
}

}  // namespace labport::mzml
