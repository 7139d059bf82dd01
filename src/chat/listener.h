// How a person follows a question while it is answered, and has their say.
#pragma once

#include <functional>

#include "chat/conversation.h"

namespace labport::chat {

// Each may be empty. All are called on the thread that asked, and the calls have no secrets.
struct Listener {
  // A piece of what the model says. It is the answer only if no call follows.
  std::function<void(std::string_view)> on_text;
  std::function<void()> on_restart;                    // The text since the last call is void.
  std::function<void(const MadeCall&)> on_call_begun;  // It has no result yet.
  std::function<void(const MadeCall&)> on_call_ended;
  // Waits for the person's own yes or no, or for a stop. If it is empty there is no person, and
  // whatever needs one is refused.
  std::function<bool(const std::string& question)> consent;
};

}  // namespace labport::chat
