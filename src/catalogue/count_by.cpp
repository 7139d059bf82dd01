#include "catalogue/count_by.h"

#include <algorithm>
#include <ranges>

#include "catalogue/embedded/distinct_values.h"
#include "catalogue/embedded/indexed_documents.h"
#include "catalogue/valueless_matches.h"

namespace labport::catalogue {
namespace {

// Whether the filter may count some entries of a matching document and not others.
bool chooses_entries(const Filter& filter, const Field& by) {
  return by.level != nullptr && std::ranges::any_of(filter.leaves(), [&](const Filter* leaf) {
           return leaf->field->outermost_level() == by.outermost_level();
         });
}

// With this filter, an aggregation counts every entry of the matching documents.
Filter counting_every_entry(Filter filter) {
  filter.selects_entries = filter.required = false;
  for (Filter& child : filter.children) child = counting_every_entry(std::move(child));
  return filter;
}

Search every_value_search(const Field& by, const Filter& filter) {
  return {
      .filter = counting_every_entry(filter), .facets = {&by}, .facets_filter_themselves = true};
}

std::unexpected<Error> copy_disagrees(const Field& field) {
  return fail(
      kUnsupportedQuery,
      "The documents that the server sends do not give its own counts of {}. They may have "
      "changed meanwhile; or Arranger counted other entries, or cut a list that it does not "
      "declare isArray.",
      field.name);
}

// The matches of a filter on a server, as far as counting needs them.
struct CopiedMatches {
  IndexedDocuments documents;
  Filter filter;  // What remains to be tested on them.
};

Result<CopiedMatches> copy_matches(const Field& by, const Index& index, const Filter& filter,
                                   std::vector<const Field*> fields, const Work& work) {
  Filter remaining = chooses_entries(filter, by) ? filter : Filter();
  fields.push_back(&by);
  for (const Filter* leaf : remaining.leaves()) fields.push_back(leaf->field);
  IndexedDocuments documents = TRY(IndexedDocuments::copy(
      index, filter, std::move(fields), "The server cannot count distinct values.", work));
  const SearchResult ours = TRY(documents.search(every_value_search(by, remaining), work));
  const Facet& mine = ours.facets.front();
  const Facet theirs = TRY(index.search(every_value_search(by, filter), work)).facets.front();
  if (std::cmp_not_equal(ours.total, documents.index().document_count()) ||
      mine.stats.count != theirs.stats.count || mine.buckets != theirs.buckets) {
    return copy_disagrees(by);
  }
  return CopiedMatches{.documents = std::move(documents), .filter = std::move(remaining)};
}

Result<DistinctTotal> distinct_in_total(const Field& by, const Index& index, const Filter& filter,
                                        const Work& work) {
  if (const IndexedDocuments* all = index.indexed_documents())
    return count_distinct(all->index(), by, filter, work);
  if (!by.is_ordered() && !chooses_entries(filter, by)) {
    // Every value has a bucket, so no copy is needed.
    const Facet facet = TRY(index.search(every_value_search(by, filter), work)).facets.front();
    if (!facet.counted_other_entries) {
      return DistinctTotal{.distinct = static_cast<std::int64_t>(facet.distinct),
                           .without_value = TRY(count_without_value(index, filter, by, work))};
    }
  }
  const CopiedMatches copy = TRY(copy_matches(by, index, filter, {}, work));
  return count_distinct(copy.documents.index(), by, copy.filter, work);
}

Result<std::vector<DistinctInBucket>> distinct_in_buckets(const Field& by, const Index& index,
                                                          const Field& field, FacetScope scope,
                                                          const Facet& facet, const Work& work) {
  if (const IndexedDocuments* all = index.indexed_documents()) {
    return count_distinct_in_buckets(all->index(), by, field, scope, facet.buckets, work);
  }
  std::vector<const Field*> fields{&field};
  for (const EntryRule& rule : scope.entries) {
    for (const Filter* leaf : rule.any_of) fields.push_back(leaf->field);
    for (const Filter* leaf : rule.all_of) fields.push_back(leaf->field);
  }
  CopiedMatches copy = TRY(copy_matches(by, index, scope.documents, std::move(fields), work));
  scope.documents = std::move(copy.filter);
  std::vector<DistinctInBucket> counts =
      TRY(count_distinct_in_buckets(copy.documents.index(), by, field, scope, facet.buckets, work));
  if (counts.back().documents != facet.missing ||
      !std::ranges::equal(std::span(counts).first(facet.buckets.size()), facet.buckets, {},
                          &DistinctInBucket::documents, &Bucket::documents)) {
    return copy_disagrees(field);
  }
  return counts;
}

Result<DistinctCounts> all_distinct_counts(const Field& by, const Index& index,
                                           const Search& search, const SearchResult& found,
                                           const Work& work) {
  const DistinctTotal total = TRY(distinct_in_total(by, index, search.filter, work));
  DistinctCounts counts{.total = total.distinct, .without_value = total.without_value};
  for (const auto& [field, facet] : std::views::zip(search.facets, found.facets)) {
    std::vector<std::int64_t>& of_facet = counts.by_facet.emplace_back();
    if (field->is_ordered()) continue;
    const FacetScope scope = scope_of(search.filter, *field, search.facets_filter_themselves);
    for (const DistinctInBucket& one :
         TRY(distinct_in_buckets(by, index, *field, scope, facet, work))) {
      of_facet.push_back(one.distinct);
    }
  }
  return counts;
}

}  // namespace

Result<DistinctCounts> count_by(const Field& by, const Index& index, const Search& search,
                                const SearchResult& found, const Work& work) {
  return all_distinct_counts(by, index, search, found, work).transform_error([&](Error error) {
    if (error.is(kUnsupportedQuery)) {
      error.message = fmt::format("countBy {} cannot be exact here. {}", by.name, error.message);
    }
    return error;
  });
}

}  // namespace labport::catalogue
