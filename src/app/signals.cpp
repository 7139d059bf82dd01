#include "app/signals.h"

#include <pthread.h>

#include <cstdlib>

#include "base/platform.h"

namespace labport::app {
namespace {

// The destructor ends the waiting thread with this one, since any of the others may be ignored.
int wake_signal() { return platform::spare_signal(); }

bool is_ignored(int signal) {
  struct sigaction action{};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

StopOnSignal::StopOnSignal() {
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(ignored, SIG_IGN);
  sigemptyset(&signals_);
  sigaddset(&signals_, wake_signal());
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!is_ignored(signal)) sigaddset(&signals_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  waiter_ = std::jthread([this](const std::stop_token& closing) {
    constexpr int kShellSignalBase = 128;
    for (int signal = 0; sigwait(&signals_, &signal) == 0 && !closing.stop_requested();) {
      if (signal == wake_signal()) continue;
      std::unique_lock lock(mutex_);
      last_signal_ = signal;
      std::stop_source stop = stop_;
      lock.unlock();
      if (!stop.request_stop()) std::_Exit(kShellSignalBase + signal);
    }
  });
}

std::stop_token StopOnSignal::token() const {
  const std::scoped_lock lock(mutex_);
  return stop_.get_token();
}

bool StopOnSignal::resume_after_interrupt() {
  const std::scoped_lock lock(mutex_);
  if (last_signal_ == SIGINT) stop_ = std::stop_source();
  return last_signal_ == SIGINT;
}

StopOnSignal::~StopOnSignal() {
  waiter_.request_stop();
  pthread_kill(waiter_.native_handle(), wake_signal());
}

}  // namespace labport::app
