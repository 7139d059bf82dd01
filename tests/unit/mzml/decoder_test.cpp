#include "mzml/arrays/decoder.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/base64.h"
#include "mzml/arrays/numpress.h"
#include "mzml/generators.h"
#include "support/results.h"

namespace labport::test {
namespace {

using mzml::Transform;

// Each integer in the long form that any value may take: a 0, then all eight nibbles.
std::string as_half_bytes(const std::vector<std::uint32_t>& integers) {
  std::vector<std::uint32_t> nibbles;
  for (const std::uint32_t integer : integers) {
    nibbles.push_back(0);
    for (std::uint32_t shift = 0; shift < 32; shift += 4)
      nibbles.push_back((integer >> shift) & 15U);
  }
  if (nibbles.size() % 2 != 0) nibbles.push_back(0);
  std::string bytes;
  for (std::size_t i = 0; i < nibbles.size(); i += 2) {
    bytes += static_cast<char>((nibbles[i] << 4U) | nibbles[i + 1]);
  }
  return bytes;
}

RC_GTEST_PROP(Numpress, PicGivesBackEveryCount, (const std::vector<std::uint32_t>& counts)) {
  mzml::ArrayDecoder decoder(1024);
  const mzml::ArrayValues values = value_of(decoder.decode(
      to_base64(as_half_bytes(counts)), {.transform = Transform::numpress_pic}, counts.size()));
  for (std::size_t i = 0; i < counts.size(); ++i) RC_ASSERT(values.number(i) == counts[i]);
}

RC_GTEST_PROP(ArrayDecoder, AnyBytesGiveTheDeclaredLengthOrAnError, (const std::string& bytes)) {
  constexpr std::size_t kMaxBytes = 256;
  mzml::ArrayDecoder decoder(kMaxBytes);
  for (std::uint8_t transform = 0; transform < std::to_underlying(Transform::unsupported);
       ++transform) {
    mzml::ArrayFormat format{.encoding = mzml::MsTerm{1000523}, .transform = Transform{transform}};
    if (!is_numpress(format.transform)) format.dtype = static_cast<mzml::Dtype>(any_in(0, 5));
    const auto free = decoder.decode(to_base64(bytes), format, std::nullopt);
    const std::size_t size = free ? free->size : any_in(0, 40);
    RC_ASSERT((!free || size * width_of(format.dtype) <= kMaxBytes));
    const auto exact = decoder.decode(to_base64(bytes), format, size);
    RC_ASSERT((exact ? exact->bytes.size() == size * width_of(format.dtype) : !free));
    RC_ASSERT((!free || !decoder.decode(to_base64(bytes), format, size + 1)));
  }
}

}  // namespace
}  // namespace labport::test
