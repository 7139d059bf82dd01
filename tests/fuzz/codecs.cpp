// Any bytes as an array, in any codec: it has its declared length, or is refused.
#include "base/base64.h"
#include "fuzz/target.h"
#include "mzml/arrays/decoder.h"

namespace labport::fuzz {

void try_input(std::string_view input) {
  constexpr std::size_t kMaxBytes = 1U << 14U;
  static mzml::ArrayDecoder decoder(kMaxBytes);
  mzml::ArrayFormat format{
      .transform = static_cast<mzml::Transform>(take_choice(input) %
                                                std::to_underlying(mzml::Transform::unsupported))};
  format.compressor = static_cast<mzml::Compressor>(take_choice(input) % 3);
  const auto dtype = static_cast<mzml::Dtype>(take_choice(input) % 6);
  if (!is_numpress(format.transform)) format.dtype = dtype;
  // Only a term gives a file's array another type than the default. Which term does not matter.
  if (format.dtype != mzml::Dtype::float64) format.encoding = mzml::MsTerm{1000521};
  const std::string text = to_base64(input);
  const auto free = decoder.decode(text, format, std::nullopt);
  const std::size_t size = free ? free->size : input.size() / 4;
  require(!free || free->bytes.size() <= kMaxBytes, "the limit holds");
  const auto exact = decoder.decode(text, format, size);
  require(!exact || exact->size == size, "the length is the declared one");
  for (std::size_t i = 0; exact && format.dtype != mzml::Dtype::string && i < size; ++i)
    std::ignore = exact->number(i);
  require(!free || !decoder.decode(text, format, size + 1), "another length is refused");
}

}  // namespace labport::fuzz
