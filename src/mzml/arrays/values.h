#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "mzml/arrays/format.h"

namespace labport::mzml {

static_assert(std::endian::native == std::endian::little, "mzML arrays are used as stored");

// A decoded array, in its stored type. It is a view, which lasts until its decoder's next call.
struct ArrayValues {
  Dtype dtype = Dtype::float64;
  std::size_t size = 0;
  std::string_view bytes;

  [[nodiscard]] bool is_integer() const { return dtype == Dtype::int64 || dtype == Dtype::int32; }

  // Exact, except for 64-bit integers beyond 2^53. Not for strings.
  [[nodiscard]] double number(std::size_t index) const {
    if (dtype == Dtype::float64) return load<double>(bytes, index);
    if (dtype == Dtype::float32) return load<float>(bytes, index);
    return is_integer() ? static_cast<double>(integer(index)) : half_float(index);
  }

  // Values `first` up to `last`, each exactly: a number, or a string for text, for a large integer
  // and for NaN, Infinity and -Infinity.
  [[nodiscard]] std::vector<json::value> exact(std::size_t first, std::size_t last) const;

 private:
  [[nodiscard]] std::int64_t integer(std::size_t index) const {
    return dtype == Dtype::int64 ? load<std::int64_t>(bytes, index)
                                 : load<std::int32_t>(bytes, index);
  }
  [[nodiscard]] double half_float(std::size_t index) const;
};

}  // namespace labport::mzml
