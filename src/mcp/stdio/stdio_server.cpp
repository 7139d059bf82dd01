#include "mcp/stdio/stdio_server.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/json.h"
#include "base/platform.h"
#include "mcp/request_span.h"
#include "mcp/stdio/line_framer.h"
#include "mcp/unread_replies.h"

namespace labport::mcp {
namespace {

constexpr std::chrono::seconds kPatienceAtEnd{10};

// All messages share the one stream, so one channel serves them all.
//
// The first thread with a line to write becomes the writer, and others queue their lines for it and
// return. So a client that stops reading blocks one thread, and costs no more memory than the
// queue.
class LineChannel final : public Channel {
 public:
  LineChannel(Fd output, std::size_t max_unread_bytes)
      : output_(std::move(output)), max_unread_bytes_(max_unread_bytes) {}

  void send(const json::object& message) override {
    std::string line = to_text(message);
    enqueue(std::move(line), std::unique_lock(mutex_));
  }

  void finish(std::optional<json::value> reply) override {
    if (!reply) return;
    std::string line = to_text(*reply);
    std::unique_lock lock(mutex_);
    if (!fits_unread(unread_bytes_, line.size(), max_unread_bytes_)) {
      to_text(dropped_reply(*reply)).swap(line);
    }
    enqueue(std::move(line), std::move(lock));
  }

 private:
  void enqueue(std::string line, std::unique_lock<std::mutex> lock) {
    // Only small lines can find the queue full, and a waiting one holds little.
    drained_.wait(lock, [this] { return unread_bytes_ <= max_unread_bytes_; });
    line += '\n';
    unread_bytes_ += line.size();
    queue_.push_back(std::move(line));
    if (std::exchange(writing_, true)) return;
    while (!queue_.empty()) {
      const std::string next = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      // A write fails only when the client has gone, and then its input is about to end.
      std::ignore = write_all(output_.get(), next, "to the client");
      lock.lock();
      unread_bytes_ -= next.size();
      drained_.notify_all();
    }
    writing_ = false;
  }

  const Fd output_;
  const std::size_t max_unread_bytes_;
  std::mutex mutex_;  // Guards all below.
  std::condition_variable drained_;
  std::deque<std::string> queue_;
  std::size_t unread_bytes_ = 0;  // Queued, or being written.
  bool writing_ = false;
};

Result<void> read_to_end(int input, LineFramer& framer, const std::stop_token& stop) {
  Pipe wake = TRY(platform::open_pipe());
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
  const Sender sender{.caller = {.owner = kLocalOwner},
                      .session = std::make_shared<Session>(),
                      .channel = std::make_shared<LineChannel>(
                          std::move(output), dispatcher.limits().unread_reply_bytes)};
  LineFramer framer(dispatcher.limits().bytes, [&](std::optional<std::string_view> line) {
    if (line) {
      dispatcher.receive(*line, sender);
    } else {
      dispatcher.refuse_oversized(*sender.channel);
    }
  });
  const auto began_at = std::chrono::steady_clock::now();
  Result<void> outcome = read_to_end(input, framer, stop);
  sender.session->close(kPatienceAtEnd, stop);
  measure_session(Peer().transport, began_at);
  return outcome;
}

}  // namespace labport::mcp
