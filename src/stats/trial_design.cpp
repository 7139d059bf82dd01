#include "stats/trial_design.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace labport::stats {
namespace {

// The levels of `codes` within each level of `scope`, for the plots that have a code.
ModelTerm nest_codes(const Codes& scope, const Codes& codes) {
  Codes kept_scope = scope;
  bool some_lack_it = false;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] != kNoEffect) continue;
    kept_scope[i] = kNoEffect;
    some_lack_it = true;
  }
  ModelTerm term = combine_codes({kept_scope, codes});
  if (some_lack_it) std::ranges::replace(term.effect_of, --term.effects, kNoEffect);
  return term;
}

// For each environment, how many plots have the row and column of an earlier one in their scope.
std::vector<std::size_t> repeated_places(const TrialLayout& layout, const ModelTerm& environments,
                                         const Codes& scope) {
  const ModelTerm places = combine_codes({scope, layout.row, layout.column});
  std::vector<bool> taken(places.effects);
  std::vector<std::size_t> repeats(environments.effects);
  for (std::size_t i = 0; i < scope.size(); ++i) {
    if (layout.row[i] == kNoEffect || layout.column[i] == kNoEffect) continue;
    if (taken[places.effect_of[i]]) ++repeats[environments.effect_of[i]];
    taken[places.effect_of[i]] = true;
  }
  return repeats;
}

// For each plot, a code for the area within which its row and column are numbered.
Codes numbering_scopes(const TrialLayout& layout, TrialDesign& design) {
  const ModelTerm& environments = design.environments;
  Codes scopes = environments.effect_of;
  const std::vector<std::size_t> in_environment = repeated_places(layout, environments, scopes);
  const Codes& cells = design.cells.effect_of;
  const Codes blocks = combine_codes({cells, layout.block}).effect_of;
  const std::vector<std::size_t> in_cell = repeated_places(layout, environments, cells);
  const std::vector<std::size_t> in_block = repeated_places(layout, environments, blocks);

  std::vector<const Codes*> scope_in(environments.effects, &environments.effect_of);
  for (std::size_t e = 0; e < environments.effects; ++e) {
    design.numbering.plots_sharing_a_place += in_block[e];
    if (in_environment[e] == 0) {
      ++design.numbering.by_environment;
    } else if (in_cell[e] > 0 && in_block[e] == 0) {
      ++design.numbering.by_block;
      scope_in[e] = &blocks;
    } else {
      ++design.numbering.by_replicate;
      scope_in[e] = &cells;
    }
  }
  for (std::size_t i = 0; i < scopes.size(); ++i) scopes[i] = (*scope_in[scopes[i]])[i];
  return combine_codes({environments.effect_of, scopes}).effect_of;
}

// Whether all plots of a level of `levels` have the same effect of `term`.
bool is_constant_within(const ModelTerm& term, const ModelTerm& levels) {
  std::vector<std::optional<std::uint32_t>> first(levels.effects);
  for (std::size_t i = 0; i < term.effect_of.size(); ++i) {
    const std::uint32_t level = levels.effect_of[i];
    if (level == kNoEffect) {
      if (term.effect_of[i] != kNoEffect) return false;
    } else if (!first[level]) {
      first[level] = term.effect_of[i];
    } else if (first[level] != term.effect_of[i]) {
      return false;
    }
  }
  return true;
}

void add_term_if_supported(TrialDesign& design, TrialTerm kind, ModelTerm term) {
  using enum OmittedTerm::Cause;
  if (term.effects == 0) return;
  const auto without = static_cast<std::size_t>(std::ranges::count(term.effect_of, kNoEffect));
  if (term.effects + without == term.effect_of.size()) {
    design.omitted.push_back({.term = kind, .cause = one_plot_a_level});
    return;
  }
  if (is_constant_within(term, design.cells)) {
    design.omitted.push_back({.term = kind, .cause = constant_in_replicates});
    return;
  }
  for (std::size_t t = 0; t < design.terms.size(); ++t) {
    if (is_constant_within(term, design.terms[t]) && is_constant_within(design.terms[t], term)) {
      design.omitted.push_back({.term = kind, .cause = repeats_another, .other = design.kinds[t]});
      return;
    }
  }
  design.kinds.push_back(kind);
  design.terms.push_back(std::move(term));
}

}  // namespace

// Union-find, in which a group's first area is its root.
Codes link_areas(const ModelTerm& areas, const ModelTerm& lines) {
  Codes parent(areas.effects);
  std::ranges::iota(parent, 0U);
  const auto root_of = [&](std::uint32_t area) {
    while (parent[area] != area) area = parent[area] = parent[parent[area]];
    return area;
  };
  Codes area_of_line(lines.effects, kNoEffect);
  for (std::size_t i = 0; i < lines.effect_of.size(); ++i) {
    std::uint32_t& known = area_of_line[lines.effect_of[i]];
    if (known == kNoEffect) known = areas.effect_of[i];
    const std::uint32_t one = root_of(known);
    const std::uint32_t other = root_of(areas.effect_of[i]);
    parent[std::max(one, other)] = std::min(one, other);
  }
  Codes group_of(areas.effects);
  std::uint32_t groups = 0;
  for (std::uint32_t area = 0; area < areas.effects; ++area) {
    const std::uint32_t root = root_of(area);
    group_of[area] = root == area ? groups++ : group_of[root];
  }
  return group_of;
}

ModelTerm combine_codes(std::initializer_list<std::span<const std::uint32_t>> parts) {
  const std::size_t count = parts.begin()->size();
  ModelTerm term{.effect_of = Codes(count), .effects = count == 0 ? 0U : 1U};
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed(count);
  for (const std::span<const std::uint32_t> part : parts) {
    if (std::ranges::adjacent_find(part, std::ranges::not_equal_to()) == part.end()) continue;
    for (std::uint32_t i = 0; i < count; ++i)
      keyed[i] = {(std::uint64_t{term.effect_of[i]} << 32U) | part[i], i};
    std::ranges::sort(keyed, {}, &std::pair<std::uint64_t, std::uint32_t>::first);
    term.effects = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (i == 0 || keyed[i].first != keyed[i - 1].first) ++term.effects;
      term.effect_of[keyed[i].second] = term.effects - 1;
    }
  }
  return term;
}

TrialDesign design_trial(const TrialLayout& layout) {
  TrialDesign design{.environments = combine_codes({layout.environment}),
                     .cells = combine_codes({layout.environment, layout.replicate}),
                     .kinds = {TrialTerm::genotype},
                     .terms = {combine_codes({layout.genotype})}};
  design.cells.random = false;
  if (design.environments.effects > 1) {
    add_term_if_supported(design, TrialTerm::genotype_environment,
                          combine_codes({layout.environment, layout.genotype}));
  }
  add_term_if_supported(design, TrialTerm::block, nest_codes(design.cells.effect_of, layout.block));
  const Codes scopes = numbering_scopes(layout, design);
  add_term_if_supported(design, TrialTerm::row, nest_codes(scopes, layout.row));
  add_term_if_supported(design, TrialTerm::column, nest_codes(scopes, layout.column));

  design.set_of_cell = link_areas(design.cells, design.lines());
  design.sets = std::ranges::max(design.set_of_cell) + 1;
  design.set_of_line.resize(design.lines().effects);
  for (std::size_t i = 0; i < layout.genotype.size(); ++i)
    design.set_of_line[design.lines().effect_of[i]] = design.set_of_cell[design.cells.effect_of[i]];
  return design;
}

}  // namespace labport::stats
