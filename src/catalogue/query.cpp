#include "catalogue/query.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <ranges>
#include <set>

#include "base/text.h"
#include "catalogue/count_by.h"
#include "catalogue/nearest_values.h"
#include "catalogue/problem_list.h"
#include "catalogue/sqon/describe.h"
#include "catalogue/valueless_matches.h"

namespace labport::catalogue {
namespace {

Result<const Field*> with_doc_values(const Field* field, std::string_view use) {
  if (field->kind != FieldKind::text) return field;
  return fail(kInvalidQuery, "{} is of type text, which cannot be {}. Use a keyword field.",
              field->name, use);
}

Result<SortKey> sort_key(const SortRequest& request, const Schema& schema) {
  const Field* field = TRY(with_doc_values(TRY(schema.leaf(request.field)), "sorted"));
  if (field->is_textual() && (request.mode == SortMode::avg || request.mode == SortMode::sum)) {
    return fail(kInvalidQuery, "{} is of type {}, which has no {}.", field->name, field->type,
                enum_name(*request.mode));
  }
  const bool descending = request.order == SortOrder::desc;
  return SortKey{.field = field,
                 .descending = descending,
                 .missing_first = request.missing ? request.missing == MissingPlace::first
                                                  : request.order == SortOrder::asc,
                 .mode = request.mode.value_or(descending ? SortMode::max : SortMode::min)};
}

// Finds a field by its name, or by the key that results give its aggregation.
Result<const Field*> facet_field(std::string name, const Schema& schema) {
  if (schema.find(name) == nullptr) {
    const auto keyed = std::ranges::find_if(schema.fields(), [&](const Field& field) {
      return aggregation_key(field) ==
             (field.key_as_written ? name : graphql_name(boost::replace_all_copy(name, ".", "__")));
    });
    const std::string dotted = boost::replace_all_copy(name, "__", ".");
    name = schema.find(dotted) == nullptr && keyed != schema.fields().end() ? keyed->name : dotted;
  }
  return with_doc_values(TRY(schema.leaf(name)), "aggregated");
}

void check_keys_differ(const Selection& selection, ProblemList& problems) {
  std::map<std::string, const Field*> seen;
  for (const auto& [field, children] : selection) {
    if (const auto [other, is_new] = seen.emplace(hit_key(*field), field); !is_new) {
      problems.add(
          fmt::format("fields: {} and {} would share a key in hits. Ask for one at a time.",
                      other->second->name, field->name));
    }
    check_keys_differ(children, problems);
  }
}

void add_hits(const QueryRequest& request, const Schema& schema, Query& query,
              ProblemList& problems) {
  std::vector<const Field*> leaves;
  for (std::size_t i = 0; i < request.fields.size(); ++i) {
    const auto field = problems.take(fmt::format("fields[{}]", i), schema.leaf(request.fields[i]));
    if (field) leaves.push_back(*field);
  }
  Search& search = query.search;
  search.wants_total = true;
  search.selection = select(leaves);
  check_keys_differ(search.selection, problems);
  search.offset = request.offset;
  search.count = request.first;
  if (request.offset + request.first > kResultWindow) {
    problems.add(fmt::format(
        "offset + first is {}, and hits end at {}. Narrow the SQON, or use load_catalogue.",
        request.offset + request.first, kResultWindow));
  }
  for (std::size_t i = 0; i < request.sort.size(); ++i) {
    const auto key = problems.take(fmt::format("sort[{}]", i), sort_key(request.sort[i], schema));
    if (key) search.sort.push_back(*key);
  }
  for (const Field& source : schema.fields()) {
    for (const json::value& target : as_list(member(source.options, "copy_to"))) {
      if (std::erase(leaves, schema.find(scalar_text(target))) == 0) continue;
      query.caveats.warn(fmt::format(
          "{} is filled by copy_to. It can be searched, but hits do not hold those values.",
          scalar_text(target)));
    }
  }
}

void add_facets(const QueryRequest& request, const Schema& schema, Search& search,
                ProblemList& problems) {
  if (request.aggregation_fields.empty()) {
    problems.add("aggregationFields: name a field to aggregate, or set queryType to hits.");
  }
  std::map<std::string, const Field*> keys;
  for (std::size_t i = 0; i < request.aggregation_fields.size(); ++i) {
    const std::string place = fmt::format("aggregationFields[{}]", i);
    const auto field = problems.take(place, facet_field(request.aggregation_fields[i], schema));
    if (!field) continue;
    const auto [other, is_new] = keys.emplace(aggregation_key(**field), *field);
    if (is_new) search.facets.push_back(*field);
    if (other->second == *field) continue;
    problems.add(fmt::format("{}: it would share a key with {}. Ask for one at a time.", place,
                             other->second->name));
  }
  search.facets_filter_themselves = request.aggregations_filter_themselves;
  search.bucket_limit = request.bucket_limit;
}

Aggregation aggregation_of(const Field& field, Facet facet, bool include_missing) {
  if (field.is_ordered()) return {.stats = facet.stats};
  Aggregation aggregation{.bucket_count = facet.distinct};
  if (facet.buckets.size() < facet.distinct) aggregation.truncated = true;
  std::vector<ResultBucket>& buckets = aggregation.buckets.emplace();
  for (Bucket& bucket : facet.buckets) {
    std::optional<std::string> text;
    if (field.kind == FieldKind::boolean) text = bucket.key == "1" ? "true" : "false";
    buckets.emplace_back(std::move(bucket.key), text, bucket.documents);
  }
  if (include_missing && facet.missing > 0) {
    buckets.emplace_back(std::string(kMissing), std::nullopt, facet.missing);
    ++*aggregation.bucket_count;
  }
  return aggregation;
}

void add_aggregation(const Query& query, const Field& field, const Facet& facet,
                     QueryResult& result, Caveats& caveats) {
  const Search& search = query.search;
  const std::string key = aggregation_key(field);
  result.aggregations->emplace(key, aggregation_of(field, facet, query.include_missing));

  const FacetScope scope = scope_of(search.filter, field, search.facets_filter_themselves);
  if (scope.drops_own_leaves) {
    caveats.warn(
        fmt::format("{} ignores the SQON's conditions on its own field. Set "
                    "aggregationsFilterThemselves to describe just the matches.",
                    key));
  }
  if (field.level == nullptr) return;
  if (facet.distinct == 0 && facet.stats.count == 0 && !search.filter.is_everything()) {
    caveats.warn(
        fmt::format("{} counts only the entries that countedElements names, and there are none. "
                    "For all entries of the matching documents, unnest them after load_catalogue.",
                    key));
  }
  if (!result.countedElements) result.countedElements.emplace();
  (*result.countedElements)[key] = fmt::format(
      "{} {}.",
      field.is_ordered() ? "The values of" : "Each bucket counts the documents with its key among",
      facet.counted_other_entries ? "entries that Arranger chose; see the notes" : describe(scope));
}

void add_distinct_counts(const Query& query, const DistinctCounts& counts, QueryResult& result,
                         Caveats& caveats) {
  const Field& by = *query.count_by;
  result.distinct = counts.total;
  for (const auto& [field, of_facet] : std::views::zip(query.search.facets, counts.by_facet)) {
    auto& buckets = result.aggregations->at(aggregation_key(*field)).buckets;
    if (!buckets) continue;
    for (auto&& [bucket, distinct] : std::views::zip(*buckets, of_facet))
      bucket.distinct = distinct;
  }
  if (counts.without_value > 0) {
    caveats.warn(
        fmt::format("{} of the matches give no value of {}, so `distinct` leaves them out.",
                    counts.without_value, by.name));
  }
  if (by.level == nullptr) return;
  if (!result.countedElements) result.countedElements.emplace();
  (*result.countedElements)["countBy"] = fmt::format(
      "The values of {} in the {} entries that would each make their document match alone.",
      by.display_name, by.level->display_name);
}

void add_selected_fields(const Selection& selection, std::vector<const Field*>& fields) {
  for (const SelectedField& selected : selection) {
    fields.push_back(selected.field);
    add_selected_fields(selected.children, fields);
  }
}

// The index's caveats, without those that are only about fields which the query does not read.
// A query that names no field is about the catalogue as a whole, and gets them all.
Caveats caveats_of_fields_read(const Query& query, const Index& index) {
  const Search& search = query.search;
  std::vector<const Field*> fields = search.facets;
  add_selected_fields(search.selection, fields);
  for (const Filter* leaf : search.filter.leaves()) fields.push_back(leaf->field);
  for (const SortKey& key : search.sort) fields.push_back(key.field);
  if (query.count_by != nullptr) fields.push_back(query.count_by);
  if (fields.empty()) return index.caveats;
  std::set<const Field*> read;
  for (const Field* field : fields) {
    for (const Field* at : {field, index.schema().find(field->alias_of)}) {
      for (; at != nullptr; at = at->parent) read.insert(at);
    }
  }
  const auto is_unread = [&](const std::string& name) {
    const Field* field = index.schema().find(name);
    return field != nullptr && !read.contains(field);
  };
  Caveats kept;
  for (const Caveat& caveat : index.caveats.all()) {
    if (caveat.severity == Severity::missing_rows || caveat.columns.empty() ||
        !std::ranges::all_of(caveat.columns, is_unread)) {
      kept.add(caveat);
    }
  }
  return kept;
}

}  // namespace

Result<Query> check_query(QueryRequest request, const Schema& schema) {
  ProblemList problems;
  Query query{.include_missing = request.include_missing};
  if (request.wants_hits) add_hits(request, schema, query, problems);
  if (request.wants_aggregations) add_facets(request, schema, query.search, problems);
  if (request.count_by) {
    query.search.wants_total = true;
    query.count_by =
        problems.take("countBy", facet_field(*request.count_by, schema)).value_or(nullptr);
  }
  const Reason& reason = problems.empty() ? kInvalidSqon : kInvalidQuery;
  CheckedFilter checked = check_filter(std::move(request.sqon), schema, problems);
  TRY(problems.check(reason));
  query.search.filter = std::move(checked.filter);
  query.search.value_checks = value_checks_for(query.search.filter, query.caveats);
  query.caveats.append(checked.caveats);
  if (!request.wants_aggregations && !request.aggregation_fields.empty()) {
    query.caveats.warn("Nothing was aggregated: that needs queryType aggregations or both.");
  }
  return query;
}

Result<QueryResult> run_query(const Query& query, const Index& index, Caveats& caveats,
                              const Work& work) {
  const Search& search = query.search;
  const SearchResult found = TRY(index.search(search, work));
  caveats.append(found.caveats);
  caveats.append(caveats_of_fields_read(query, index));
  caveats.append(query.caveats);
  QueryResult result;
  if (search.wants_total) result.total = found.total;
  if (!search.selection.empty()) result.hits.emplace();
  for (const json::object& document : found.documents) {
    TRY(work.check());
    result.hits->push_back(as_hit(document, search.selection));
  }
  if (!search.facets.empty()) result.aggregations.emplace();
  for (const auto& [field, facet] : std::views::zip(search.facets, found.facets)) {
    add_aggregation(query, *field, facet, result, caveats);
  }
  if (query.count_by != nullptr) {
    add_distinct_counts(query, TRY(count_by(*query.count_by, index, search, found, work)), result,
                        caveats);
  }
  TRY(NearestValueHints(work).warn_of_absent(index, found.absent, caveats));
  TRY(warn_of_valueless_matches(index, search.filter, caveats, work));
  return result;
}

}  // namespace labport::catalogue
