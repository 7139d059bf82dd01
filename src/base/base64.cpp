#include "base/base64.h"

#include <simdutf.h>

namespace labport {

std::string to_base64(std::string_view bytes) {
  std::string text(simdutf::base64_length_from_binary(bytes.size()), '\0');
  simdutf::binary_to_base64(bytes.data(), bytes.size(), text.data());
  return text;
}

std::optional<std::string_view> from_base64(std::string_view text, Scratch& scratch) {
  const std::span<char> room =
      scratch.room(simdutf::maximal_binary_length_from_base64(text.data(), text.size()));
  const simdutf::result decoded = simdutf::base64_to_binary(text.data(), text.size(), room.data());
  if (decoded.error != simdutf::SUCCESS) return std::nullopt;
  return std::string_view(room.data(), decoded.count);
}

}  // namespace labport
