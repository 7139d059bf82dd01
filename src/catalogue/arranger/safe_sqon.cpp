#include "catalogue/arranger/safe_sqon.h"

#include <algorithm>

#include "base/dates.h"
#include "base/json.h"

namespace labport::catalogue {
namespace {

json::object sqon_group(std::string_view op, json::array content, const Field* pivot = nullptr) {
  json::object node{{"op", op}, {"content", std::move(content)}};
  if (pivot != nullptr) node["pivot"] = pivot->name;
  return node;
}

json::object sqon_around(std::string_view op, json::object child, const Field* pivot = nullptr) {
  json::array content;
  content.push_back(std::move(child));
  return sqon_group(op, std::move(content), pivot);
}

bool is_plain_day(const Operand& date) {
  return date.text.size() == kDayLength && parse_iso_date(date.text);
}

// Values in a list are sent as text, because Arranger turns 0 and false into "".
json::value listed_value(const Field& field, const Operand& operand) {
  std::string text = operand.text;
  if (field.kind == FieldKind::date && operand.low == operand.high)
    text = date_of_rank(field, operand.low);
  if (field.kind == FieldKind::date) std::ranges::replace(text, ' ', 'T');
  if (field.kind == FieldKind::integer && operand.low == operand.high)
    text = std::to_string(operand.low);
  return json::string(text);
}

json::value bound(const Field& field, const Operand& operand, bool upper_edge) {
  const std::int64_t rank = upper_edge ? operand.high : operand.low;
  if (field.kind == FieldKind::date) return json::string(date_of_rank(field, rank));
  return field.kind == FieldKind::real ? json::value(real_of_rank(rank)) : json::value(rank);
}

std::pair<std::string_view, json::value> range_of(const Filter& leaf) {
  const Field& field = *leaf.field;
  const Operand& first = leaf.operands.front();
  const Operand& last = leaf.operands.back();
  // A plain day is sent without a time, as the mapping may accept no other format.
  const bool days = field.kind == FieldKind::date && is_plain_day(first) && is_plain_day(last);
  if (leaf.comparison == Comparison::between) {
    // Arranger would sort these bounds into a range that is not empty.
    if (first.low > last.high) return {"in", json::array()};
    if (days) return {"between", json::array{first.text, last.text}};
    return {"between", json::array{bound(field, first, false), bound(field, last, true)}};
  }
  const auto op = static_cast<Op>(std::to_underlying(Op::gt) + std::to_underlying(leaf.comparison) -
                                  std::to_underlying(Comparison::gt));
  // Arranger rewrites a bare day to a format that a default mapping refuses. Date math avoids that.
  if (days) return {name_of(op), json::string(first.text + "||/d")};
  return {name_of(op), bound(field, first, op == Op::gt || op == Op::lte)};
}

// Older Arrangers expand only the first asterisk, and no version escapes other characters.
json::value pattern_as_in_value(const Pattern& pattern) {
  std::string text;
  bool first = true;
  for (const char c : pattern.in_syntax(".", std::string_view("\0", 1))) {
    text += c != '\0' ? std::string(1, c) : (std::exchange(first, false) ? "*" : ".{0,}");
  }
  return json::string(text);
}

json::object leaf_node(const Filter& leaf) {
  const Field& field = *leaf.field;
  if (leaf.is_wildcard()) {
    // An empty wildcard must match nothing. A NUL does that, as no real value is one.
    const std::string text = leaf.pattern.empty() ? std::string(1, '\0') : leaf.operands[0].text;
    return {{"op", "filter"},
            {"content",
             json::object{{"fieldNames", json::array{json::string(field.name)}}, {"value", text}}}};
  }
  constexpr std::array<std::string_view, 3> kByQuantifier{"in", "not-in", "some-not-in"};
  std::string_view op = kByQuantifier.at(std::to_underlying(leaf.quantifier));
  json::value value = json::array();
  if (leaf.comparison == Comparison::present) {
    op = leaf.quantifier == Quantifier::some_pass ? "not-in" : "in";
    value.get_array().emplace_back(kMissing);
  } else if (leaf.comparison == Comparison::pattern) {
    value.get_array().push_back(pattern_as_in_value(leaf.pattern));
  } else if (leaf.comparison <= Comparison::each_of) {
    if (leaf.comparison == Comparison::each_of) op = "all";
    for (const Operand& one : leaf.operands) value.get_array().push_back(listed_value(field, one));
  } else {
    std::tie(op, value) = range_of(leaf);
  }
  return {{"op", op}, {"content", json::object{{"fieldName", field.name}, {"value", value}}}};
}

class SafeSqonWriter {
 public:
  explicit SafeSqonWriter(std::span<const Field* const> facets) {
    for (const Field* facet : facets)
      std::ranges::copy(facet->levels(), std::inserter(levels_, levels_.end()));
  }

  // Writes the root `and`. Arranger makes an aggregated entry pass every leaf that is directly
  // under the root and whose field name begins with the entry's path. So a leaf goes there only if
  // it is `required`, and any other is wrapped in an `or` of one.
  json::object write_root(const Filter& filter) {
    const bool is_and = filter.form == Filter::Form::all;
    const Field* pivot = is_and ? filter.field : nullptr;
    const auto children = is_and ? std::span(filter.children) : std::span(&filter, 1);
    const auto is_required = [&](const Filter& child) {
      return !levels_.empty() && std::ranges::any_of(child.leaves(), &Filter::required);
    };
    const auto own = std::ranges::find_if(children, [&](const Filter& child) {
      return child.form == Filter::Form::same && child.field == pivot && is_required(child);
    });
    json::array bound;  // A pivot acts only if a bound leaf comes first.
    // Nested paths on which the pivot would also bind a further leaf.
    std::set<const Field*> taken;
    if (own != children.end()) {
      for (const Filter& leaf : own->children) bound.push_back(write_leaf(leaf, pivot, true));
      taken.insert(pivot);
    }
    json::array rest;
    for (const Filter& child : children) {
      if (own != children.end() && &child == &*own) continue;
      const bool is_direct =
          child.is_leaf() && is_required(child) && levels_.contains(child.field->level) &&
          (pivot == nullptr || child.quantifier == Quantifier::none_pass ||
           child.comparison == Comparison::each_of || taken.insert(child.field->level).second);
      if (is_direct) {
        rest.push_back(write_leaf(child, pivot, true));
      } else {
        rest.push_back(levels_.empty() ? write(child) : sqon_around("or", write(child)));
      }
    }
    bound.insert(bound.end(), rest.begin(), rest.end());
    return sqon_group("and", std::move(bound), levels_.empty() ? nullptr : pivot);
  }

  SafeSqon result;

 private:
  json::object write(const Filter& filter) {
    if (filter.is_leaf()) {
      // Arranger does not select entries by a leaf whose own group pivots on the leaf's level.
      const Field* level = filter.field->level;
      if (filter.selects_entries || !levels_.contains(level))
        return write_leaf(filter, nullptr, false);
      return sqon_around("or", write_leaf(filter, level, false), level);
    }
    json::array content;
    for (const Filter& child : filter.children) {
      json::object node =
          filter.form == Filter::Form::same ? write_leaf(child, filter.field, false) : write(child);
      // A `not` directly inside another would be spliced into it.
      if (filter.form == Filter::Form::none && node["op"] == "not")
        node = sqon_around("and", std::move(node));
      content.push_back(std::move(node));
    }
    if (filter.form == Filter::Form::same)
      return sqon_group("and", std::move(content), filter.field);
    return sqon_group(filter.form == Filter::Form::all
                          ? "and"
                          : (filter.form == Filter::Form::any ? "or" : "not"),
                      std::move(content));
  }

  json::object write_leaf(const Filter& leaf, const Field* pivot, bool under_root) {
    const Field& field = *leaf.field;
    const bool selects_entries =
        field.level != nullptr && field.parent == field.level && pivot != field.level;
    const auto is_prefix = [&](const Field* level) {
      return level != field.level && level->level == nullptr && field.name.starts_with(level->name);
    };
    if ((levels_.contains(field.level) &&
         (selects_entries != leaf.selects_entries || under_root != leaf.required)) ||
        (under_root && std::ranges::any_of(levels_, is_prefix))) {
      result.misplaced.insert(&leaf);
    }
    const auto is_huge = [](const Operand& one) {
      return one.low > kMaxSafeInteger || one.low < -kMaxSafeInteger;
    };
    if (field.kind == FieldKind::integer && leaf.comparison > Comparison::each_of &&
        std::ranges::any_of(leaf.operands, is_huge)) {
      result.caveats.warn(
          fmt::format("Arranger rounds a bound above 2^53, such as the one on {}.", field.name));
    }
    return leaf_node(leaf);
  }

  std::set<const Field*> levels_;
};

}  // namespace

SafeSqon safe_sqon(const Filter& filter, std::span<const Field* const> facets) {
  SafeSqonWriter writer(facets);
  writer.result.sqon = writer.write_root(filter);
  return std::move(writer.result);
}

}  // namespace labport::catalogue
