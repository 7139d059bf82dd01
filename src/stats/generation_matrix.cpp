#include "stats/generation_matrix.h"

#include <algorithm>
#include <array>

namespace labport::stats {

GenerationMatrix::GenerationMatrix(std::span<const Pedigree::Node> nodes, int ploidy)
    : nodes_(nodes), ploidy_(ploidy), last_use_(nodes.size()), slots_(nodes.size()) {
  for (const Pedigree::Node& node : nodes) {
    for (const std::uint32_t parent : node.parents) {
      if (parent != kUnknownParent) last_use_[parent] = node.generation;
    }
  }
  std::vector<double> changes(nodes.empty() ? 0 : nodes.back().generation + 1);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (last_use_[i] == 0) continue;
    changes[nodes[i].generation] += 1;
    changes[last_use_[i]] -= 1;
  }
  double members = 0;
  for (const double change : changes) {
    const double old_size = members * members;
    members += change;
    steps_ += members * members;
    peak_bytes_ = std::max(peak_bytes_, (old_size + (members * members)) * sizeof(double));
  }
}

void GenerationMatrix::add_generation() {
  const std::uint32_t generation = nodes_[added_].generation;
  const auto unknown = static_cast<std::uint32_t>(members_.size());
  const std::size_t old_width = members_.size() + 1;
  // Each new row is the mean of two old ones: a line's parents', or for one that stays its own.
  std::vector<std::array<std::uint32_t, 2>> sources;
  for (const std::uint32_t node : std::exchange(members_, {})) {
    if (last_use_[node] <= generation) continue;
    members_.push_back(node);
    sources.push_back({slots_[node], slots_[node]});
  }
  for (; added_ < nodes_.size() && nodes_[added_].generation == generation; ++added_) {
    if (last_use_[added_] == 0) continue;
    members_.push_back(added_);
    std::ranges::transform(
        nodes_[added_].parents, sources.emplace_back().begin(),
        [&](std::uint32_t parent) { return parent == kUnknownParent ? unknown : slots_[parent]; });
  }
  const std::size_t width = members_.size() + 1;
  std::vector<double> values(width * width);
  std::vector<double> to_old(old_width);
  for (std::uint32_t i = 0; i < members_.size(); ++i) {
    for (std::size_t j = 0; j < old_width; ++j) {
      to_old[j] =
          values_[(sources[i][0] * old_width) + j] + values_[(sources[i][1] * old_width) + j];
    }
    for (std::size_t j = 0; j < members_.size(); ++j) {
      values[(i * width) + j] = (to_old[sources[j][0]] + to_old[sources[j][1]]) / 4;
    }
    values[(i * width) + i] = 1 + ((ploidy_ - 1) * nodes_[members_[i]].inbreeding);
    slots_[members_[i]] = i;
  }
  values_ = std::move(values);
}

}  // namespace labport::stats
