// Counts the distinct values of one field, for `countBy`, on an inverted index.
//
// If that field is nested, an entry's values count only if its document matches, and would still
// match with that entry alone. So "samples with a TP53 mutation" leaves out a patient's others.
#pragma once

#include <span>
#include <vector>

#include "catalogue/embedded/evaluate.h"

namespace labport::catalogue {

struct DistinctTotal {
  std::int64_t distinct = 0;
  std::int64_t without_value = 0;  // Matching documents that gave no value to count.
};

[[nodiscard]] Result<DistinctTotal> count_distinct(const InvertedIndex& index, const Field& by,
                                                   const Filter& filter, const Work& work);

struct DistinctInBucket {
  std::int64_t documents = 0;
  std::int64_t distinct = 0;
};

// One for each of `buckets` of `field`, and a last for the entries without a value. A value of `by`
// belongs to a bucket if it shares the innermost entry that the two fields can share with the key.
[[nodiscard]] Result<std::vector<DistinctInBucket>> count_distinct_in_buckets(
    const InvertedIndex& index, const Field& by, const Field& field, const FacetScope& scope,
    std::span<const Bucket> buckets, const Work& work);

}  // namespace labport::catalogue
