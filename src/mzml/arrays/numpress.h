// The three MS-Numpress decodings (Teleman et al. 2014, doi:10.1074/mcp.O114.037879).
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/error.h"
#include "mzml/arrays/format.h"

namespace labport::mzml {

// The most bytes in which any of the three can hold `count` values.
[[nodiscard]] constexpr std::size_t numpress_max_bytes(std::size_t count) {
  return 16 + (5 * count);
}

// The most values that `bytes` bytes can hold.
[[nodiscard]] constexpr std::size_t numpress_max_values(std::size_t bytes) { return 2 * bytes; }

// Returns how many values `bytes` holds, and writes those that fit to `out` as doubles.
[[nodiscard]] Result<std::size_t> decode_numpress(Transform transform, std::string_view bytes,
                                                  std::span<char> out);

}  // namespace labport::mzml
