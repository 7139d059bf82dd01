#pragma once

#include <string>
#include <string_view>

namespace labport::catalogue {

// Matches whole values, in time that is at worst the product of the two lengths.
class Pattern {
 public:
  static constexpr std::size_t kMaxCharacters = 200;

  Pattern() = default;
  // `*`, `?` and `\`, in any ASCII case.
  [[nodiscard]] static Pattern wildcard(std::string_view text);
  // An `in` value with an asterisk: `*` and `.`, in the case given.
  [[nodiscard]] static Pattern starred(std::string_view text);

  [[nodiscard]] bool matches(std::string_view value) const;
  [[nodiscard]] bool ignores_case() const { return ignores_case_; }
  [[nodiscard]] bool empty() const { return parts_.empty(); }

  // In another syntax, with a backslash before each ASCII mark that is to be taken literally.
  [[nodiscard]] std::string spelled(std::string_view any_one, std::string_view any_run) const;

 private:
  void add(char16_t part);

  std::u16string parts_;  // A byte each, or one of two marks above 255.
  bool ignores_case_ = false;
};

// A wildcard that matches `value`, whatever it holds.
[[nodiscard]] std::string escaped_wildcard(std::string_view value);

}  // namespace labport::catalogue
