// What an observed value means on its variable's scale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "brapi/phenotypes/scale.h"

namespace labport::brapi {

struct ScaledValue {
  enum class Kind : std::uint8_t {
    missing,
    off_scale,
    number,  // A quantity or a rank, which has a mean.
    text,    // Anything else that the scale admits, such as a nominal code. Also a word among
             // numbers.
  };

  Kind kind = Kind::missing;
  double number = 0;
  std::string_view text;  // As sent, or the category that it names. It borrows from the arguments.

  [[nodiscard]] static ScaledValue of(const std::optional<std::string>& value, const Scale& scale);

  [[nodiscard]] bool is_number() const { return kind == Kind::number; }
  [[nodiscard]] bool is_score() const { return kind == Kind::number || kind == Kind::text; }
};

// How many values of one variable are of each kind.
struct ValueCounts {
  std::int64_t numbers = 0;
  std::int64_t texts = 0;
  std::int64_t missing = 0;
  std::int64_t off_scale = 0;
  std::string example_text;
  std::string example_off_scale;

  void add(const ScaledValue& value);

  // Warns of the values that were sent but count in no mean. `columns` are as in Caveat.
  void report(std::string_view variable, const Scale& scale,
              const std::vector<std::string>& columns, Caveats& caveats) const;
};

}  // namespace labport::brapi
