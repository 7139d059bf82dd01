#include "catalogue/embedded/distinct_values.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace labport::catalogue {
namespace {

// The entry of `outer` that holds an entry of `level`.
EntryId entry_around(const InvertedIndex& index, const Field* level, EntryId entry,
                     const Field* outer) {
  for (; level != outer; level = level->level) entry = index.entries_of(*level).parents[entry];
  return entry;
}

// The entries of the level of `by` that lie in `set`, which has entries of `outer`.
EntrySet entries_within(const InvertedIndex& index, const Field& by, const EntrySet& set,
                        const Field* outer) {
  EntrySet inner(index.size_of(by.level));
  for (EntryId entry = 0; entry < inner.size(); ++entry) {
    inner[entry] = set[entry_around(index, by.level, entry, outer)];
  }
  return inner;
}

// The entries of the level of `by` that make `predicate`, a test on `level`, pass if each is the
// only one of its document.
Result<EntrySet> passing_alone(const InvertedIndex& index, const Field& by,
                               const Predicate& predicate, const Field* level, const Work& work) {
  using Form = Predicate::Form;
  const bool enters =
      predicate.form == Form::nested && std::ranges::contains(by.levels(), predicate.field);
  if (predicate.form >= Form::nested && !enters) {
    return entries_within(index, by, TRY(matches(index, predicate, level, work)), level);
  }
  EntrySet set(index.size_of(by.level));
  if (predicate.form != Form::any) set.set();
  for (const Predicate& child : predicate.children) {
    combine(predicate.form,
            TRY(passing_alone(index, by, child, enters ? predicate.field : level, work)), set);
  }
  return set;
}

struct Matches {
  EntrySet documents;
  EntrySet entries;  // Those whose values of `by` count.
};

Result<Matches> matches_for(const InvertedIndex& index, const Field& by, const Filter& filter,
                            const Work& work) {
  TRY(check_searchable(by));
  const Predicate predicate = predicate_of(filter);
  Matches found{.documents = TRY(matches(index, predicate, nullptr, work))};
  found.entries = entries_within(index, by, found.documents, nullptr);
  if (by.level != nullptr) found.entries &= TRY(passing_alone(index, by, predicate, nullptr, work));
  return found;
}

const Field* innermost_shared_level(const Field& a, const Field& b) {
  const Field* level = a.level;
  while (level != nullptr && !std::ranges::contains(b.levels(), level)) level = level->level;
  return level;
}

// Counts the values of `by` that go with each of several groups of a field's entries.
class GroupCounter {
 public:
  // `postings` are those of `by`.
  GroupCounter(const InvertedIndex& index, const Field& by, const Postings& postings,
               const EntrySet& entries, const Field& field)
      : index_(index),
        level_(field.level),
        shared_(innermost_shared_level(by, field)),
        last_group_(postings.key_count()) {
    for (std::uint32_t key = 0; key < postings.key_count(); ++key) {
      for (const EntryId entry : postings.of(key, key + 1)) {
        if (entries[entry])
          values_.emplace_back(entry_around(index, by.level, entry, shared_), key);
      }
    }
    std::ranges::sort(values_);
  }

  // `entries` must ascend.
  DistinctInBucket count(std::span<const EntryId> entries) {
    DistinctInBucket counts;
    ++group_;
    EntryId document = std::numeric_limits<EntryId>::max();
    EntryId holder = document;
    for (const EntryId entry : entries) {
      const EntryId previous_document = std::exchange(document, index_.document_of(level_, entry));
      const EntryId previous_holder =
          std::exchange(holder, entry_around(index_, level_, entry, shared_));
      if (document != previous_document) ++counts.documents;
      if (holder == previous_holder) continue;
      for (const HeldValue& value :
           std::ranges::equal_range(values_, holder, {}, &HeldValue::first)) {
        if (std::exchange(last_group_[value.second], group_) != group_) ++counts.distinct;
      }
    }
    return counts;
  }

 private:
  using HeldValue =
      std::pair<EntryId, std::uint32_t>;  // An entry of `shared_`, and a key's position.

  const InvertedIndex& index_;
  const Field* level_;
  const Field* shared_;
  std::vector<HeldValue> values_;
  std::vector<std::uint32_t> last_group_;  // For each value, the last group that counted it.
  std::uint32_t group_ = 0;
};

}  // namespace

Result<DistinctTotal> count_distinct(const InvertedIndex& index, const Field& by,
                                     const Filter& filter, const Work& work) {
  Matches found = TRY(matches_for(index, by, filter, work));
  const Postings postings = TRY(index.postings(by, work));
  DistinctTotal total;
  for (std::size_t key = 0; key < postings.key_count(); ++key) {
    TRY(work.check());
    bool occurs = false;
    for (const EntryId entry : postings.of(key, key + 1)) {
      if (!found.entries[entry]) continue;
      occurs = true;
      found.documents[index.document_of(by.level, entry)] = false;
    }
    if (occurs) ++total.distinct;
  }
  total.without_value = static_cast<std::int64_t>(found.documents.count());
  return total;
}

Result<std::vector<DistinctInBucket>> count_distinct_in_buckets(const InvertedIndex& index,
                                                                const Field& by, const Field& field,
                                                                const FacetScope& scope,
                                                                std::span<const Bucket> buckets,
                                                                const Work& work) {
  TRY(check_searchable(field));
  const Matches found = TRY(matches_for(index, by, scope.documents, work));
  EntrySet counted = TRY(counted_entries(index, found.documents, scope, work));
  GroupCounter counter(index, by, TRY(index.postings(by, work)), found.entries, field);
  const Postings postings = TRY(index.postings(field, work));
  std::vector<DistinctInBucket> counts;
  std::vector<EntryId> entries;
  for (const Bucket& bucket : buckets) {
    TRY(work.check());
    const std::string key =
        field.kind == FieldKind::boolean ? key_of_rank(bucket.key == "1" ? 1 : 0) : bucket.key;
    const std::size_t place = postings.first_not_less(key);
    std::ranges::copy_if(postings.of(place, place + (postings.has(key) ? 1 : 0)),
                         std::back_inserter(entries),
                         [&](EntryId entry) { return counted.test(entry); });
    counts.push_back(counter.count(entries));
    entries.clear();
  }
  for (const EntryId entry : postings.entries) counted[entry] = false;
  for (EntryId entry = 0; entry < counted.size(); ++entry) {
    if (counted[entry]) entries.push_back(entry);
  }
  counts.push_back(counter.count(entries));
  return counts;
}

}  // namespace labport::catalogue
