#include "app/sample/known_answers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "base/text.h"

namespace labport::app::sample {
namespace {

constexpr auto kKnownAnswers = std::to_array<KnownAnswer>({
    {"How many mzML runs are there?", "13"},
    {"One injection failed, and has almost no signal. Which run is it?", "synthetic_leaf_04"},
    {"How many MS2 spectra does the run synthetic_leaf_01 have?", "46"},
    {"How many spectra are there in all the runs together?", "2116"},
    {"At how many seconds does m/z 195.0877 peak in the run synthetic_leaf_01?", "96", 0.5},
    {"Which run has the tallest MS1 peak of proline, m/z 116.0706?", "synthetic_leaf_05"},
    {"How many root samples does the catalogue samples have?", "12"},
    {"In the catalogue samples, which line's leaf was injected twice?", "L04"},
    {"How many of the patients died?", "137"},
    {"How many of the patients are women who smoke?", "53"},
    {"What is the patients' mean age, to one decimal?", "63.66", 0.05},
    {"For how many patients is the size of the tumour missing?", "17"},
    {"How many patients have a mutation in TP53?", "84"},
    {"How many patients have mutations in both TP53 and KRAS?", "18"},
    {"What is the patients' Kaplan-Meier median survival, in months to one decimal?", "34.4", 0.05},
    {"How many plots do the two barley studies have together?", "72"},
    {"Which barley line has the highest mean grain yield?", "L05"},
    {"By how many t/ha does barley's mean grain yield in the south exceed that in the north, to "
     "one decimal?",
     "0.8", 0.01},
    {"Which is the female parent of the barley line L04?", "P1"},
    {"What is the mean grain yield of the line whose leaf was run as synthetic_leaf_13.mzML, in "
     "t/ha to one decimal?",
     "6.9", 0.01},
});

}  // namespace

std::span<const KnownAnswer> known_answers() { return kKnownAnswers; }

std::optional<std::string> final_value(std::string_view reply) {
  std::string text(trim(reply));
  std::erase_if(text, [](char c) { return std::string_view("*`\"()").contains(c); });
  const std::size_t mark = to_lower(text).rfind("answer:");
  text.erase(0, mark != std::string::npos ? text.find(':', mark) + 1 : text.rfind('\n') + 1);
  text = std::string(trim(text));
  text = text.substr(0, text.find('\n'));

  std::optional<std::string> value;
  for (const auto part : std::views::split(text, ' ')) {
    const std::string_view word(part);
    if (word.find_first_of("0123456789") == std::string_view::npos) continue;
    if (value) return std::nullopt;
    value = word.substr(0, word.find_last_not_of(".,;\r") + 1);
  }
  return value;
}

bool is_right(const KnownAnswer& known, std::string_view value) {
  std::string given = to_lower(value);
  const std::optional<double> expected = parse_finite(known.answer);
  if (!expected)
    return given == to_lower(known.answer) || given == to_lower(known.answer) + ".mzml";
  constexpr std::size_t kGroup = 4;  // A comma and three digits.
  if (given.size() > kGroup && given[given.size() - kGroup] == ',') std::erase(given, ',');
  const std::optional<double> number = parse_finite(given);
  return number && std::abs(*number - *expected) <= known.tolerance;
}

}  // namespace labport::app::sample
