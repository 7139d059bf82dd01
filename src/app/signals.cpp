#include "app/signals.h"

#include <pthread.h>

#include <cstdlib>

namespace labport::app {

StopOnSignal::StopOnSignal() {
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(ignored, SIG_IGN);
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  waiter_ = std::jthread([this](const std::stop_token& closing) {
    constexpr int kShellSignalBase = 128;
    for (int signal = 0; sigwait(&signals_, &signal) == 0 && !closing.stop_requested();) {
      if (!stop_.request_stop()) std::_Exit(kShellSignalBase + signal);
    }
  });
}

StopOnSignal::~StopOnSignal() {
  waiter_.request_stop();
  pthread_kill(waiter_.native_handle(), SIGINT);
}

}  // namespace labport::app
