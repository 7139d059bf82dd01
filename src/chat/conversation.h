// What was asked, done and answered. The names of the members are a stored format, and the keys
// that `labport ask --json` and the page show.
//
// A call is recorded together with its result. So whenever a question ends, even by Stop, the
// history made from these is one that every provider accepts.
#pragma once

#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "base/error.h"

namespace labport::chat {

struct Failure {
  std::string reason;
  std::string message;
  std::string hint;

  [[nodiscard]] static Failure of(const Error& error) {
    return {.reason = std::string(error.reason.id),
            .message = error.message,
            .hint = std::string(error.reason.hint)};
  }

  // For printing. It refers to this object.
  [[nodiscard]] Error as_error() const {
    return {.reason = {.id = reason, .code = ErrorCode::unavailable, .hint = hint},
            .message = message};
  }
};

// A tool call that the model asked for.
struct MadeCall {
  std::string id;
  std::string tool;
  json::object arguments;  // As the model gave them. Empty if they were not JSON.
  bool ok = false;
  json::object result;  // Shortened, with its caveats kept, if it passed the result budget.
  std::optional<std::string> png;  // A figure, in base64.
  std::vector<std::string> warnings;
  std::optional<Failure> error;
};

// What a model thought before it replied, which its provider wants back as it came.
struct Reasoning {
  std::string key;  // The key that held `text`.
  std::string text;
  std::vector<json::object> blocks;  // Anthropic's whole content, if some of it was thinking.
};

// One reply of the model that called tools.
struct Round {
  std::string text;
  Reasoning reasoning;
  std::vector<MadeCall> calls;
};

struct Turn {
  std::string question;
  std::string asked_at;
  std::vector<Round> rounds;
  std::string answer;  // Markdown, and not to be trusted. Empty if there is an `error`.
  Reasoning reasoning;
  // The tools' own warnings, whatever the model said, and then labport's about the conversation.
  std::vector<std::string> warnings;
  std::vector<std::string> unverified_numbers;  // As the answer spells them.
  std::optional<Failure> error;

  // Those of every round, in order.
  [[nodiscard]] auto calls() const {
    return rounds | std::views::transform(&Round::calls) | std::views::join;
  }
};

struct Conversation {
  std::string id;
  std::vector<Turn> turns;
  std::vector<std::string> wanted_tools;  // Those that the model asked for or used, latest first.
};

}  // namespace labport::chat
