#pragma once

#include <optional>
#include <stop_token>
#include <string>

namespace labport::app {

// Lines of standard input, in a wait that a stop can end.
class LineReader {
 public:
  // Nothing at the end of the input, or once stopped.
  [[nodiscard]] std::optional<std::string> next(const std::stop_token& stop);

  // Forgets what was typed ahead at a terminal, so that it cannot answer a question not yet shown.
  void discard_typed();

 private:
  std::string unread_;
};

}  // namespace labport::app
