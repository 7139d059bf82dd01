#include "mzml/arrays/values.h"

#include <cmath>
#include <limits>

#include "base/json.h"

namespace labport::mzml {

double ArrayValues::half_float(std::size_t index) const {
  const unsigned bits = load<std::uint16_t>(bytes, index);
  const unsigned fraction = bits & 0x3FFU;
  const auto exponent = static_cast<int>((bits >> 10U) & 0x1FU);
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400U, exponent - 25);
  if (exponent == 0x1F) {
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  }
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

std::vector<json::value> ArrayValues::exact(std::size_t first, std::size_t last) const {
  std::vector<json::value> values;
  if (dtype == Dtype::string) {
    std::string_view rest = bytes;
    for (std::size_t i = 0; i < last; ++i) {
      const std::string_view text = rest.substr(0, rest.find('\0'));
      if (i >= first) values.emplace_back(text);
      rest.remove_prefix(text.size() + 1);
    }
    return values;
  }
  for (std::size_t i = first; i < last; ++i) {
    // to_text() spells the doubles that are not finite.
    values.push_back(is_integer() ? exact_integer(integer(i)) : json::value(number(i)));
  }
  return values;
}

}  // namespace labport::mzml
