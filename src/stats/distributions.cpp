#include "stats/distributions.h"

#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace labport::stats {

double normal_two_sided_p(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

double chi_square_p(double statistic, std::size_t degrees) {
  if (statistic <= 0) return 1;
  return boost::math::gamma_q(static_cast<double>(degrees) / 2, statistic / 2);
}

}  // namespace labport::stats
