// Finding the numbers of an answer that the model may have made up, or worked out by itself.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/error.h"

namespace labport::chat {

// The numbers that results and questions hold.
class KnownNumbers {
 public:
  void add_text(std::string_view text);
  // Its numbers, and those in its texts, but not its times of making or its generated names.
  void add_result(const json::value& result);
  void add(const KnownNumbers& other);
  // Whatever their signs.
  void remove(const KnownNumbers& other);

  // Each once, as spelt. A number is known if it is a known one rounded to the digits shown, or to
  // two or more significant digits; or if it is a percentage of a known fraction. Digits in a name,
  // such as TP53, or in a URL, and the numbering of a list are no numbers.
  [[nodiscard]] std::vector<std::string> unknown_in(std::string_view answer) const;

 private:
  [[nodiscard]] bool has_near(double value, double tolerance) const;

  std::set<double> numbers_;
  std::set<std::string, std::less<>> dates_;
};

}  // namespace labport::chat
