// Filters, sorts and aggregations on an inverted index.
#pragma once

#include <boost/dynamic_bitset.hpp>
#include <vector>

#include "catalogue/back_end.h"
#include "catalogue/embedded/inverted_index.h"
#include "catalogue/sqon/predicate.h"

namespace labport::catalogue {

using EntrySet = boost::dynamic_bitset<std::uint64_t>;

// Updates `set`, the entries that pass a group so far, with those that pass its next child.
void combine(Predicate::Form form, const EntrySet& passing, EntrySet& set);

// The entries of `level` that pass `predicate`. With a null level, the documents that do.
[[nodiscard]] Result<EntrySet> matches(const InvertedIndex& index, const Predicate& predicate,
                                       const Field* level, const Work& work);

// The first `count` of `documents` in sorted order. Ties keep the order of the file.
[[nodiscard]] Result<std::vector<EntryId>> first_sorted(const InvertedIndex& index,
                                                        const EntrySet& documents,
                                                        std::span<const SortKey> sort,
                                                        std::size_t count, const Work& work);

// The entries that an aggregation counts, of the `documents` that match the scope's filter.
[[nodiscard]] Result<EntrySet> counted_entries(const InvertedIndex& index, EntrySet documents,
                                               const FacetScope& scope, const Work& work);

// `documents` are those that match the scope's filter.
[[nodiscard]] Result<Facet> aggregate(const InvertedIndex& index, const Field& field,
                                      EntrySet documents, const FacetScope& scope,
                                      std::size_t bucket_limit, const Work& work);

}  // namespace labport::catalogue
