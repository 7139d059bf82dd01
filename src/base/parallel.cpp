#include "base/parallel.h"

#include <algorithm>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "base/catching.h"

namespace labport {

std::size_t worker_threads() {
  // Beyond this, reading is bound by memory and disks, and a shared machine has other users.
  constexpr std::size_t kMostThreads = 16;
  static const std::size_t threads =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, kMostThreads);
  return threads;
}

Result<void> parallel_for(std::size_t count, std::size_t threads,
                          const std::function<Result<void>(std::size_t)>& step) {
  std::mutex mutex;  // Guards the next three.
  std::size_t next = 0;
  std::size_t first_failed = count;
  Result<void> outcome;

  const auto take_steps = [&] {
    std::unique_lock lock(mutex);
    while (next < count && outcome) {
      const std::size_t index = next++;
      lock.unlock();
      Result<void> result = catching([&] { return step(index); });
      lock.lock();
      if (!result && index < first_failed) {
        first_failed = index;
        outcome = std::move(result);
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      for (std::size_t i = 1; i < std::min(threads, count); ++i) helpers.emplace_back(take_steps);
    } catch (const std::system_error&) {  // NOLINT(*-empty-catch): fewer threads do the same work.
    }
    take_steps();
  }
  return outcome;
}

}  // namespace labport
