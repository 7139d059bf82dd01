#include "workspace/workspace.h"

#include "base/work.h"
#include "project/project.h"

namespace labport::workspace {

Workspace::Workspace(Config config)
    : config_(std::move(config)),
      store_(config_.limits),
      workers_(config_.program, config_.limits) {}

Result<std::shared_ptr<OwnerFolder>> Workspace::folder(const std::string& owner) {
  std::call_once(sweeper_started_, [this] {
    sweeper_ = std::jthread([this](const std::stop_token& stop) {
      for (const Work work{.stop = stop}; work.pause(std::chrono::seconds(1));) {
        workers_.sweep();
        store_.sweep();
        if (config_.storage != nullptr) std::ignore = config_.storage->remove_expired();
      }
    });
  });
  return store_.folder(owner);
}

void Workspace::forget(const std::string& owner) {
  store_.forget(owner);
  workers_.sweep();
}

}  // namespace labport::workspace
