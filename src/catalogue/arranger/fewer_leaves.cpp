#include "catalogue/arranger/fewer_leaves.h"

#include <algorithm>

namespace labport::catalogue {
namespace {

bool absorb(Filter& kept, const Filter& leaf, bool under_and) {
  if (leaf.test == Test::one_of) {
    const bool excludes_from_document =
        leaf.sense == (leaf.field->level == nullptr ? Sense::fails : Sense::never);
    if (!(under_and ? excludes_from_document : leaf.sense == Sense::passes) ||
        kept.operands.size() + leaf.operands.size() > SqonLimits().values) {
      return false;
    }
    kept.operands.append_range(leaf.operands);
    return true;
  }
  if (leaf.test < Test::gt || leaf.test > Test::lte) return false;
  if (is_stricter(leaf.test, leaf.operands[0], kept.operands[0]) == under_and) {
    kept.operands = leaf.operands;
  }
  return true;
}

void merge_within(Filter& group, const std::vector<const Field*>& facets) {
  if (group.form == Filter::Form::same) return;
  std::map<std::tuple<const Field*, Test, Sense>, std::size_t> latest;
  for (Filter& child : std::exchange(group.children, {})) {
    merge_within(child, facets);
    // Each leaf has its own part in choosing the entries that a nested aggregation counts.
    const auto chooses_entries = [&](const Field* facet) {
      return facet->level != nullptr && facet->outermost_level() == child.field->outermost_level();
    };
    if (child.is_leaf() && std::ranges::none_of(facets, chooses_entries)) {
      const auto [place, is_new] =
          latest.try_emplace({child.field, child.test, child.sense}, group.children.size());
      if (!is_new && absorb(group.children[place->second], child, group.form == Filter::Form::all))
        continue;
      place->second = group.children.size();
    }
    group.children.push_back(std::move(child));
  }
}

}  // namespace

Search with_fewer_leaves(Search search) {
  merge_within(search.filter, search.facets);
  return search;
}

}  // namespace labport::catalogue
