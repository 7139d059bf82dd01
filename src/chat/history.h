// A conversation as messages that fit a model's window.
#pragma once

#include "chat/providers/protocol.h"

namespace labport::chat {

struct History {
  std::vector<Message> messages;  // They refer to the turns.
  std::vector<std::string> cuts;  // What the model was not shown, as warnings for the person.
  std::size_t bytes = 0;
};

// The last of `turns` is the one under way, and its question and calls are always there. To fit
// `max_bytes`, earlier results are shortened, then earlier turns left out, oldest first, and then
// the last turn's results shortened. Fails with `model_window_full` if that is not enough.
[[nodiscard]] Result<History> history_within(std::span<const Turn> turns, std::size_t max_bytes);

}  // namespace labport::chat
