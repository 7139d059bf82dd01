#include "catalogue/valueless_matches.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"

namespace labport::catalogue {
namespace {

// Whether a document with no value in the leaf's field can pass the leaf, or fail it if `negated`.
bool takes_in_valueless(const Filter& leaf, bool negated) {
  if (leaf.comparison == Comparison::present) return false;  // It asks about them by name.
  if (!negated) return leaf.quantifier != Quantifier::some_pass;
  // Without entries, a document has none that fails a test either.
  return leaf.quantifier == Quantifier::some_pass ||
         (leaf.quantifier == Quantifier::some_fail && leaf.field->level != nullptr);
}

void gather_negated_fields(const Filter& filter, bool negated, std::set<const Field*>& seen,
                           std::vector<ValuelessMatches>& fields) {
  if (filter.is_leaf() && takes_in_valueless(filter, negated) && seen.insert(filter.field).second) {
    fields.push_back({.field = filter.field});
  }
  for (const Filter& child : filter.children) {
    gather_negated_fields(child, negated != (filter.form == Filter::Form::none), seen, fields);
  }
}

}  // namespace

std::vector<ValuelessMatches> negated_fields(const Filter& filter) {
  std::set<const Field*> seen;
  std::vector<ValuelessMatches> fields;
  gather_negated_fields(filter, false, seen, fields);
  return fields;
}

Result<std::int64_t> count_without_value(const Index& index, const Filter& filter,
                                         const Field& field, const Work& work) {
  if (filter.is_nothing()) return 0;
  Search search{.wants_total = true};
  if (filter.form == Filter::Form::all) {
    search.filter = filter;
  } else {
    search.filter.children.push_back(filter);
  }
  const Filter has_value{
      .form = Filter::Form::leaf, .field = &field, .comparison = Comparison::present};
  search.filter.children.push_back({.form = Filter::Form::none, .children = {has_value}});
  return TRY(index.search(search, work)).total;
}

Result<std::vector<ValuelessMatches>> count_valueless_matches(const Index& index,
                                                              const Filter& filter,
                                                              const Work& work) {
  constexpr std::size_t kMostCounted = 10;
  std::vector<ValuelessMatches> fields = negated_fields(filter);
  for (ValuelessMatches& one : fields | std::views::take(kMostCounted)) {
    const Result<std::int64_t> count = count_without_value(index, filter, *one.field, work);
    TRY(work.check());
    if (!count) break;
    one.count = *count;
  }
  std::erase_if(fields, [](const ValuelessMatches& one) { return one.count == 0; });
  return fields;
}

std::string summary_ending(const std::vector<ValuelessMatches>& valueless) {
  std::vector<std::string> parts;
  parts.reserve(valueless.size());
  for (const auto& [field, count] : valueless) {
    parts.push_back(fmt::format("{} with no value in {}", count ? std::to_string(*count) : "any",
                                field->display_name));
  }
  return parts.empty() ? "" : ", including " + join(parts, " and ");
}

Result<void> warn_of_valueless_matches(const Index& index, const Filter& filter, Caveats& caveats,
                                       const Work& work) {
  for (const auto& [field, count] : TRY(count_valueless_matches(index, filter, work))) {
    caveats.add(
        {.kind = "valueless_matches",
         .text = fmt::format("The matches include {} with no value in {}, as a negation takes "
                             "those in. To leave them out, add not-in \"__missing__\".",
                             count ? std::to_string(*count) : "any", field->name)});
  }
  return {};
}

}  // namespace labport::catalogue
