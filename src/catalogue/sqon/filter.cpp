#include "catalogue/sqon/filter.h"

#include <algorithm>
#include <set>

#include "base/dates.h"
#include "base/json.h"
#include "base/text.h"
#include "catalogue/problem_list.h"

namespace labport::catalogue {
namespace {

Filter group(Filter::Form form, std::vector<Filter> children) {
  if (form != Filter::Form::none && children.size() == 1) return std::move(children.front());
  return {.form = form, .children = std::move(children)};
}

// Makes a group, folding away the children that match everything or nothing.
Filter group_without_constants(Filter::Form form, std::vector<Filter> children) {
  const auto decides = form == Filter::Form::all ? &Filter::is_nothing : &Filter::is_everything;
  if (std::ranges::any_of(children, decides)) {
    return {.form = form == Filter::Form::any ? Filter::Form::all : Filter::Form::any};
  }
  std::erase_if(children,
                [](const Filter& one) { return one.is_everything() || one.is_nothing(); });
  if (children.empty() && form == Filter::Form::none) return {};
  return {.form = form, .children = std::move(children)};
}

Result<void> check_operator(Op op, const Field& field) {
  const std::vector<std::string> offered = operators_of(field);
  if (op == Op::wildcard ? field.is_textual() : std::ranges::contains(offered, name_of(op))) {
    return {};
  }
  if (op == Op::wildcard) {
    return fail(kInvalidSqon, "A wildcard needs text, and {} is of type {}.", field.name,
                field.type);
  }
  return fail(kInvalidSqon, "{} is of type {}, which has no `{}`. It has {}.{}", field.name,
              field.type, name_of(op), join(offered, ", "),
              op == Op::some_not_in ? " Negate `in` instead." : "");
}

Result<Filter> pattern_leaf(const Field& field, const json::value& value, bool wildcard) {
  const std::string_view text = value.get_string();
  if (!field.is_textual()) {
    return fail(kInvalidSqon, "{} is of type {}, so * cannot match it.", field.name, field.type);
  }
  if (character_count(text) > Pattern::kMaxCharacters) {
    return fail(kInvalidSqon, "A pattern has {} characters at most.", Pattern::kMaxCharacters);
  }
  return Filter{.form = Filter::Form::leaf,
                .field = &field,
                .comparison = Comparison::pattern,
                .operands = {{.given = value, .text = std::string(text)}},
                .pattern = wildcard ? Pattern::wildcard(text) : Pattern::from_in_value(text)};
}

Result<Filter> range_leaf(const Field& field, Op op, const json::array& values) {
  Filter leaf{.form = Filter::Form::leaf, .field = &field};
  leaf.comparison = op == Op::between ? Comparison::between : comparison_of(op);
  for (const json::value& value : values) leaf.operands.push_back(TRY(read_operand(field, value)));
  if (op != Op::between) {
    // A list given as a bound means its strictest value.
    leaf.operands = {
        std::ranges::min(leaf.operands, std::bind_front(is_stricter, leaf.comparison))};
    return leaf;
  }
  // A day beside a time on that day is in order either way round.
  const Operand& first = leaf.operands[0];
  const Operand& second = leaf.operands[1];
  const bool descends = field.kind == FieldKind::date
                            ? first.low > second.high
                            : std::tie(first.low, first.high) > std::tie(second.low, second.high);
  if (descends) std::ranges::reverse(leaf.operands);
  return leaf;
}

// A node's position in the SQON, which decides the nested entries that an aggregation counts.
struct NodeContext {
  bool negated = false;
  bool in_root_and = false;
  const Field* pivot = nullptr;  // The pivot of the node's own group.
};

class FilterBuilder {
 public:
  FilterBuilder(const Schema& schema, ProblemList& problems)
      : schema_(schema), problems_(problems) {}

  Filter read(const Sqon& node, NodeContext context, bool is_root = false) {
    const Field* pivot = problems_.take(node.place + ".pivot", pivot_of(node)).value_or(nullptr);
    if (is_group(node.op)) return read_group(node, pivot, context, is_root);
    std::vector<Filter> parts;
    for (const std::string& name : node.fields) {
      const std::string key = node.op == Op::wildcard ? "fieldNames" : "fieldName";
      const auto field = problems_.take(place(node, ".content." + key), schema_.leaf(name));
      if (!field ||
          !problems_.take(place(node, ".op"),
                          check_operator(node.op, **field).transform([] { return true; }))) {
        continue;
      }
      if (auto part = problems_.take(place(node, ".content.value"),
                                     read_leaf(node, **field, pivot, context))) {
        parts.push_back(*std::move(part));
      }
    }
    return group(Filter::Form::any, std::move(parts));
  }

  Caveats caveats;

 private:
  // A clause of build_sqon has no `content` to point into.
  static std::string place(const Sqon& node, const std::string& part) {
    return node.place.starts_with("clauses") ? node.place : node.place + part;
  }

  void note(std::string text) {
    constexpr std::size_t kMostNotes = 20;
    if (caveats.all().size() < kMostNotes) caveats.warn(std::move(text));
  }

  // Naming an inner path binds the outer entries too, so only the outermost matters.
  Result<const Field*> pivot_of(const Sqon& node) const {
    if (!node.pivot || node.pivot == ".") return nullptr;
    const Field* field = TRY(schema_.field(*node.pivot));
    if (field->kind != FieldKind::nested) {
      return fail(kInvalidSqon, "{} is not a nested field.", quote(field->name));
    }
    return field->level != nullptr ? field->outermost_level() : field;
  }

  static Filter with_aggregation_role(Filter leaf, const NodeContext& context) {
    const Field* level = leaf.field->level;
    leaf.selects_entries = level != nullptr && leaf.field->parent == level && !context.negated &&
                           context.pivot != level;
    leaf.required =
        level != nullptr && level->level == nullptr && context.in_root_and && !leaf.is_wildcard();
    return leaf;
  }

  void note_surprising_values(const Sqon& leaf, const Field& field) {
    if (field.kind != FieldKind::text && field.kind != FieldKind::date) return;
    for (const json::value& value : leaf.values) {
      const std::string text = scalar_text(value);
      if (text.contains(kMissing)) continue;
      if (field.kind == FieldKind::text &&
          (text.contains(' ') || (leaf.op != Op::wildcard && text != to_lower(text)))) {
        note(
            fmt::format("{} is of type text, which holds single words in lower case, so {} matches "
                        "none. Ask for each word, or map the field as a keyword.",
                        field.name, quote(text)));
      }
      const auto span =
          field.kind == FieldKind::date && text.size() < kDayLength && !text.starts_with("now")
              ? parse_date_expression(text)
              : std::nullopt;
      if (span) {
        note(fmt::format("The date {} stands for {} alone. Write whole dates, such as 2020-12-31.",
                         quote(text), iso_date(span->first).substr(0, kDayLength)));
      }
    }
  }

  void note_separate_entries(const std::vector<Filter>& children) {
    std::set<const Field*> levels;
    for (const Filter& child : children) {
      if (!child.is_leaf() || child.quantifier != Quantifier::some_pass ||
          child.field->level == nullptr)
        continue;
      const Field* level = child.field->outermost_level();
      if (levels.insert(level).second) continue;
      note(
          fmt::format("The conditions on {} may each hold on a different entry. For one entry that "
                      "meets them all, group them with sameElement in build_sqon.",
                      level->name));
    }
  }

  Result<Filter> read_leaf(const Sqon& node, const Field& field, const Field* pivot,
                           const NodeContext& context) {
    note_surprising_values(node, field);
    if (node.op == Op::wildcard)
      return with_aggregation_role(TRY(pattern_leaf(field, node.values[0], true)), context);
    if (!takes_list(node.op))
      return with_aggregation_role(TRY(range_leaf(field, node.op, node.values)), context);
    const bool binds = node.op == Op::all && pivot != nullptr && pivot == field.outermost_level();
    std::vector<Filter> parts = TRY(split_list(node, field, binds));
    Filter::Form form = node.op == Op::in ? Filter::Form::any : Filter::Form::all;
    if (binds || (node.op == Op::not_in && field.level != nullptr)) form = Filter::Form::same;
    NodeContext inner = context;
    if (parts.size() > 1 && form != Filter::Form::all) {
      inner.pivot = form == Filter::Form::same ? field.outermost_level() : nullptr;
      inner.in_root_and = context.in_root_and && form == Filter::Form::same;
    }
    for (Filter& part : parts) part = with_aggregation_role(std::move(part), inner);
    if (node.op == Op::not_in && field.level != nullptr && context.pivot == nullptr &&
        parts.front().quantifier == Quantifier::some_fail) {
      note(fmt::format(
          "not-in on {0} keeps a document if any one of its {1} entries has another value, even "
          "when a second entry has a listed one, and drops documents with no entries. For \"none "
          "has it\", {2}.",
          field.name, field.level->name,
          std::ranges::contains(operators_of(field), "some-not-in") ? "use some-not-in"
                                                                    : "negate `in`"));
    }
    Filter whole = group(form, std::move(parts));
    if (whole.form == Filter::Form::same) whole.field = field.outermost_level();
    return whole;
  }

  // One leaf for the plain values, and one for each special one.
  Result<std::vector<Filter>> split_list(const Sqon& node, const Field& field, bool one_by_one) {
    Filter plain{.form = Filter::Form::leaf, .field = &field};
    if (node.op == Op::not_in || node.op == Op::some_not_in)
      plain.quantifier = Quantifier::some_fail;
    if (node.op == Op::some_not_in && field.level != nullptr)
      plain.quantifier = Quantifier::none_pass;
    const Filter blank = plain;
    std::vector<Filter> parts;
    for (const json::value& value : node.values) {
      if (is_reserved_list_value(value)) {
        parts.push_back(TRY(special_leaf(blank, value)));
      } else {
        (one_by_one ? parts.emplace_back(blank) : plain)
            .operands.push_back(TRY(read_operand(field, value)));
      }
    }
    if (node.op == Op::all && plain.operands.size() > 1) plain.comparison = Comparison::each_of;
    if (!plain.operands.empty() || parts.empty()) parts.insert(parts.begin(), std::move(plain));
    return parts;
  }

  Result<Filter> special_leaf(Filter leaf, const json::value& value) {
    const std::string_view text = value.get_string();
    if (text.contains('*')) {
      note(
          fmt::format("In {}, * stands for any text and . for any one character. Every other "
                      "character is taken literally, and case matters.",
                      quote(text)));
      const Quantifier quantifier = leaf.quantifier;
      leaf = TRY(pattern_leaf(*leaf.field, value, false));
      leaf.quantifier = quantifier;
    } else if (text.contains("set_id:")) {
      return fail(kInvalidSqon, "Saved sets such as {} cannot be searched. List the ids instead.",
                  quote(text));
    } else {
      if (text != kMissing) note(fmt::format("{} is taken as {}.", quote(text), kMissing));
      leaf.comparison = Comparison::present;
      leaf.quantifier =
          leaf.quantifier == Quantifier::some_pass ? Quantifier::some_fail : Quantifier::some_pass;
    }
    return leaf;
  }

  Filter read_group(const Sqon& node, const Field* pivot, const NodeContext& outer, bool is_root) {
    if (node.children.empty()) return {};
    const NodeContext context{.negated = outer.negated != (node.op == Op::not_group),
                              .in_root_and = is_root && node.op == Op::and_group,
                              .pivot = pivot};
    std::vector<Filter> children;
    std::vector<bool> bindable;
    for (const Sqon& child : node.children) {
      const Filter& filter = children.emplace_back(read(child, context));
      const bool plain = child.op == Op::in || child.op == Op::not_in || is_bound(child.op) ||
                         child.op == Op::between;
      bindable.push_back(plain && (filter.is_leaf() || filter.form == Filter::Form::same));
    }
    if (node.op == Op::or_group)
      return group_without_constants(Filter::Form::any, std::move(children));
    if (pivot != nullptr) bind(children, bindable, *pivot);
    if (pivot == nullptr && node.op == Op::and_group) note_separate_entries(children);
    Filter whole = group_without_constants(
        node.op == Op::and_group ? Filter::Form::all : Filter::Form::none, std::move(children));
    if (whole.form == Filter::Form::all) whole.field = pivot;
    return whole;
  }

  static const Field* path_of(const Filter& filter) {
    return filter.is_leaf() ? filter.field->outermost_level() : filter.field;
  }

  // Applies a pivot: the bindable children that share an outermost nested path become one `same`
  // group.
  void bind(std::vector<Filter>& children, const std::vector<bool>& bindable, const Field& pivot) {
    std::map<const Field*, std::size_t> sharing;
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (bindable[i]) {
        ++sharing[path_of(children[i])];
      } else if (std::ranges::contains(children[i].leaves(), &pivot, [](const Filter* leaf) {
                   return leaf->field->outermost_level();
                 })) {
        note(
            fmt::format("A pivot binds only plain in, not-in and range leaves, so other conditions "
                        "on {} may hold on another entry. sameElement in build_sqon binds more.",
                        pivot.name));
      }
    }
    if (!sharing.contains(&pivot)) {
      note(fmt::format("The pivot on {} has no effect: it has no leaf to bind.", pivot.name));
      return;
    }
    std::vector<Filter> bound;
    std::map<const Field*, std::size_t> places;
    for (std::size_t i = 0; i < children.size(); ++i) {
      const Field* path = bindable[i] ? path_of(children[i]) : nullptr;
      if (path == nullptr || sharing[path] == 1) {
        bound.push_back(std::move(children[i]));
        continue;
      }
      const auto [at, is_new] = places.emplace(path, bound.size());
      if (is_new) bound.push_back({.form = Filter::Form::same, .field = path});
      for (const Filter* leaf : children[i].leaves()) bound[at->second].children.push_back(*leaf);
    }
    children = std::move(bound);
  }

  const Schema& schema_;
  ProblemList& problems_;
};

void gather_leaves(const Filter& filter, std::vector<const Filter*>& leaves) {
  if (filter.is_leaf()) leaves.push_back(&filter);
  for (const Filter& child : filter.children) gather_leaves(child, leaves);
}

}  // namespace

std::vector<const Filter*> Filter::leaves() const {
  std::vector<const Filter*> all;
  gather_leaves(*this, all);
  return all;
}

Comparison comparison_of(Op bound) {
  return static_cast<Comparison>(std::to_underlying(Comparison::gt) + std::to_underlying(bound) -
                                 std::to_underlying(Op::gt));
}

bool is_stricter(Comparison bound, const Operand& one, const Operand& other) {
  const auto edge =
      bound == Comparison::gt || bound == Comparison::lte ? &Operand::high : &Operand::low;
  return bound == Comparison::gt || bound == Comparison::gte ? one.*edge > other.*edge
                                                             : one.*edge < other.*edge;
}

bool is_reserved_list_value(const json::value& value) {
  if (!value.is_string()) return false;
  const std::string_view text = value.get_string();
  return text.contains('*') || text.contains("set_id:") || text.contains(kMissing);
}

CheckedFilter check_filter(Sqon sqon, const Schema& schema, ProblemList& problems) {
  if (!is_group(sqon.op)) {
    Sqon root;
    root.children.push_back(std::move(sqon));
    sqon = std::move(root);
  }
  splice_groups(sqon);
  FilterBuilder builder(schema, problems);
  Filter filter = builder.read(sqon, {}, true);
  return {.filter = std::move(filter), .caveats = std::move(builder.caveats)};
}

}  // namespace labport::catalogue
