#include "app/commands/line_reader.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <utility>

namespace labport::app {

std::optional<std::string> LineReader::next(const std::stop_token& stop) {
  constexpr int kWaitMilliseconds = 100;
  for (std::array<char, 4096> bytes{}; !stop.stop_requested();) {
    if (const std::size_t end = unread_.find('\n'); end != std::string::npos) {
      std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      return line;
    }
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (::poll(&input, 1, kWaitMilliseconds) <= 0) continue;
    const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count <= 0)
      return unread_.empty() ? std::nullopt : std::optional(std::exchange(unread_, {}));
    unread_.append(bytes.data(), static_cast<std::size_t>(count));
  }
  return std::nullopt;
}

void LineReader::discard_typed() {
  unread_.clear();
  ::tcflush(STDIN_FILENO, TCIFLUSH);
}

}  // namespace labport::app
