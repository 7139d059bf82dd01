#include "catalogue/embedded/evaluate.h"

#include <algorithm>
#include <cmath>

namespace labport::catalogue {
namespace {

void mark(std::span<const EntryId> entries, EntrySet& set) {
  for (const EntryId entry : entries) set[entry] = true;
}

template <class Visit>
void for_each_member(const EntrySet& set, const Visit& visit) {
  for (std::size_t at = set.find_first(); at != EntrySet::npos; at = set.find_next(at)) {
    visit(static_cast<EntryId>(at));
  }
}

void mark_range(const Postings& postings, const RankRange& range, EntrySet& set) {
  const auto edge = [&](std::int64_t rank, bool past_equal) {
    const std::string key = key_of_rank(rank);
    return postings.first_not_less(key) + (past_equal && postings.has(key) ? 1 : 0);
  };
  const std::size_t first = range.low ? edge(*range.low, range.open) : 0;
  const std::size_t end = range.high ? edge(*range.high, !range.open) : postings.key_count();
  if (first < end) mark(postings.of(first, end), set);
}

Result<void> mark_leaf(const Postings& postings, const Predicate& leaf, EntrySet& set,
                       const Work& work) {
  for (const std::string& term : leaf.terms) {
    const std::size_t place = postings.first_not_less(term);
    if (postings.has(term)) mark(postings.of(place, place + 1), set);
  }
  for (const RankRange& range : leaf.ranges) mark_range(postings, range, set);
  for (std::size_t i = 0; leaf.form == Predicate::Form::pattern && i < postings.key_count(); ++i) {
    TRY(work.check());
    if (leaf.pattern.matches(postings.key(i))) mark(postings.of(i, i + 1), set);
  }
  if (leaf.form != Predicate::Form::present) return {};
  mark(postings.entries, set);
  mark(postings.wordless, set);
  return {};
}

// One document's values of a sort field, reduced to one number. A long double holds any integer.
struct SortValue {
  long double value = 0;
  std::uint32_t count = 0;
};

void finish_sort_value(const SortKey& key, SortValue& one) {
  const Field& field = *key.field;
  if (key.mode != SortMode::avg && key.mode != SortMode::sum) return;
  if (key.mode == SortMode::avg) one.value /= one.count;
  if (field.kind != FieldKind::real) {
    one.value = std::floor(one.value + 0.5L);
  } else if (field.type == "float" || field.type == "half_float") {
    one.value = static_cast<float>(one.value);
  } else {
    one.value = static_cast<double>(one.value);
  }
}

// For each document, a number that ascends in the order wanted.
Result<std::vector<long double>> sort_column(const InvertedIndex& index, const SortKey& key,
                                             const Work& work) {
  const Field& field = *key.field;
  const Postings postings = TRY(index.postings(field, work));
  const bool adds = key.mode == SortMode::avg || key.mode == SortMode::sum;
  std::vector<SortValue> values(index.document_count());
  for (std::size_t i = 0; i < postings.key_count(); ++i) {
    TRY(work.check());
    auto number = static_cast<long double>(i);
    if (adds) {
      const std::int64_t rank = rank_of_key(postings.key(i));
      number = field.kind == FieldKind::real ? real_of_rank(rank) : static_cast<long double>(rank);
    }
    for (const EntryId entry : postings.of(i, i + 1)) {
      SortValue& one = values[index.document_of(field.level, entry)];
      if (adds) one.value += number;
      if (!adds && (one.count == 0 || key.mode == SortMode::max)) one.value = number;
      ++one.count;
    }
  }
  constexpr long double kLast = std::numeric_limits<long double>::infinity();
  std::vector<long double> column(values.size(), key.missing_first ? -kLast : kLast);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].count == 0) continue;
    finish_sort_value(key, values[i]);
    column[i] = key.descending ? -values[i].value : values[i].value;
  }
  return column;
}

Result<Stats> stats_of(const Field& field, const Postings& postings, const EntrySet& counted,
                       const Work& work) {
  Stats stats;
  long double sum = 0;
  for (std::size_t i = 0; i < postings.key_count(); ++i) {
    TRY(work.check());
    const std::int64_t count =
        std::ranges::count_if(postings.of(i, i + 1), [&](EntryId entry) { return counted[entry]; });
    if (count == 0) continue;
    const double value = number_of_rank(field, rank_of_key(postings.key(i)));
    stats.min = stats.min.value_or(value);
    stats.max = value;
    stats.count += count;
    sum += static_cast<long double>(count) * value;
  }
  stats.sum = static_cast<double>(sum);
  if (stats.count > 0) stats.avg = stats.sum / static_cast<double>(stats.count);
  return stats;
}

// Counts distinct documents, which must be added in ascending order.
struct DocumentCounter {
  std::int64_t documents = 0;
  EntryId last = std::numeric_limits<EntryId>::max();

  void add(EntryId document) { documents += std::exchange(last, document) != document ? 1 : 0; }
};

Result<Facet> buckets_of(const InvertedIndex& index, const Field& field, const EntrySet& counted,
                         std::size_t limit, const Work& work) {
  const Postings postings = TRY(index.postings(field, work));
  EntrySet lacking = counted;
  std::vector<Bucket> buckets;
  for (std::size_t i = 0; i < postings.key_count(); ++i) {
    TRY(work.check());
    DocumentCounter counter;
    for (const EntryId entry : postings.of(i, i + 1)) {
      if (!counted[entry]) continue;
      counter.add(index.document_of(field.level, entry));
      lacking[entry] = false;
    }
    if (counter.documents == 0) continue;
    const std::string key(postings.key(i));
    buckets.emplace_back(field.kind == FieldKind::boolean ? std::to_string(rank_of_key(key)) : key,
                         counter.documents);
  }
  DocumentCounter missing;
  for_each_member(lacking,
                  [&](EntryId entry) { missing.add(index.document_of(field.level, entry)); });
  Facet facet{.missing = missing.documents};
  keep_first_buckets(facet, std::move(buckets), limit);
  return facet;
}

}  // namespace

void combine(Predicate::Form form, const EntrySet& passing, EntrySet& set) {
  if (form == Predicate::Form::any) {
    set |= passing;
  } else if (form == Predicate::Form::none) {
    set -= passing;
  } else {
    set &= passing;
  }
}

Result<EntrySet> matches(const InvertedIndex& index, const Predicate& predicate, const Field* level,
                         const Work& work) {
  TRY(work.check());
  if (predicate.form > Predicate::Form::nested) {
    TRY(check_searchable(*predicate.field));
    EntrySet set(index.size_of(level));
    const Postings postings = TRY(index.postings(*predicate.field, work));
    TRY(mark_leaf(postings, predicate, set, work));
    return set;
  }
  const Field* inner = predicate.form == Predicate::Form::nested ? predicate.field : level;
  EntrySet set(index.size_of(inner));
  if (predicate.form != Predicate::Form::any) set.set();
  for (const Predicate& child : predicate.children) {
    combine(predicate.form, TRY(matches(index, child, inner, work)), set);
  }
  if (predicate.form != Predicate::Form::nested) return set;
  EntrySet parents(index.size_of(level));
  const std::span<const EntryId> parent_of = index.entries_of(*inner).parents;
  for_each_member(set, [&](EntryId entry) { parents[parent_of[entry]] = true; });
  return parents;
}

Result<std::vector<EntryId>> first_sorted(const InvertedIndex& index, const EntrySet& documents,
                                          std::span<const SortKey> sort, std::size_t count,
                                          const Work& work) {
  std::vector<EntryId> order;
  for_each_member(documents, [&](EntryId document) { order.push_back(document); });
  count = std::min(count, order.size());
  std::vector<std::vector<long double>> columns;
  for (const SortKey& key : sort) {
    TRY(check_searchable(*key.field));
    columns.push_back(TRY(sort_column(index, key, work)));
  }
  const auto before = [&](EntryId a, EntryId b) {
    for (const std::vector<long double>& column : columns) {
      if (column[a] != column[b]) return column[a] < column[b];
    }
    return a < b;
  };
  if (!sort.empty()) {
    std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count), before);
  }
  order.resize(count);
  return order;
}

Result<EntrySet> counted_entries(const InvertedIndex& index, EntrySet documents,
                                 const FacetScope& scope, const Work& work) {
  EntrySet counted = std::move(documents);
  for (const EntryRule& rule : scope.entries) {
    EntrySet passing = TRY(matches(index, rule.predicate(), rule.level, work));
    const std::span<const EntryId> parent_of = index.entries_of(*rule.level).parents;
    for (std::size_t entry = 0; entry < parent_of.size(); ++entry) {
      if (!counted[parent_of[entry]]) passing[entry] = false;
    }
    counted = std::move(passing);
  }
  return counted;
}

Result<Facet> aggregate(const InvertedIndex& index, const Field& field, EntrySet documents,
                        const FacetScope& scope, std::size_t bucket_limit, const Work& work) {
  TRY(check_searchable(field));
  const EntrySet counted = TRY(counted_entries(index, std::move(documents), scope, work));
  if (!field.is_ordered()) return buckets_of(index, field, counted, bucket_limit, work);
  const Postings postings = TRY(index.postings(field, work));
  return Facet{.stats = TRY(stats_of(field, postings, counted, work))};
}

}  // namespace labport::catalogue
