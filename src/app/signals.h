#pragma once

#include <csignal>
#include <mutex>
#include <stop_token>
#include <thread>

namespace labport::app {

// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, so that work ends tidily and leaves no
// part file behind. A second signal ends the process at once. A signal that was ignored when the
// process started, as SIGHUP is under nohup, stays ignored. A closed pipe or a file size limit
// becomes an error from write(). Make one before any other thread starts.
class StopOnSignal {
 public:
  StopOnSignal();
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  StopOnSignal(StopOnSignal&&) = delete;
  StopOnSignal& operator=(StopOnSignal&&) = delete;
  ~StopOnSignal();

  [[nodiscard]] std::stop_token token() const;

  // After a SIGINT, makes token() a new one that the next signal stops. False after any other.
  [[nodiscard]] bool resume_after_interrupt();

 private:
  mutable std::mutex mutex_;  // Guards these two.
  std::stop_source stop_;
  int last_signal_ = 0;
  sigset_t signals_{};
  std::jthread waiter_;
};

}  // namespace labport::app
