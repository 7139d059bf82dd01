// Lets one upload at a time write to a study. A host that gives up on a slow call may make it again
// at once, and the second must then see what the first has stored.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "base/work.h"

namespace labport::brapi {

// Thread-safe. It must outlive its locks.
class StudyLocks {
  using Key = std::pair<std::string, std::string>;

  struct Release {
    Key key;

    void operator()(StudyLocks* locks) const {
      const std::scoped_lock guard(locks->mutex_);
      locks->held_.erase(key);
      locks->released_.notify_all();
    }
  };

 public:
  using Lock = std::unique_ptr<StudyLocks, Release>;

  // Waits until no other call holds the study's lock. Fails only if `work` is cancelled.
  [[nodiscard]] Result<Lock> acquire(const std::string& server_url, const std::string& study,
                                     const Work& work) {
    Key key(server_url, study);
    std::unique_lock guard(mutex_);
    released_.wait(guard, work.stop, [&] { return !held_.contains(key); });
    TRY(work.check());
    held_.insert(key);
    return Lock(this, Release{std::move(key)});
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any released_;
  std::set<Key> held_;  // Guarded by mutex_.
};

}  // namespace labport::brapi
