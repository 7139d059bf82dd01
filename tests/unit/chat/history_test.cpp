#include "chat/history.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/json.h"
#include "chat/reasons.h"
#include "chat/results.h"
#include "support/results.h"

namespace labport::test {
namespace {

using Role = chat::Message::Role;

json::object result_with_rows(std::size_t count) {
  json::array rows;
  for (std::size_t i = 0; i < count; ++i)
    rows.push_back(json::object{{"n", i}, {"warnings", "a cell"}});
  return {
      {"rows", rows},
      {"dataframe", json::object{{"tableName", "t"}, {"warnings", json::array{"Page 7 failed."}}}},
      {"incomplete", true}};
}

chat::Turn random_turn(std::size_t number) {
  chat::Turn turn{.question = fmt::format("Question {}", number)};
  turn.rounds.resize(*rc::gen::inRange<std::size_t>(0, 3));
  for (chat::Round& round : turn.rounds) {
    round.calls.resize(*rc::gen::inRange<std::size_t>(1, 3));
    for (chat::MadeCall& call : round.calls) {
      call = {.tool = "q",
              .ok = true,
              .result = result_with_rows(*rc::gen::inRange<std::size_t>(0, 60))};
    }
  }
  return turn;
}

RC_GTEST_PROP(ChatHistory, FitsKeepsTheQuestionAndAnswersEveryCall, ()) {
  std::vector<chat::Turn> turns;
  for (std::size_t left = *rc::gen::inRange<std::size_t>(1, 5); left > 0; --left) {
    turns.push_back(random_turn(turns.size()));
    if (left > 1 && *rc::gen::arbitrary<bool>()) turns.back().error.emplace();
    if (left > 1 && !turns.back().error) turns.back().answer = "An answer";
  }
  const auto max_bytes = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(2000, 20'000));
  const chat::History history = value_of(chat::history_within(turns, max_bytes));
  RC_ASSERT(history.bytes <= max_bytes);

  std::vector<std::string> questions;
  std::size_t unanswered = 0;
  bool is_whole = true;
  std::optional<Role> previous;
  for (const chat::Message& message : history.messages) {
    if (message.role == Role::tool) {
      RC_ASSERT(unanswered-- > 0U);
      RC_ASSERT(message.text.contains("Page 7 failed.") && message.text.contains("incomplete"));
      is_whole &= message.text == to_text(message.calls.front().result);
    } else {
      RC_ASSERT(std::exchange(unanswered, message.calls.size()) == 0U);
      RC_ASSERT(previous != message.role);
    }
    if (message.role == Role::user) questions.push_back(message.text);
    previous = message.role;
  }
  RC_ASSERT(unanswered == 0U && history.messages.front().role == Role::user);
  RC_ASSERT(questions.back() == turns.back().question);
  RC_ASSERT((is_whole && questions.size() == turns.size()) || !history.cuts.empty());
}

TEST(ChatHistory, AQuestionThatCannotFitIsRefusedAndNotCut) {
  const std::vector<chat::Turn> turns{{.question = std::string(5000, 'a')}};
  EXPECT_TRUE(chat::history_within(turns, 4000).error().is(chat::kWindowFull));
}

TEST(ChatResults, ACellCannotPoseAsAWarning) {
  EXPECT_THAT(chat::warnings_in("q", result_with_rows(2)), testing::ElementsAre("Page 7 failed."));
}

TEST(ChatResults, AShortenedListSaysHowMuchIsMissing) {
  const auto [result, is_cut] = chat::shortened(result_with_rows(1000), 1000);
  const std::span<const json::value> rows = array_at(result, "rows");
  EXPECT_TRUE(is_cut && to_text(result).size() <= 1000 && rows.size() > 10);
  EXPECT_EQ(rows.back().as_string(), fmt::format("… and {} more", 1001 - rows.size()));
}

TEST(ChatResults, AListShortenedTwiceStillCountsFromTheWhole) {
  const json::object once = chat::shortened(result_with_rows(1000), 5000).result;
  const json::object twice = chat::shortened(once, 1000).result;
  const std::span<const json::value> rows = array_at(twice, "rows");
  EXPECT_EQ(rows.back().as_string(), fmt::format("… and {} more", 1001 - rows.size()));
}

}  // namespace
}  // namespace labport::test
