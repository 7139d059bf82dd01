// Searches in a cluster's query language. Names and values go in as JSON, never as text.
#pragma once

#include "catalogue/back_end.h"
#include "catalogue/sqon/predicate.h"

namespace labport::catalogue {

[[nodiscard]] json::object query_of(const Predicate& predicate);

// The request body for the total and one page of documents.
[[nodiscard]] json::object hits_body(const Search& search);

// A share of a field's values, for when one reply cannot hold them all.
struct Partition {
  std::size_t number = 0;
  std::size_t count = 1;
};

// The request body for one facet. The reply has aggregations named `in` around one another. The
// innermost holds `stats`, or `values` and `missing`, whose buckets each count their documents in
// `roots`.
[[nodiscard]] json::object facet_body(const Field& field, const FacetScope& scope,
                                      Partition partition);

// Two searches for values that are too long for a field's keyword subfield. The first has a hit if
// some entry holds only such values. The second reads the documents' text, which is slow, and its
// aggregation `longest` is the greatest length.
[[nodiscard]] json::object only_long_values_body(const Field& field);
[[nodiscard]] json::object longest_value_body(const Field& field, std::size_t documents_per_shard);

}  // namespace labport::catalogue
