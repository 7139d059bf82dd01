#include "catalogue/sqon/same_element.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace labport::catalogue {
namespace {

using Conjunction = std::vector<Sqon>;
using Alternatives = std::vector<Conjunction>;

class SameElementExpansion {
 public:
  SameElementExpansion(const Schema& schema, const SqonLimits& limits, const ValueLookup& values,
                       const Work& work)
      : schema_(schema), limits_(limits), values_(values), work_(work) {}

  Result<Alternatives> expand(const Sqon& node, bool negated) {
    if (node.op == Op::wildcard) return expand(TRY(as_listed_values(node)), negated);
    if (!is_group(node.op)) return expand_leaf(node, negated);
    negated = negated != (node.op == Op::not_group);
    std::vector<Alternatives> parts;
    parts.reserve(node.children.size());
    for (const Sqon& child : node.children) parts.push_back(TRY(expand(child, negated)));
    return combine(parts, (node.op == Op::and_group) != negated);
  }

  const Field* path = nullptr;

 private:
  Result<Alternatives> combine(const std::vector<Alternatives>& parts, bool all) const {
    Alternatives result(all ? 1 : 0);
    for (const Alternatives& part : parts) {
      const auto leaves = [](const Alternatives& some) {
        return static_cast<std::size_t>(std::ranges::distance(some | std::views::join));
      };
      if (leaves(result) * (all ? part.size() : 1) + leaves(part) * (all ? result.size() : 1) >
          limits_.leaves) {
        return fail(kSqonTooLarge, "sameElement expands to more than {} leaves.", limits_.leaves);
      }
      if (!all) {
        result.append_range(part);
        continue;
      }
      for (Conjunction& left : std::exchange(result, {})) {
        for (const Conjunction& right : part) {
          result.push_back(&right == &part.back() ? std::exchange(left, {}) : left);
          result.back().append_range(right);
        }
      }
    }
    return result;
  }

  Result<void> check_path(const Field& field) {
    const Field* own = field.outermost_level();
    if (own == nullptr) {
      return fail(kInvalidClauses, "sameElement needs nested fields. Move {} out of the group.",
                  field.name);
    }
    if (path != nullptr && path != own) {
      return fail(kInvalidClauses, "sameElement needs one nested field, but has {} and {}.",
                  path->name, own->name);
    }
    path = own;
    return {};
  }

  // In a list, a value with an asterisk is a pattern. So the field's other values that the pattern
  // matches are ruled out.
  Result<Sqon> as_only_value(const Field& field, const std::string& value,
                             const std::string& place) {
    const auto is_pattern = [](std::string_view text) { return text.contains('*'); };
    const auto cannot_list = [&] {
      return fail(kInvalidClauses, "The wildcard matches {}, which a SQON cannot list literally.",
                  quote(value));
    };
    if (!is_pattern(value)) return cannot_list();
    const Pattern pattern = Pattern::from_in_value(value);
    Sqon listed{
        .op = Op::in, .fields = {field.name}, .values = {json::string(value)}, .place = place};
    Sqon others{.op = Op::not_in, .fields = {field.name}, .place = place};
    for (const Bucket& other : *TRY(values_(field))) {
      TRY(work_.check());
      if (other.key == value || !pattern.matches(other.key)) continue;
      const bool is_reserved = is_reserved_list_value(others.values.emplace_back(other.key));
      const bool rules_out_too_much =
          is_reserved &&
          (!is_pattern(other.key) || Pattern::from_in_value(other.key).matches(value));
      if (rules_out_too_much || field.repeats_in_entry()) return cannot_list();
    }
    if (others.values.empty()) return listed;
    return Sqon{.children = {listed, std::move(others)}, .place = place};
  }

  // A pivot binds no wildcard, so it is replaced by the values that it matches now.
  Result<Sqon> as_listed_values(const Sqon& wildcard) {
    const Pattern pattern = Pattern::wildcard(wildcard.values[0].get_string());
    Sqon any{.op = Op::or_group, .place = wildcard.place};
    for (const std::string& name : wildcard.fields) {
      const Field& field = *schema_.find(name);
      TRY(check_path(field));
      Sqon plain{.op = Op::in, .fields = {name}, .place = wildcard.place};
      const std::size_t before = any.children.size();
      for (const Bucket& value : *TRY(values_(field))) {
        TRY(work_.check());
        if (!pattern.matches(value.key)) continue;
        if (is_reserved_list_value(json::string(value.key))) {
          any.children.push_back(TRY(as_only_value(field, value.key, wildcard.place)));
        } else {
          plain.values.emplace_back(value.key);
        }
      }
      if (!plain.values.empty() || any.children.size() == before)
        any.children.push_back(std::move(plain));
    }
    return any;
  }

  // Splits a leaf into plain leaves, since a pivot binds no `all`, and no special value among
  // others.
  Result<Alternatives> expand_leaf(const Sqon& leaf, bool negated) {
    std::vector<Sqon> parts;
    for (const std::string& name : leaf.fields) {
      const Field& field = *schema_.find(name);
      TRY(check_path(field));
      Sqon blank{.op = leaf.op, .fields = {name}, .place = leaf.place};
      if (leaf.op != Op::not_in && takes_list(leaf.op)) blank.op = Op::in;
      Sqon plain = blank;
      for (const json::value& value : leaf.values) {
        const bool alone =
            leaf.op == Op::all || (takes_list(leaf.op) && is_reserved_list_value(value));
        (alone ? parts.emplace_back(blank) : plain).values.push_back(value);
      }
      if (!plain.values.empty() || leaf.values.empty()) parts.push_back(std::move(plain));
    }
    if (leaf.op == Op::some_not_in || (negated && !takes_list(parts.front().op))) {
      return fail(kInvalidClauses, "{} cannot describe one element. Use {}.",
                  leaf.op == Op::some_not_in ? "some-not-in" : "A negated range",
                  leaf.op == Op::some_not_in ? "not-in" : "the opposite operator");
    }
    std::vector<Alternatives> each;
    for (Sqon& part : parts) {
      if (negated) part.op = part.op == Op::in ? Op::not_in : Op::in;
      each.push_back({{std::move(part)}});
    }
    return combine(each, (leaf.op == Op::all || leaf.op == Op::not_in) != negated);
  }

  const Schema& schema_;
  const SqonLimits& limits_;
  const ValueLookup& values_;
  const Work& work_;
};

}  // namespace

Result<Sqon> on_same_element(const Sqon& group, const Schema& schema, const SqonLimits& limits,
                             const ValueLookup& values, const Work& work) {
  SameElementExpansion expansion(schema, limits, values, work);
  Sqon any{.op = Op::or_group, .place = group.place};
  for (Conjunction& leaves : TRY(expansion.expand(group, false))) {
    any.children.push_back(
        {.children = std::move(leaves), .pivot = expansion.path->name, .place = group.place});
  }
  return any.children.size() == 1 ? std::move(any.children.front()) : std::move(any);
}

}  // namespace labport::catalogue
