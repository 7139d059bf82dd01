#include "base/lineage.h"

#include <set>

#include "base/dates.h"
#include "base/file_content.h"

namespace labport {

LineageInput LineageInput::of_file(std::string name, const fs::path& path, const FileStamp& stamp) {
  return {.file = std::move(name),
          .revision = stamp.revision(),
          .content = {std::make_shared<const FileContent>(path, stamp)}};
}

LineageInput LineageInput::of_url(std::string url) {
  return {.url = std::move(url), .time = iso_time(std::chrono::system_clock::now())};
}

// A long chain would overflow the stack if each link freed the next. So the outermost destructor
// on a thread frees them all in a loop, and the inner ones only hand it their parents.
Lineage::~Lineage() {
  thread_local std::vector<Ptr>* to_free = nullptr;
  if (to_free != nullptr) {
    std::ranges::move(parents_, std::back_inserter(*to_free));
    return;
  }
  to_free = &parents_;
  while (!parents_.empty()) {
    const Ptr parent = std::move(parents_.back());
    parents_.pop_back();
  }
  to_free = nullptr;
}

Lineage::Ptr Lineage::renamed(std::string dataframe) const {
  LineageStep step = step_;
  step.dataframe = std::move(dataframe);
  return std::make_shared<const Lineage>(std::move(step), parents_);
}

std::vector<const LineageStep*> Lineage::steps() const {
  std::vector<const LineageStep*> all;
  for (const Lineage* node : nodes()) all.push_back(&node->step_);
  return all;
}

std::vector<const Lineage*> Lineage::nodes() const {
  struct Visit {
    const Lineage* lineage;
    std::size_t next_parent = 0;
  };
  std::vector<const Lineage*> ordered;
  std::set<const Lineage*> seen{this};
  for (std::vector<Visit> path{{.lineage = this}}; !path.empty();) {
    auto& [lineage, next_parent] = path.back();
    if (next_parent == lineage->parents_.size()) {
      ordered.push_back(lineage);
      path.pop_back();
    } else if (const Lineage* parent = lineage->parents_[next_parent++].get();
               seen.insert(parent).second) {
      path.push_back({.lineage = parent});
    }
  }
  return ordered;
}

}  // namespace labport
