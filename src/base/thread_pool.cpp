#include "base/thread_pool.h"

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
      threads_.emplace_back([this] { serve(); });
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
