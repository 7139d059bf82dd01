#include "base/thread_pool.h"

#include <system_error>

namespace labport {

ThreadPool::~ThreadPool() {
  std::vector<std::jthread> threads;
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    threads.swap(threads_);
  }
  changed_.notify_all();
}

void ThreadPool::post(Task task) {
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(task));
    if (queue_.size() > idle_ && threads_.size() < max_threads_ && !closing_) {
      try {
        threads_.emplace_back([this] { serve(); });
      } catch (const std::system_error&) {
        // As in a container that limits threads. The task waits for one of those that there are.
        if (threads_.empty()) throw;
      }
    }
  }
  changed_.notify_one();
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    ++idle_;
    changed_.wait(lock, [this] { return closing_ || !queue_.empty(); });
    --idle_;
    if (queue_.empty()) return;
    Task task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
  }
}

}  // namespace labport
