#include "mzml/cached/packing.h"

#include <algorithm>

namespace labport::mzml {

bool Unpacker::refill(std::size_t at_least) {
  if (!array_) return false;
  const std::size_t size =
      std::max(at_least, std::min(kPackingBufferBytes, array_->size() - offset_));
  const Result<std::span<const char>> bytes = array_->read_into(scratch_, offset_, size);
  if (bytes) {
    unread_ = std::string_view(*bytes);
  } else {
    give_up();
  }
  return bytes.has_value();
}

void Unpacker::give_up() {
  if (array_) array_ = entry_.reject();
  unread_ = {};
}

}  // namespace labport::mzml
