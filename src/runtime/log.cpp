#include "runtime/log.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "base/dates.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_reflection.h"

namespace labport::runtime {
namespace {

constexpr std::size_t kMostPending = std::size_t{1} << 20U;
constexpr std::chrono::milliseconds kGathering{10};

std::string line_of(LogLevel level, std::string_view event, const json::object& fields) {
  return fmt::format(R"({{"time":"{}","level":"{}","event":"{}"{}{}{})",
                     iso_time(std::chrono::system_clock::now()), enum_name(level), event,
                     fields.empty() ? "" : ",", std::string_view(to_text(fields)).substr(1), '\n');
}

// In pieces that a writable pipe takes whole, so that a reader who has stopped cannot keep the
// process from ending.
void write_lines(int descriptor, std::string_view lines, const std::stop_token& stop) {
  constexpr int kPatienceMs = 1000;
  while (!lines.empty()) {
    pollfd watched{.fd = descriptor, .events = POLLOUT};
    if (::poll(&watched, 1, kPatienceMs) <= 0) {
      if (stop.stop_requested()) return;
      continue;
    }
    std::string_view piece = lines.substr(0, PIPE_BUF);
    if (piece.contains('\n')) piece = piece.substr(0, piece.rfind('\n') + 1);
    if (!write_all(descriptor, piece, "the log")) return;
    lines.remove_prefix(piece.size());
  }
}

}  // namespace

class Log::Output {
 public:
  using Writer = std::function<void(std::string_view lines, const std::stop_token&)>;

  Output(LogLevel least, Writer writer)
      : least_(least),
        writer_(std::move(writer)),
        thread_([this](const std::stop_token& stop) { deliver(stop); }) {}

  [[nodiscard]] bool wants(LogLevel level) const { return level >= least_; }

  void add(std::string_view line) {
    std::unique_lock lock(mutex_);
    if (pending_.size() > kMostPending) {
      ++dropped_;
      return;
    }
    const bool first = pending_.empty();
    pending_ += line;
    lock.unlock();
    if (first) filled_.notify_one();
  }

 private:
  void deliver(const std::stop_token& stop) {
    std::string lines;
    std::unique_lock lock(mutex_);
    while (filled_.wait(lock, stop, [this] { return !pending_.empty(); })) {
      lines.swap(pending_);
      const std::size_t dropped = std::exchange(dropped_, 0);
      lock.unlock();
      if (dropped > 0) lines += line_of(LogLevel::warning, "log_overflow", {{"dropped", dropped}});
      writer_(lines, stop);
      lines.clear();
      if (!stop.stop_requested()) std::this_thread::sleep_for(kGathering);
      lock.lock();
    }
  }

  const LogLevel least_;
  const Writer writer_;
  std::mutex mutex_;  // Guards pending_ and dropped_.
  std::condition_variable_any filled_;
  std::string pending_;
  std::size_t dropped_ = 0;
  std::jthread thread_;  // Last, so that it ends before the rest goes.
};

Log::Log() = default;
Log::~Log() = default;

void Log::add_standard_error(LogLevel least) {
  outputs_.push_back(std::make_unique<Output>(least, std::bind_front(write_lines, STDERR_FILENO)));
}

Result<void> Log::add_file(const LogSettings& settings) {
  if (!settings.directory) return {};
  LogFile opened = TRY(LogFile::open(settings));
  auto writer = [file = std::move(opened), was_failing = false](
                    std::string_view lines, const std::stop_token& stop) mutable {
    const Result<void> written = file.append(lines);
    if (std::exchange(was_failing, !written) || written) return;
    write_lines(STDERR_FILENO,
                line_of(LogLevel::error, "log_file_failed", {{"message", written.error().message}}),
                stop);
  };
  outputs_.push_back(std::make_unique<Output>(settings.least, std::move(writer)));
  return {};
}

bool Log::wants(LogLevel level) const {
  return std::ranges::any_of(outputs_, [&](const auto& output) { return output->wants(level); });
}

void Log::write(LogLevel level, std::string_view event, const json::object& fields) {
  if (!wants(level)) return;
  const std::string line = line_of(level, event, fields);
  for (const auto& output : outputs_) {
    if (output->wants(level)) output->add(line);
  }
}

}  // namespace labport::runtime
