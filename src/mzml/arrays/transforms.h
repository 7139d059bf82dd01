// Undoing the rearrangements that help zlib and zstd. `width` is the bytes of one value.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/error.h"
#include "mzml/arrays/format.h"

namespace labport::mzml {

// `bytes` holds every value's first byte, then every second byte, and so on.
[[nodiscard]] std::string_view unshuffle(std::string_view bytes, std::size_t width, Scratch& out);

// `bytes` holds the offset of its indices, its number of entries, the entries and the indices.
// Writers differ on an index's width near 256 entries, so `count`, the declared length, decides it.
[[nodiscard]] Result<std::string_view> expand_dictionary(std::string_view bytes, std::size_t width,
                                                         std::optional<std::size_t> count,
                                                         std::size_t max_count, Scratch& out);

// The most bytes that a dictionary of `count` values can take.
[[nodiscard]] constexpr std::size_t dictionary_max_bytes(std::size_t count, std::size_t width) {
  return 16 + (count * (width + 8));
}

// Adds each prediction back, in the stored precision.
[[nodiscard]] Result<std::string_view> undo_prediction(std::string_view bytes,
                                                       const ArrayFormat& format, Scratch& out);

}  // namespace labport::mzml
