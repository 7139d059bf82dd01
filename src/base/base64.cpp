#include "base/base64.h"

#include <simdutf.h>

namespace labport {

std::string to_base64(std::string_view bytes) {
  std::string text(simdutf::base64_length_from_binary(bytes.size()), '\0');
  simdutf::binary_to_base64(bytes.data(), bytes.size(), text.data());
  return text;
}

bool has_only_base64_characters(std::string_view text) {
  // Without branches, and in blocks of a fixed size, so that the compiler uses vector instructions.
  const auto count_strangers = [](auto octets) {
    std::uint8_t strangers = 0;
    for (const std::uint8_t c : octets) {
      const std::uint8_t letter = static_cast<std::uint8_t>((c | 0x20U) - 'a') < 26 ? 1 : 0;
      const std::uint8_t digit_or_slash = static_cast<std::uint8_t>(c - '/') < 11 ? 1 : 0;
      const std::uint8_t sign = (c == '+' ? 1 : 0) | (c == '=' ? 1 : 0);
      strangers += static_cast<std::uint8_t>(1U ^ (letter | digit_or_slash | sign));
    }
    return strangers;
  };
  constexpr std::size_t kBlock = 240;
  std::span<const unsigned char> rest = as_octets(text);
  for (; rest.size() >= kBlock; rest = rest.subspan(kBlock)) {
    if (count_strangers(rest.first<kBlock>()) != 0) return false;
  }
  return count_strangers(rest) == 0;
}

std::optional<std::string_view> from_base64(std::string_view text, Scratch& scratch) {
  const std::span<char> room =
      scratch.room(simdutf::maximal_binary_length_from_base64(text.data(), text.size()));
  const simdutf::result decoded = simdutf::base64_to_binary(text.data(), text.size(), room.data());
  if (decoded.error != simdutf::SUCCESS) return std::nullopt;
  return std::string_view(room.data(), decoded.count);
}

}  // namespace labport
