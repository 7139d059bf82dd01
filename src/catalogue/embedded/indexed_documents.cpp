#include "catalogue/embedded/indexed_documents.h"

#include <algorithm>
#include <ranges>

#include "catalogue/embedded/evaluate.h"
#include "catalogue/embedded/index_builder.h"

namespace labport::catalogue {
namespace {

// Documents do not hold the values that `copy_to` gives a field.
void add_copy_sources(const Schema& schema, std::vector<const Field*>& fields) {
  for (const Field& source : schema.fields()) {
    for (const json::value& target : as_list(member(source.options, "copy_to"))) {
      if (std::ranges::contains(fields, schema.find(scalar_text(target))))
        fields.push_back(&source);
    }
  }
}

}  // namespace

Result<IndexedDocuments> IndexedDocuments::copy(const Index& source, const Filter& filter,
                                                std::vector<const Field*> fields,
                                                std::string_view why, const Work& work) {
  const auto too_large = [&](const std::string& size) {
    return fail(kUnsupportedQuery,
                "{} An exact answer then needs a copy of the documents, and there are {}. Narrow "
                "the SQON on other fields, or use load_catalogue and SQL.",
                why, size);
  };
  const std::int64_t total =
      TRY(source.search({.filter = filter, .wants_total = true}, work)).total;
  if (total > kMostCopied)
    return too_large(fmt::format("{}, above the limit of {}", total, kMostCopied));
  add_copy_sources(source.schema(), fields);
  DocumentFile documents("the server's reply", "Document");
  const auto keep = [&](const json::object& document) -> Result<void> {
    documents.add(to_text(document), documents.size() + 1);
    if (documents.bytes() <= kMostBytesCopied) return {};
    return too_large(fmt::format("more than {} bytes of them", kMostBytesCopied));
  };
  TRY(source.scan({.filter = filter, .selection = select(fields)}, keep, work));
  const auto copied = MemoryIndex::build(std::move(documents), source.schema(), work);
  if (copied) return IndexedDocuments(*copied);
  if (!copied.error().is(kBadCatalogue)) return std::unexpected(copied.error());
  return fail(kUnsupportedQuery, "{} A copy of the documents cannot be searched either. {}", why,
              copied.error().message);
}

Result<SearchResult> IndexedDocuments::search(const Search& search, const Work& work) const {
  const EntrySet matching = TRY(matches(*index_, predicate_of(search.filter), nullptr, work));
  SearchResult found{.total = static_cast<std::int64_t>(matching.count())};
  if (!search.selection.empty() && search.count > 0) {
    const std::vector<EntryId> order =
        TRY(first_sorted(*index_, matching, search.sort, search.offset + search.count, work));
    for (const EntryId document : order | std::views::drop(search.offset)) {
      TRY(work.check());
      found.documents.push_back(TRY(index_->document(document, work)));
    }
  }
  for (const Field* field : search.facets) {
    const FacetScope scope = scope_of(search.filter, *field, search.facets_filter_themselves);
    EntrySet documents = scope.drops_own_leaves
                             ? TRY(matches(*index_, predicate_of(scope.documents), nullptr, work))
                             : matching;
    found.facets.push_back(
        TRY(aggregate(*index_, *field, std::move(documents), scope, search.bucket_limit, work)));
  }
  for (ValueCheck& check : found.absent = search.value_checks) {
    const Postings postings = TRY(index_->postings(*check.field, work));
    std::erase_if(check.values, [&](const std::string& value) { return postings.has(value); });
  }
  return found;
}

Result<Caveats> IndexedDocuments::scan(const Search& search, const DocumentVisitor& visit,
                                       const Work& work) const {
  constexpr std::uint64_t kBetweenReports = 1000;
  const EntrySet matching = TRY(matches(*index_, predicate_of(search.filter), nullptr, work));
  Progress progress{.stage = "reading documents", .total = matching.count()};
  for (std::size_t at = matching.find_first(); at != EntrySet::npos; at = matching.find_next(at)) {
    TRY(work.check());
    TRY(visit(TRY(index_->document(static_cast<EntryId>(at), work))));
    if (++progress.done % kBetweenReports == 0) work.report(progress);
  }
  return {};
}

}  // namespace labport::catalogue
