// Questions about the sample data whose answers are known, and the marking of a model's answers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace labport::app::sample {

struct KnownAnswer {
  std::string_view question;
  std::string_view answer;  // A number, or a name with a digit in it.
  double tolerance = 0;
};

[[nodiscard]] std::span<const KnownAnswer> known_answers();

// Follows each question, so that a reply can be marked without being understood.
inline constexpr std::string_view kAnswerFormat =
    "End with a line that has only ANSWER: and the one number or name.";

// The word with a digit after the last "ANSWER:", or else in the last line. Nothing if there are
// several, so that a list of guesses earns no mark.
[[nodiscard]] std::optional<std::string> final_value(std::string_view reply);
[[nodiscard]] bool is_right(const KnownAnswer& known, std::string_view value);

}  // namespace labport::app::sample
