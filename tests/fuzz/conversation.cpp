// Any JSON as a stored conversation: it can be stored again and continued with each provider, in a
// history that fits its window.
#include "base/catching.h"
#include "base/from_json.h"
#include "base/json.h"
#include "base/json_reflection.h"
#include "chat/history.h"
#include "chat/numbers.h"
#include "chat/secrets.h"
#include "fuzz/target.h"

namespace labport::fuzz {
namespace {

void check_numbers(const chat::Turn& turn) {
  chat::KnownNumbers known;
  known.add_text(turn.question);
  for (const chat::Round& round : turn.rounds) {
    for (const chat::MadeCall& call : round.calls) known.add_result(call.result);
  }
  for (const std::string& number : known.unknown_in(turn.answer)) {
    require(turn.answer.contains(number), "an unknown number is spelt as in the answer");
  }
}

}  // namespace

void try_input(std::string_view input) {
  const std::size_t max_bytes = 20 * take_choice(input);
  Result<chat::Conversation> conversation = catching([&]() -> Result<chat::Conversation> {
    return from_json<chat::Conversation>(TRY(parse_json(input)));
  });
  if (!conversation) return;
  const chat::Secrets secrets(*conversation);
  for (chat::Turn& turn : conversation->turns) {
    check_numbers(turn);
    turn = secrets.masked(std::move(turn));
  }
  const json::value stored = to_json(*conversation);
  require(to_json(from_json<chat::Conversation>(json::value(stored))) == stored, "it reads back");

  conversation->turns.push_back({.question = "And then?"});
  const Result<chat::History> history = chat::history_within(conversation->turns, max_bytes);
  if (!accepted(history)) return;
  require(history->bytes <= max_bytes, "the history fits");
  for (const chat::Protocol& protocol :
       {chat::openai_protocol(), chat::anthropic_protocol(), chat::ollama_protocol()}) {
    const json::object body = protocol.body({.messages = history->messages}, {}, {});
    require(parse_json(to_text(body), 2 * kDefaultJsonDepth).has_value(), "a request is JSON");
  }
}

}  // namespace labport::fuzz
