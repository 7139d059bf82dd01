#include "mzml/arrays/transforms.h"

#include <cstdint>

#include "mzml/reasons.h"

namespace labport::mzml {
namespace {

template <class Float>
void add_predictions(std::span<char> values, bool linear) {
  const std::string_view view(values.data(), values.size());
  const auto at = [&](std::size_t i) { return load<Float>(view, i); };
  for (std::size_t i = 2; i < values.size() / sizeof(Float); ++i) {
    // Left to right, as the writers' own decoders add: another order rounds differently.
    store<Float>(values, i,
                 linear ? at(i) + (2 * at(i - 1)) - at(i - 2) - at(1) : at(i) + at(i - 1) - at(0));
  }
}

std::size_t narrowest_index_width(std::uint64_t entries) {
  std::size_t width = 1;
  while (width < sizeof(entries) && (entries >> (8 * width)) != 0) width *= 2;
  return width;
}

}  // namespace

std::string_view unshuffle(std::string_view bytes, std::size_t width, Scratch& out) {
  const std::span<char> values = out.room(bytes.size());
  const std::size_t count = bytes.size() / width;
  for (std::size_t part = 0; part < width; ++part) {
    for (std::size_t i = 0; i < count; ++i) values[(i * width) + part] = bytes[(part * count) + i];
  }
  return {values.data(), values.size()};
}

Result<std::string_view> expand_dictionary(std::string_view bytes, std::size_t width,
                                           std::optional<std::size_t> count, std::size_t max_count,
                                           Scratch& out) {
  constexpr std::size_t kHeader = 2 * sizeof(std::uint64_t);
  if (bytes.size() < kHeader) return fail(kDecodeError, "its dictionary has no header");
  const auto indices_at = load<std::uint64_t>(bytes, 0);
  const auto entry_count = load<std::uint64_t>(bytes, 1);
  if (entry_count > bytes.size() || indices_at > bytes.size() ||
      indices_at != kHeader + (entry_count * width)) {
    return fail(kDecodeError, "its dictionary's header does not fit its data type or size");
  }
  const std::string_view entries = bytes.substr(kHeader, entry_count * width);
  const std::string_view indices = bytes.substr(indices_at);

  // With 256 entries both one byte and two are in use; with 255, one byte is or two are.
  const std::size_t usual_width = narrowest_index_width(entry_count);
  std::size_t index_width = usual_width;
  for (const std::size_t candidate : {1U, 2U, 4U, 8U}) {
    if (count && *count * candidate == indices.size()) index_width = candidate;
  }
  const std::size_t length = indices.size() / index_width;
  if (indices.size() % index_width != 0) return fail(kDecodeError, "its last index is cut short");
  if (length > max_count) {
    return fail(kArrayLengthMismatch, "it decodes to {} values, more than {}", length, max_count);
  }

  const std::span<char> values = out.room(length * width);
  for (std::size_t i = 0; i < length; ++i) {
    std::uint64_t entry = 0;
    for (std::size_t part = 0; part < index_width; ++part) {
      entry |= std::uint64_t{as_octets(indices)[(part * length) + i]} << (8 * part);
    }
    if (entry >= entry_count) return fail(kDecodeError, "an index points outside its dictionary");
    for (std::size_t part = 0; part < width; ++part) {
      values[(i * width) + part] = entries[(part * entry_count) + entry];
    }
  }
  return std::string_view(values.data(), values.size());
}

Result<std::string_view> undo_prediction(std::string_view bytes, const ArrayFormat& format,
                                         Scratch& out) {
  const std::span<char> values = out.room(bytes.size());
  std::ranges::copy(bytes, values.begin());
  const bool linear = format.transform == Transform::linear_prediction;
  if (format.dtype == Dtype::float64) {
    add_predictions<double>(values, linear);
  } else if (format.dtype == Dtype::float32) {
    add_predictions<float>(values, linear);
  } else {
    return fail(kUnsupportedCodec, "prediction is defined for 32- and 64-bit floats only");
  }
  return std::string_view(values.data(), values.size());
}

}  // namespace labport::mzml
