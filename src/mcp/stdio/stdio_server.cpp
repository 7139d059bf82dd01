#include "mcp/stdio/stdio_server.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <mutex>

#include "base/json.h"
#include "mcp/stdio/line_framer.h"

namespace labport::mcp {
namespace {

constexpr std::chrono::seconds kPatienceAtEnd{10};

// All messages share the one stream, so one channel serves them all.
class LineChannel final : public Channel {
 public:
  explicit LineChannel(Fd output) : output_(std::move(output)) {}

  void send(const json::object& message) override { write(to_text(message)); }

  void finish(std::optional<json::value> reply) override {
    if (reply) write(to_text(*reply));
  }

 private:
  void write(std::string line) {
    line += '\n';
    const std::scoped_lock lock(mutex_);
    // A client that no longer reads has gone, and its input is about to end.
    std::ignore = write_all(output_.get(), line, "to the client");
  }

  std::mutex mutex_;
  Fd output_;  // Guarded by mutex_.
};

Result<void> read_to_end(int input, LineFramer& framer, const std::stop_token& stop) {
  Pipe wake = TRY(Pipe::open());
  const std::stop_callback on_stop(stop, [&] { wake.write_end = Fd(); });
  std::string buffer(std::size_t{64} << 10U, '\0');
  while (!stop.stop_requested()) {
    std::array<pollfd, 2> watched{
        {{.fd = input, .events = POLLIN}, {.fd = wake.read_end.get(), .events = POLLIN}}};
    if (::poll(watched.data(), watched.size(), -1) <= 0 || watched[0].revents == 0) continue;
    const ssize_t got = ::read(input, buffer.data(), buffer.size());
    if (got > 0) {
      framer.feed({buffer.data(), static_cast<std::size_t>(got)});
    } else if (got == 0) {
      framer.finish();
      break;
    } else if (errno != EINTR && errno != EAGAIN) {
      return fail_errno("read from the client");
    }
  }
  return {};
}

}  // namespace

Result<Fd> take_standard_output() {
  Fd output(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!output || ::dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
    return fail_errno("take standard output");
  }
  return output;
}

Result<void> serve_stdio(Dispatcher& dispatcher, int input, Fd output,
                         const std::stop_token& stop) {
  const Sender sender{.caller = {.owner = "default"},
                      .session = std::make_shared<Session>(),
                      .channel = std::make_shared<LineChannel>(std::move(output))};
  LineFramer framer(dispatcher.limits().bytes, [&](std::optional<std::string_view> line) {
    if (line) {
      dispatcher.receive(*line, sender);
    } else {
      dispatcher.refuse_oversized(*sender.channel);
    }
  });
  Result<void> outcome = read_to_end(input, framer, stop);
  sender.session->close(kPatienceAtEnd, stop);
  return outcome;
}

}  // namespace labport::mcp
