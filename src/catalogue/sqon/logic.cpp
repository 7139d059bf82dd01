#include "catalogue/sqon/logic.h"

#include <algorithm>

namespace labport::catalogue {
namespace {

Logic around(Logic::Form form, Logic child, const Field* field = nullptr) {
  Logic parent{.form = form, .field = field};
  parent.children.push_back(std::move(child));
  return parent;
}

Logic listed(const Field& field, std::span<const Operand> operands) {
  Logic logic{.form = field.is_textual() ? Logic::Form::terms : Logic::Form::ranges,
              .field = &field};
  std::vector<RankRange> ranges;
  for (const Operand& one : operands) {
    if (field.is_textual()) logic.terms.push_back(one.text);
    if (!field.is_textual() && one.low <= one.high) ranges.emplace_back(one.low, one.high);
  }
  std::ranges::sort(ranges, {}, &RankRange::low);
  for (const RankRange& range : ranges) {
    if (logic.ranges.empty() || range.low > logic.ranges.back().high) logic.ranges.push_back(range);
    logic.ranges.back().high = std::max(logic.ranges.back().high, range.high);
  }
  return logic;
}

Logic test_logic(const Filter& leaf) {
  const auto ranged = [&](RankRange range) {
    return Logic{.form = Logic::Form::ranges, .field = leaf.field, .ranges = {range}};
  };
  Logic each;
  switch (leaf.test) {
    case Test::one_of:
      return listed(*leaf.field, leaf.operands);
    case Test::each_of:
      for (const Operand& one : leaf.operands) {
        each.children.push_back(listed(*leaf.field, {&one, 1}));
      }
      return each;
    case Test::gt:
      return ranged({.low = leaf.operands[0].high, .open = true});
    case Test::gte:
      return ranged({.low = leaf.operands[0].low});
    case Test::lt:
      return ranged({.high = leaf.operands[0].low, .open = true});
    case Test::lte:
      return ranged({.high = leaf.operands[0].high});
    case Test::between:
      return ranged({.low = leaf.operands[0].low, .high = leaf.operands[1].high});
    case Test::pattern:
      return {.form = Logic::Form::pattern, .field = leaf.field, .pattern = leaf.pattern};
    case Test::present:
      break;
  }
  return {.form = Logic::Form::present, .field = leaf.field};
}

Logic on_entry(const Filter& leaf) {
  return leaf.sense == Sense::passes ? test_logic(leaf)
                                     : around(Logic::Form::none, test_logic(leaf));
}

Logic lifted(Logic logic, const Field* level) {
  for (; level != nullptr; level = level->level)
    logic = around(Logic::Form::nested, std::move(logic), level);
  return logic;
}

Logic on_document(const Filter& leaf) {
  const Field* level = leaf.field->level;
  if (leaf.sense == Sense::never) return around(Logic::Form::none, lifted(test_logic(leaf), level));
  Logic logic = on_entry(leaf);
  if (leaf.test != Test::each_of) return lifted(std::move(logic), level);
  for (Logic& each : logic.children) each = lifted(std::move(each), level);
  return logic;
}

Logic on_same_entries(const Filter& same) {
  Logic root;
  for (const Filter& leaf : same.children) {
    Logic* at = &root;
    for (const Field* level : leaf.field->levels()) {
      const auto shared = std::ranges::find(at->children, level, &Logic::field);
      at = shared != at->children.end()
               ? &*shared
               : &at->children.emplace_back(Logic{.form = Logic::Form::nested, .field = level});
    }
    at->children.push_back(on_entry(leaf));
  }
  return root;
}

// Nothing if no part of it is left.
std::optional<Filter> without(const Filter& filter, const Field& field, bool& dropped) {
  if (filter.is_leaf() && filter.field == &field && filter.test != Test::pattern) {
    dropped = true;
    return std::nullopt;
  }
  if (filter.children.empty()) return filter;
  Filter rest{.form = filter.form, .field = filter.field};
  for (const Filter& child : filter.children) {
    if (auto kept = without(child, field, dropped)) rest.children.push_back(*std::move(kept));
  }
  if (rest.children.empty()) return std::nullopt;
  return rest;
}

}  // namespace

Logic logic_of(const Filter& filter) {
  if (filter.is_leaf()) return on_document(filter);
  if (filter.form == Filter::Form::same) return on_same_entries(filter);
  Logic logic;
  if (filter.form == Filter::Form::any) logic.form = Logic::Form::any;
  if (filter.form == Filter::Form::none) logic.form = Logic::Form::none;
  for (const Filter& child : filter.children) logic.children.push_back(logic_of(child));
  return logic;
}

Logic EntryRule::logic() const {
  Logic all;
  Logic any{.form = Logic::Form::any};
  for (const Filter* leaf : all_of) all.children.push_back(on_entry(*leaf));
  for (const Filter* leaf : any_of) any.children.push_back(on_entry(*leaf));
  if (!any_of.empty()) all.children.push_back(std::move(any));
  return all;
}

FacetScope scope_of(const Filter& filter, const Field& field, bool filters_itself) {
  FacetScope scope;
  scope.documents =
      filters_itself ? filter : without(filter, field, scope.drops_own_leaves).value_or(Filter());
  for (const Field* level : field.levels()) {
    EntryRule& rule = scope.entries.emplace_back(level);
    for (const Filter* leaf : filter.leaves()) {
      const bool own = leaf->field == &field && !leaf->is_wildcard();
      if (leaf->field->level != level || (own && !filters_itself)) continue;
      if (leaf->picks) rule.any_of.push_back(leaf);
      if (leaf->required && level == field.level) rule.all_of.push_back(leaf);
    }
    // What passes all of those passes any of these.
    if (!rule.all_of.empty() && std::ranges::any_of(rule.all_of, &Filter::picks)) {
      rule.any_of.clear();
    }
  }
  return scope;
}

}  // namespace labport::catalogue
