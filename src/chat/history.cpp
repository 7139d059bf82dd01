#include "chat/history.h"

#include "base/json.h"
#include "base/text.h"
#include "chat/reasons.h"
#include "chat/results.h"

namespace labport::chat {
namespace {

constexpr std::size_t kMostResultBytes = 12'000;
constexpr std::size_t kFewestResultBytes = 300;
constexpr std::size_t kMessageOverheadBytes = 40;  // For the role, the ids and the template.

std::size_t size_of(const Message& message) {
  std::size_t bytes = kMessageOverheadBytes + message.text.size();
  if (message.role != Message::Role::assistant) return bytes;
  for (const MadeCall& call : message.calls) {
    bytes += kMessageOverheadBytes + call.tool.size() + to_text(call.arguments).size();
  }
  if (message.reasoning == nullptr) return bytes;
  for (const json::object& block : message.reasoning->blocks) {
    bytes += string_at(block, "thinking").value_or("").size();
  }
  return bytes + message.reasoning->text.size();
}

void add_message(History& history, Message message) {
  history.bytes += size_of(message);
  history.messages.push_back(std::move(message));
}

void add_result(History& history, const MadeCall& call, std::size_t max_bytes) {
  Message message{.role = Message::Role::tool, .calls = {&call, 1}};
  if (call.error) {
    message.text = fmt::format("Error ({}): {} {}", call.error->reason,
                               shorten(call.error->message, max_bytes), call.error->hint);
  } else {
    const Shortened shown = shortened(call.result, max_bytes);
    message.text = to_text(shown.result);
    if (shown.is_cut) {
      history.cuts.push_back(
          fmt::format("The model saw only part of the result of {}.", call.tool));
    }
  }
  add_message(history, std::move(message));
}

// The results of the last round, which the model has yet to read, may be longer than the rest.
History turn_messages(const Turn& turn, std::size_t result_bytes, std::size_t last_result_bytes) {
  History history;
  add_message(history, {.role = Message::Role::user, .text = turn.question});
  for (const Round& round : turn.rounds) {
    add_message(history, {.role = Message::Role::assistant,
                          .text = round.text,
                          .reasoning = &round.reasoning,
                          .calls = round.calls});
    for (const MadeCall& call : round.calls) {
      add_result(history, call, &round == &turn.rounds.back() ? last_result_bytes : result_bytes);
    }
  }
  // Some templates refuse two messages of the user's in a row.
  if (turn.error) {
    add_message(history, {.role = Message::Role::assistant, .text = "(This was not answered.)"});
  } else if (!turn.answer.empty()) {
    add_message(
        history,
        {.role = Message::Role::assistant, .text = turn.answer, .reasoning = &turn.reasoning});
  }
  return history;
}

Result<History> current_turn_within(const Turn& turn, std::size_t full, std::size_t max_bytes) {
  for (std::size_t earlier = full, last = full;;) {
    History history = turn_messages(turn, earlier, last);
    if (history.bytes <= max_bytes) return history;
    if (last == kFewestResultBytes) {
      return fail(kWindowFull, "The question{} too long for the model's window.",
                  turn.rounds.empty() ? " is" : " and its calls are");
    }
    std::size_t& halved = earlier > kFewestResultBytes ? earlier : last;
    halved = std::max(kFewestResultBytes, halved / 2);
  }
}

}  // namespace

Result<History> history_within(std::span<const Turn> turns, std::size_t max_bytes) {
  const std::size_t full = std::clamp(max_bytes / 3, kFewestResultBytes, kMostResultBytes);
  History history = TRY(current_turn_within(turns.back(), full, max_bytes));
  bool shortens = false;
  for (std::size_t left = turns.size() - 1; left > 0; --left) {
    const Turn& turn = turns[left - 1];
    History earlier;
    if (!shortens) earlier = turn_messages(turn, full, full);
    // Whole results take only half the room, so that the rest reaches further back.
    if (shortens || history.bytes + earlier.bytes > (left == 1 ? max_bytes : max_bytes / 2)) {
      shortens = true;
      earlier = turn_messages(turn, kFewestResultBytes, kFewestResultBytes);
    }
    if (history.bytes + earlier.bytes > max_bytes) {
      history.cuts.push_back(fmt::format(
          "To fit its window, the model was not shown the first {} of the earlier questions.",
          left));
      break;
    }
    if (!earlier.cuts.empty()) {
      history.cuts.emplace_back("To fit its window, the model saw only part of earlier results.");
    }
    history.messages.insert_range(history.messages.begin(), earlier.messages);
    history.bytes += earlier.bytes;
  }
  return history;
}

}  // namespace labport::chat
