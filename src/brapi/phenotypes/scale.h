// The scale of an observation variable: which values it admits, and what kind they are.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace labport::brapi {

enum class ScaleType : std::uint8_t {
  // Text, a duration, or a type that is unknown or not stated. Such values may well be numbers:
  // Breedbase calls every trait that has no format "Text".
  other,
  numerical,
  ordinal,
  nominal,  // Categories or codes in no order, which have no mean even if spelt as numbers.
  date,
};

struct Category {
  std::string value;
  std::string label;  // Empty if the server gives none.
};

struct Scale {
  ScaleType type = ScaleType::other;
  std::optional<double> minimum;
  std::optional<double> maximum;
  std::vector<Category> categories;
  bool several_categories = false;  // One value may name several, as in "Crack:Rot".

  // Reads the `scale` of a variable's record. What the record does not state is not limited.
  [[nodiscard]] static Scale of(const json::object& variable);

  // The category that `value` names, or null. "3.0" names the category "3".
  [[nodiscard]] const Category* category(std::string_view value) const;

  // Why the scale does not admit `value`, as a sentence, or nothing if it does.
  [[nodiscard]] std::optional<std::string> violation(std::string_view value) const;
};

}  // namespace labport::brapi
