// Keeps the credentials in a model's calls out of all that is stored or shown.
#pragma once

#include "chat/conversation.h"

namespace labport::chat {

class Secrets {
 public:
  // The values of the arguments that are named like credentials, in any call of any turn. They are
  // found by name, so that a call which failed its checks is covered too.
  explicit Secrets(const Conversation& conversation);

  void add_from(const json::object& arguments);
  [[nodiscard]] bool empty() const { return secrets_.empty(); }

  // With each secret replaced wherever it stands, as in the question that gave it to the model.
  [[nodiscard]] MadeCall masked(MadeCall call) const;
  [[nodiscard]] Turn masked(Turn turn) const;
  void mask(std::string& text) const;

 private:
  void gather(const json::value& value, bool is_secret);
  void mask(json::value& value, bool is_argument) const;
  void mask(Reasoning& reasoning) const;
  void mask(std::optional<Failure>& failure) const;

  std::vector<std::string> secrets_;  // The longest first.
};

}  // namespace labport::chat
