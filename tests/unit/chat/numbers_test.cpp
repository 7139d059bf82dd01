#include "chat/numbers.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/json.h"
#include "support/results.h"

namespace labport::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> unverified(std::string_view answer, std::string_view result) {
  chat::KnownNumbers known;
  known.add_result(value_of(parse_json(result)));
  return known.unknown_in(answer);
}

TEST(AnswerNumbers, RoundingAndOtherSpellingsAreKnown) {
  constexpr std::string_view kResult =
      R"({"rows": [{"n": "1234567", "mean": 12.3456, "p": 1.26e-5, "share": 0.452, "d": -3.5}]})";
  for (const char* answer : {"1,234,567", "1.2 million", "about 1,230,000", "12", "12.35.", "45%",
                             "1.3e-5", "1.3 × 10⁻⁵", "1.3 × 10^-5", "0.000013", ".45", "45.2 %",
                             "fell by 3.5", "−3.5", "(-3.5)", "3.5-12"}) {
    EXPECT_THAT(unverified(answer, kResult), IsEmpty()) << answer;
  }
  for (const char* answer :
       {"1,234,568", "13", "12.36", "10", "1.4e-5", "45", "-12.3", "1,000,000"}) {
    EXPECT_THAT(unverified(answer, kResult), ElementsAre(answer));
  }
}

TEST(AnswerNumbers, NamesAndListMarkersAreNoNumbers) {
  EXPECT_THAT(unverified("1. TP53 at S1_1000\n  2) df_9f3\n### 3. run7", "{}"), IsEmpty());
  EXPECT_THAT(unverified("(http://127.0.0.1:80/a/2) has 9", "{}"), ElementsAre("9"));
  EXPECT_THAT(unverified("There are 7. Or 7, or 8mg", "{}"), ElementsAre("7", "8"));
}

TEST(AnswerNumbers, ADateIsOneValueAndTheTimeOfACallVouchesForNothing) {
  constexpr std::string_view kResult =
      R"({"sown": "2024-03-05T10:11:12Z", "createdAt": "2026-12-29T18:20:00Z"})";
  EXPECT_THAT(unverified("2024-03-05, in 2024", kResult), IsEmpty());
  EXPECT_THAT(unverified("5 or 11 on 2024-03-06, 2026", kResult),
              ElementsAre("5", "11", "2024-03-06", "2026"));
}

RC_GTEST_PROP(AnswerNumbers, ARoundedValueIsKnownAndItsNeighboursAreNot, ()) {
  const double value = *rc::gen::inRange(-5'000'000, 5'000'000) / 997.0;
  const int digits = *rc::gen::inRange(1, 6);
  const std::string result = fmt::format("[{}]", value);
  RC_ASSERT(unverified(fmt::format("It is {:.{}f}.", value, digits), result).empty());
  const double other = value + std::copysign(2 * std::pow(10.0, -digits), value);
  RC_ASSERT(unverified(fmt::format("It is {:.{}f}.", other, digits), result).size() == 1U);
}

RC_GTEST_PROP(AnswerNumbers, TextThatRepeatsTheQuestionIsKnown, ()) {
  const auto text =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string("0019.,-e% \nTk")));
  chat::KnownNumbers known;
  known.add_text(text);
  RC_ASSERT(known.unknown_in(text).empty());
}

}  // namespace
}  // namespace labport::test
