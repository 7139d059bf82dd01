#include "catalogue/sqon/build.h"

#include <algorithm>
#include <set>

#include "catalogue/nearest_values.h"
#include "catalogue/problem_list.h"
#include "catalogue/sqon/describe.h"
#include "catalogue/valueless_matches.h"

namespace labport::catalogue {
namespace {

class ClauseMerger {
 public:
  ClauseMerger(const Schema& schema, const SqonLimits& limits) : schema_(schema), limits_(limits) {}

  // Merges leaves on one field. Nothing under a `not` is merged: there, "either" would exclude more
  // than was asked.
  void merge_within(Sqon& group) {
    if (group.op != Op::and_group && group.op != Op::or_group) return;
    std::map<std::pair<Op, std::string>, Target> targets;
    for (Sqon& child : std::exchange(group.children, {})) {
      merge_within(child);
      if (may_merge(child, group)) {
        const auto [target, is_new] =
            targets.try_emplace({child.op, child.fields.front()}, group.children.size());
        if (!is_new &&
            merge(group.children[target->second.position], target->second, child, group)) {
          continue;
        }
      }
      group.children.push_back(std::move(child));
    }
  }

  ProblemList problems;
  Caveats caveats;

 private:
  struct Target {
    std::size_t position;
    std::set<std::string> listed;  // The leaf's values, filled at its first merge.
  };

  [[nodiscard]] bool may_merge(const Sqon& leaf, const Sqon& group) const {
    if (is_group(leaf.op) || leaf.op == Op::between || leaf.op == Op::wildcard || leaf.pivot) {
      return false;
    }
    // Two cohorts under `and` mean both, never "either".
    if (is_from_cohort(leaf)) return false;
    const bool under_and = group.op == Op::and_group;
    const bool nested = schema_.find(leaf.fields.front())->level != nullptr;
    if (is_bound(leaf.op)) {
      // Which of `now-1y` and a fixed date is stricter changes with time.
      return leaf.values.size() == 1 && !scalar_text(leaf.values.front()).starts_with("now");
    }
    // A pivot binds a list only while it has no special value.
    if (nested && group.pivot && std::ranges::any_of(leaf.values, is_reserved_list_value))
      return false;
    // Each not-in may be met by another entry.
    if (leaf.op == Op::not_in && nested) return false;
    return leaf.op == Op::in ? !leaf.values.empty() : under_and;
  }

  bool merge(Sqon& kept, Target& target, const Sqon& leaf, const Sqon& group) {
    const Field& field = *schema_.find(leaf.fields.front());
    const bool under_and = group.op == Op::and_group;
    if (is_bound(leaf.op)) {
      const auto bound = [&](const Sqon& one) {
        return read_operand(field, one.values.front()).value_or(Operand());
      };
      if (is_stricter(comparison_of(leaf.op), bound(leaf), bound(kept)) == under_and)
        kept.values = leaf.values;
      caveats.warn(fmt::format("The `{}` conditions on {} became one, with the {} bound.",
                               name_of(leaf.op), field.name, under_and ? "stricter" : "looser"));
      return true;
    }
    const bool changes_meaning = leaf.op == Op::in && under_and && kept.values != leaf.values;
    if (changes_meaning && !can_mean_either(kept, leaf, field, group)) return false;
    if (kept.values.size() + leaf.values.size() > limits_.values) return false;
    if (target.listed.empty()) {
      for (const json::value& value : kept.values) target.listed.insert(to_text(value));
    }
    for (const json::value& value : leaf.values) {
      if (target.listed.insert(to_text(value)).second) kept.values.push_back(value);
    }
    caveats.warn(
        fmt::format("The `{}` conditions on {} became one list{}.", name_of(leaf.op), field.name,
                    changes_meaning ? ", meaning either, since it holds a single value" : ""));
    return true;
  }

  bool can_mean_either(const Sqon& kept, const Sqon& leaf, const Field& field, const Sqon& group) {
    // Only top-level clauses are ambiguous. An existing SQON already means "both".
    if (!leaf.place.starts_with("clauses")) return false;
    if (!field.repeats_in_document()) return true;
    if (group.pivot) return false;
    problems.add(fmt::format(
        "{}: {} also has `in` on {}, which {} several values (isArray: {}). For documents with "
        "either value, list both in one `in`. For documents with both, {}.",
        leaf.place, kept.place, field.name,
        field.is_array || field.level != nullptr ? "can hold" : "may hold",
        field.level != nullptr ? "it is nested" : to_text(to_json(field.is_array)),
        field.is_array == true || field.level != nullptr
            ? "use `all`, or pass an `and` of the two to execute_query"
            : "declare isArray and use `all`, or pass an `and` of the two to execute_query"));
    return false;
  }

  const Schema& schema_;
  const SqonLimits& limits_;
};

// Replaces each group that has one child and no pivot with that child. Groups inside a pivoted one
// stay, since a bare `and` there would fall under the pivot.
void unwrap_lone_groups(Sqon& node) {
  if (node.pivot) return;
  std::ranges::for_each(node.children, unwrap_lone_groups);
  for (Sqon& child : node.children) {
    // Arranger itself reads a `not` directly inside another as one.
    if (node.op == Op::not_group && child.op == Op::not_group) child = {.children = {child}};
  }
  if (node.op == Op::not_group || node.children.size() != 1) return;
  const Sqon& child = node.children.front();
  if (!is_group(child.op) || !child.children.empty()) node = Sqon(child);
}

Result<CheckedFilter> filter_or_error(const Sqon& sqon, const Schema& schema) {
  ProblemList problems;
  CheckedFilter checked = check_filter(sqon, schema, problems);
  TRY(problems.check(kInvalidSqon));
  return checked;
}

}  // namespace

Result<BuiltSqon> build_sqon(const BuildRequest& request, const Index& index,
                             const SqonLimits& limits, const Work& work) {
  const Schema& schema = index.schema();
  Clauses clauses = TRY(read_clauses(request.clauses, request.cohorts, index, limits, work));
  BuiltSqon built{.clauseCount = clauses.submitted};
  Caveats caveats = std::move(clauses.caveats);
  Sqon root{.op = request.combination, .children = std::move(clauses.sqons), .place = "clauses"};
  if (request.existing) {
    Sqon existing = TRY(parse_sqon(*request.existing, "existingSqon", limits));
    built.clauseCount += existing.leaf_count();
    if (!TRY(filter_or_error(existing, schema)).filter.is_everything() ||
        existing.leaf_count() > 0) {
      root.children.insert(root.children.begin(), std::move(existing));
    } else if (root.op == Op::or_group) {
      caveats.warn(
          "existingSqon has no conditions and was left out: with `or` it would "
          "match every document.");
    }
  }
  splice_groups(root);
  unwrap_lone_groups(root);
  splice_groups(root);
  ClauseMerger merger(schema, limits);
  merger.merge_within(root);
  TRY(merger.problems.check(kInvalidClauses));
  caveats.append(merger.caveats);
  unwrap_lone_groups(root);
  if (!is_group(root.op)) root = {.children = {root}};
  TRY(check_limits(root, limits));

  const CheckedFilter checked = TRY(filter_or_error(root, schema));
  caveats.append(checked.caveats);
  if (request.look_for_values) TRY(check_listed_values(index, checked.filter, caveats, work));
  built.sqon = write_sqon(root);
  built.summary = describe(checked.filter) +
                  summary_ending(request.count_valueless
                                     ? TRY(count_valueless_matches(index, checked.filter, work))
                                     : negated_fields(checked.filter));
  built.filterCount = root.leaf_count();
  built.notes = unless_empty(caveats.warnings());
  return built;
}

}  // namespace labport::catalogue
