#pragma once

#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace labport::app::sample {

// Draws that are the same with every compiler and library, which those of <random>'s distributions
// are not. Draw once in an expression, as the order of its operands is the compiler's choice.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // From 0 up to, but without, 1.
  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }
  std::size_t below(std::size_t count) { return engine_() % count; }

  // Close to normal, with a mean of 0.
  double normal(double deviation) {
    double sum = -6;
    for (int i = 0; i < 12; ++i) sum += uniform();
    return sum * deviation;
  }

  std::vector<double> normals(std::size_t count, double deviation) {
    std::vector<double> values(count);
    for (double& value : values) value = normal(deviation);
    return values;
  }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace labport::app::sample
