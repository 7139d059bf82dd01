#include "base/base64.h"

#include <simdutf.h>

namespace labport {

std::string to_base64(std::string_view bytes) {
  std::string text(simdutf::base64_length_from_binary(bytes.size()), '\0');
  simdutf::binary_to_base64(bytes.data(), bytes.size(), text.data());
  return text;
}

bool has_only_base64_characters(std::string_view text) {
  return all_bytes(text, [](std::uint8_t c) {
    const bool letter = static_cast<std::uint8_t>((c | 0x20U) - 'a') < 26;
    const bool slash_or_digit = static_cast<std::uint8_t>(c - '/') < 11;
    return one_if(letter) | one_if(slash_or_digit) | one_if(c == '+') | one_if(c == '=');
  });
}

std::optional<std::string_view> from_base64(std::string_view text, Scratch& scratch) {
  const std::span<char> room =
      scratch.room(simdutf::maximal_binary_length_from_base64(text.data(), text.size()));
  const simdutf::result decoded = simdutf::base64_to_binary(text.data(), text.size(), room.data());
  if (decoded.error != simdutf::SUCCESS) return std::nullopt;
  return std::string_view(room.data(), decoded.count);
}

}  // namespace labport
