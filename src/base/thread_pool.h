#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace labport {

// Runs tasks in the order posted, on threads that it starts only when all others are busy.
// Thread-safe. The destructor waits for every task. Tasks must not throw.
class ThreadPool {
 public:
  using Task = std::move_only_function<void()>;

  explicit ThreadPool(std::size_t max_threads) : max_threads_(max_threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ThreadPool(ThreadPool&&) = delete;
  ThreadPool& operator=(ThreadPool&&) = delete;
  ~ThreadPool();

  void post(Task task);

 private:
  void serve();

  const std::size_t max_threads_;
  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  std::deque<Task> queue_;
  std::size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace labport
