#include "catalogue/arranger/graphql.h"

#include <algorithm>

#include "base/json_reflection.h"
#include "base/text.h"
#include "catalogue/arranger/safe_sqon.h"
#include "catalogue/sqon/predicate.h"

namespace labport::catalogue {
namespace {

constexpr std::size_t kBucketCap = 300'000;

void warn_if_renamed(const Field& field, Caveats& caveats) {
  if (graphql_name(field.key()) == field.key() && !field.key().contains("__")) return;
  caveats.add({.kind = "renamed_by_graphql",
               .text = fmt::format(
                   "GraphQL renames {}, and some Arranger versions then report its values as null "
                   "or missing. If they are, upgrade Arranger or serve the index directly.",
                   field.name),
               .columns = {field.name}});
}

std::string selection_text(const Selection& selection, Caveats& caveats) {
  std::string text;
  for (const auto& [field, children] : selection) {
    warn_if_renamed(*field, caveats);
    text += ' ' + graphql_name(field->key());
    if (!field->is_container()) continue;
    const std::string inner = selection_text(children, caveats);
    text += field->kind == FieldKind::nested ? " { hits { edges { node {" + inner + " } } } }"
                                             : " {" + inner + " }";
  }
  return text;
}

Result<json::object> sort_argument(const SortKey& key, const Schema& schema) {
  const Field& field = *key.field;
  const std::size_t own_path = field.level != nullptr ? field.level->name.size() : 0;
  for (const Field& other : schema.fields()) {
    if (other.kind != FieldKind::nested || other.name.size() <= own_path ||
        !field.name.starts_with(other.name)) {
      continue;
    }
    return fail(
        kUnsupportedQuery,
        "Arranger cannot sort by {}: it takes it for a part of the nested field {}. Sort by "
        "another field, or use load_catalogue.",
        field.name, other.name);
  }
  return json::object{{"fieldName", field.name},
                      {"order", key.descending ? "desc" : "asc"},
                      {"missing", key.missing_first ? "first" : "last"},
                      {"mode", enum_name(key.mode)}};
}

std::string facets_text(const Search& search, std::string_view variable) {
  std::string text = fmt::format(
      "aggregations(filters: ${}, include_missing: true, "
      "aggregations_filter_themselves: {}) {{",
      variable, search.facets_filter_themselves);
  for (const Field* field : search.facets) {
    text += ' ' + aggregation_key(*field);
    text += field->is_ordered() ? " { stats { min max avg sum count } }"
                                : " { buckets { key doc_count } }";
  }
  return text + " }";
}

// A warning if Arranger will aggregate other nested entries than scope_of() selects.
std::optional<std::string> scope_warning(const Search& search, const Field& field,
                                         const SafeSqon& sqon) {
  if (field.level == nullptr) return std::nullopt;
  const auto bears_on = [&](const Filter* leaf) {
    return leaf->field->outermost_level() == field.outermost_level() ||
           leaf->field->name.starts_with(field.level->name);
  };
  if (std::ranges::any_of(sqon.misplaced, bears_on)) {
    return fmt::format(
        "With this SQON, Arranger may leave out entries of {} that {} should count. "
        "Check it with load_catalogue and SQL.",
        field.level->name, aggregation_key(field));
  }
  const FacetScope scope = scope_of(search.filter, field, search.facets_filter_themselves);
  const std::vector<const Filter*>& required = scope.entries.back().all_of;
  const auto selects_here = [&](const Filter* leaf) {
    return leaf->selects_entries && leaf->field->level == field.level &&
           (search.facets_filter_themselves || leaf->field != &field);
  };
  const bool same_anyway = required.size() == 1 && required.front()->selects_entries &&
                           std::ranges::count_if(search.filter.leaves(), selects_here) == 1;
  if (!field.is_ordered() || required.empty() || same_anyway) return std::nullopt;
  return fmt::format(
      "Warning: Arranger's stats for {} include entries of {} that meet only some, or none, of the "
      "conditions, so they describe other elements than buckets do. For those that meet all, use "
      "load_catalogue and SQL, or serve the index directly.",
      aggregation_key(field), field.level->name);
}

std::vector<ValueCheck> without_renamed_fields(std::vector<ValueCheck> value_checks) {
  std::erase_if(value_checks, [](const ValueCheck& check) {
    Caveats renamed;
    for (const Field* at = check.field; at != nullptr; at = at->parent)
      warn_if_renamed(*at, renamed);
    return !renamed.empty();
  });
  return value_checks;
}

std::unexpected<Error> incomplete_reply() {
  return fail(kBackEndFailed,
              "Arranger's reply lacks the total, hits or buckets that were asked for.");
}

json::object as_document(const json::value& node, const Selection& selection, bool& rounded) {
  json::object document;
  for (const auto& [field, children] : selection) {
    const json::value& value = member(node, {graphql_name(field->key())});
    if (value.is_null()) continue;
    json::value& slot = document[field->key()];
    if (field->kind == FieldKind::nested) {
      slot.emplace_array();
      for (const json::value& edge : as_list(member(value, {"hits", "edges"}))) {
        slot.get_array().push_back(as_document(member(edge, {"node"}), children, rounded));
      }
    } else {
      slot = field->is_container() ? as_document(value, children, rounded) : value;
    }
    rounded =
        rounded || (field->kind == FieldKind::integer &&
                    std::ranges::any_of(as_list(value), [](const json::value& one) {
                      return one.is_number() && std::abs(one.to_number<double>()) > kMaxSafeInteger;
                    }));
  }
  return document;
}

Result<std::vector<Facet>> read_facets(const json::value& aggregations, const Search& search) {
  std::vector<Facet> facets;
  for (const Field* field : search.facets) {
    const json::value& reply = member(aggregations, {aggregation_key(*field)});
    Facet& facet = facets.emplace_back();
    if (const auto stats = read_stats(member(reply, {"stats"}))) {
      facet.stats = *stats;
      continue;
    }
    if (!member(reply, {"buckets"}).is_array()) return incomplete_reply();
    const auto buckets = as_list(member(reply, {"buckets"}));
    std::vector<Bucket> values;
    for (const json::value& bucket : buckets) {
      std::string key = scalar_text(member(bucket, {"key"}));
      const auto count = read_count(member(bucket, {"doc_count"}));
      if (!count) return incomplete_reply();
      if (key == kMissing && &bucket == &buckets.back()) {
        facet.missing = *count;
      } else {
        values.emplace_back(std::move(key), *count);
      }
    }
    // Arranger orders a nested field's buckets by entries, though it shows their documents.
    keep_first_buckets(facet, std::move(values), search.bucket_limit);
    if (facet.distinct < kBucketCap) continue;
    return fail(kUnsupportedQuery, "Arranger lists only {} values of {}. Narrow the SQON.",
                kBucketCap, field->name);
  }
  return facets;
}

}  // namespace

Result<GraphqlRequest> write_request(const Search& search, const Schema& schema,
                                     const std::string& document_type, const json::value* after) {
  SafeSqon sqon = safe_sqon(search.filter, search.facets);
  GraphqlRequest request{.caveats = std::move(sqon.caveats)};
  std::string parts;
  if (search.wants_total) {
    const bool lists = !search.selection.empty();
    json::array& sort = request.variables["sort"].emplace_array();
    for (const SortKey& key : search.sort) sort.push_back(TRY(sort_argument(key, schema)));
    if (after != nullptr) {
      sort.push_back(json::object{{"fieldName", "_id"}, {"order", "asc"}});
      request.variables["after"] = *after;
    }
    parts = fmt::format(" hits(filters: $filters, first: {}, offset: {}, sort: $sort{}) {{ total",
                        lists ? search.count : 0, lists ? search.offset : 0,
                        after != nullptr ? ", searchAfter: $after" : "");
    if (lists) {
      parts += fmt::format(" edges {{{} node {{{} }} }}", after != nullptr ? " searchAfter" : "",
                           selection_text(search.selection, request.caveats));
    }
    parts += " }";
  }
  if (!search.facets.empty()) parts += ' ' + facets_text(search, "filters");
  if (!parts.empty()) request.variables["filters"] = std::move(sqon.sqon);
  for (const Field* field : search.facets) {
    for (const Field* at = field; at != nullptr; at = at->parent)
      warn_if_renamed(*at, request.caveats);
    const auto warning = scope_warning(search, *field, sqon);
    request.counted_other_entries.push_back(warning.has_value());
    if (warning) request.caveats.warn(*warning);
  }
  if (const Search checking = value_check_search(without_renamed_fields(search.value_checks));
      !checking.facets.empty()) {
    parts += " listed: " + facets_text(checking, "listed");
    request.variables["listed"] = safe_sqon(checking.filter, checking.facets).sqon;
  }
  std::vector<std::string> declared;
  for (const auto& variable : request.variables) {
    const std::string_view name = variable.key();
    declared.push_back(fmt::format("${}: {}", name, name == "sort" ? "[Sort]" : "JSON"));
  }

  if (parts.empty()) return request;
  request.query = fmt::format("query({}) {{ {} {{{} }} }}", join(declared, ", "),
                              graphql_name(document_type), parts);
  return request;
}

Result<SearchResult> read_reply(const json::value& data, const Search& search,
                                const GraphqlRequest& request) {
  SearchResult found{.facets = TRY(read_facets(member(data, {"aggregations"}), search)),
                     .caveats = request.caveats};
  for (std::size_t i = 0; i < found.facets.size(); ++i)
    found.facets[i].counted_other_entries = request.counted_other_entries[i];
  const auto total = read_count(member(data, {"hits", "total"}));
  const json::value& edges = member(data, {"hits", "edges"});
  if (search.wants_total && (!total || (!search.selection.empty() && !edges.is_array()))) {
    return incomplete_reply();
  }
  found.total = total.value_or(0);
  bool rounded = false;
  for (const json::value& edge : as_list(edges)) {
    found.documents.push_back(as_document(member(edge, {"node"}), search.selection, rounded));
  }
  if (rounded) found.caveats.warn("Arranger has rounded the integers above 2^53.");
  const std::vector<ValueCheck> value_checks = without_renamed_fields(search.value_checks);
  if (const auto seen = read_facets(member(data, {"listed"}), value_check_search(value_checks))) {
    found.absent = absent_values(value_checks, *seen);
  }
  return found;
}

}  // namespace labport::catalogue
