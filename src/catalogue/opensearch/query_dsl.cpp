#include "catalogue/opensearch/query_dsl.h"

#include <algorithm>
#include <ranges>

#include "base/json_reflection.h"

namespace labport::catalogue {
namespace {

constexpr std::size_t kFewDates = 16;

json::object object_with(std::string_view key, json::value value) {
  json::object object;
  object[key] = std::move(value);
  return object;
}

json::object bool_query(std::string_view occurs, json::array clauses) {
  // A `bool` query with no clauses would match everything, even for `should`.
  if (clauses.empty())
    return object_with(occurs == "should" ? "match_none" : "match_all", json::object());
  return object_with("bool", object_with(occurs, std::move(clauses)));
}

json::value value_of(const Field& field, std::int64_t rank) {
  if (field.kind == FieldKind::boolean) return rank != 0;
  if (field.has_nanoseconds()) return json::string(date_of_rank(field, rank));
  // A real is sent as text, so that -0.0 keeps its sign.
  if (field.kind == FieldKind::real) return json::string(fmt::to_string(real_of_rank(rank)));
  return rank;
}

json::object range_query(const Field& field, RankRange range) {
  if (field.has_nanoseconds()) {
    // It holds no time before 1970, and refuses one as a bound.
    if (range.high && *range.high < 0) return bool_query("should", {});
    if (range.low && *range.low < 0) range = {.low = 0, .high = range.high};
  }
  json::object bounds;
  if (range.low) bounds[range.open ? "gt" : "gte"] = value_of(field, *range.low);
  if (range.high) bounds[range.open ? "lt" : "lte"] = value_of(field, *range.high);
  if (field.kind == FieldKind::date) {
    bounds["format"] = field.has_nanoseconds() ? "strict_date_optional_time_nanos" : "epoch_millis";
  }
  return object_with("range", object_with(field.stored_name, std::move(bounds)));
}

// Tests many dates with one script, because a cluster makes a clause of each date in a list and
// accepts only 1,024 clauses.
json::object many_dates_query(const Predicate& predicate) {
  constexpr std::string_view kSource =
      "if (!doc.containsKey(params.field)) { return false; }"
      "for (def date : doc[params.field]) {"
      "  long time = date.toInstant().toEpochMilli(); int low = 0; int end = params.last.size();"
      "  while (low < end) {"
      "    int middle = (low + end) / 2;"
      "    if (params.last[middle] < time) { low = middle + 1; } else { end = middle; } }"
      "  if (low < params.last.size() && params.first[low] <= time) { return true; } }"
      "return false;";
  const json::object params{
      {"field", predicate.field->stored_name},
      {"first", to_json(predicate.ranges | std::views::transform(&RankRange::low))},
      {"last", to_json(predicate.ranges | std::views::transform(&RankRange::high))}};
  return object_with("script",
                     object_with("script", json::object{{"source", kSource}, {"params", params}}));
}

json::object ranges_query(const Predicate& predicate) {
  const Field& field = *predicate.field;
  if (field.kind == FieldKind::date && !field.has_nanoseconds() &&
      predicate.ranges.size() > kFewDates)
    return many_dates_query(predicate);
  json::array points;
  json::array queries;
  for (const RankRange& range : predicate.ranges) {
    const bool is_point = range.low && range.high && field.kind != FieldKind::date &&
                          (range.low == range.high || (range.low == -1 && range.high == 0));
    if (!is_point) {
      queries.push_back(range_query(field, range));
      continue;
    }
    points.push_back(value_of(field, *range.low));
    if (range.low != range.high) points.push_back(value_of(field, *range.high));
  }
  if (!points.empty())
    queries.push_back(object_with("terms", object_with(field.stored_name, std::move(points))));
  return queries.size() == 1 ? queries.front().as_object()
                             : bool_query("should", std::move(queries));
}

// The type by which every index must sort a field, also one that does not map it.
std::string_view sort_type(const Field& field) {
  if (field.is_textual() && field.kind != FieldKind::other) return "keyword";
  if (field.type == "scaled_float") return "double";
  return field.type;
}

json::object sort_of(const SortKey& key) {
  json::object how{{"order", key.descending ? "desc" : "asc"},
                   {"missing", key.missing_first ? "_first" : "_last"},
                   {"mode", enum_name(key.mode)},
                   {"unmapped_type", sort_type(*key.field)}};
  if (key.field->agreement == IndexAgreement::widened) how["numeric_type"] = key.field->type;
  if (key.field->level != nullptr)
    how["nested"] = object_with("path", json::string(key.field->level->name));
  return object_with(key.field->indexed_name(), std::move(how));
}

json::object leaf_query(const Predicate& predicate) {
  const std::string& name = predicate.field->indexed_name();
  if (predicate.form == Predicate::Form::terms)
    return object_with("terms", object_with(name, to_json(predicate.terms)));
  if (predicate.form == Predicate::Form::ranges) return ranges_query(predicate);
  if (predicate.form == Predicate::Form::present)
    // Not the keyword subfield, which lacks the long values.
    return object_with("exists", object_with("field", json::string(predicate.field->stored_name)));
  if (predicate.pattern.empty()) return bool_query("should", {});
  json::object pattern = object_with("value", json::string(predicate.pattern.in_syntax("?", "*")));
  // Older clusters refuse this option even if it is false.
  if (predicate.pattern.ignores_case()) pattern["case_insensitive"] = true;
  return object_with("wildcard", object_with(name, std::move(pattern)));
}

// A cluster refuses a query of more than 1,024 clauses, and makes several of one leaf.
constexpr std::size_t kMostClauses = 400;
constexpr std::size_t kClausesPerLeaf = 4;

// Wraps `query` in a scoring function with the same matches. A cluster counts that function's
// clauses separately from the rest.
json::object with_own_clause_count(json::object query) {
  const json::object function{{"filter", std::move(query)}, {"weight", 2}};
  return object_with("function_score", json::object{{"functions", json::array(1, function)},
                                                    {"boost_mode", "replace"},
                                                    {"min_score", 1.5}});
}

// Also adds to `clauses` an estimate of how many the cluster will count.
json::object query_of(const Predicate& predicate, std::size_t& clauses) {
  if (predicate.form > Predicate::Form::nested) {
    clauses += kClausesPerLeaf * (predicate.field->kind == FieldKind::date
                                      ? std::min(predicate.ranges.size(), kFewDates) + 1
                                      : 1);
    return leaf_query(predicate);
  }
  const char* occurs =
      predicate.form == Predicate::Form::any || predicate.form == Predicate::Form::none ? "should"
                                                                                        : "filter";
  json::array children;
  json::array packs;
  std::size_t own = 0;
  for (const Predicate& child : predicate.children) {
    children.push_back(query_of(child, own));
    if (own <= kMostClauses) continue;
    packs.push_back(with_own_clause_count(bool_query(occurs, std::exchange(children, {}))));
    own = 0;
  }
  children.insert(children.end(), packs.begin(), packs.end());
  clauses += own + packs.size() + 2;
  json::object query = bool_query(predicate.form == Predicate::Form::none ? "must_not" : occurs,
                                  std::move(children));
  if (predicate.form != Predicate::Form::nested) return query;
  return object_with("nested", json::object{{"path", predicate.field->name},
                                            {"score_mode", "none"},
                                            {"ignore_unmapped", true},
                                            {"query", std::move(query)}});
}

}  // namespace

json::object query_of(const Predicate& predicate) {
  std::size_t clauses = 0;
  return query_of(predicate, clauses);
}

json::object hits_body(const Search& search) {
  const bool wants_documents = !search.selection.empty();
  json::object body{{"query", query_of(predicate_of(search.filter))},
                    {"track_total_hits", true},
                    {"from", wants_documents ? search.offset : 0},
                    {"size", wants_documents ? search.count : 0}};
  if (!wants_documents) return body;
  // Ask for whole top-level fields: a narrower filter drops entries that hold no selected field.
  json::array& source = body["_source"].emplace_array();
  for (const SelectedField& chosen : search.selection)
    source.emplace_back(chosen.field->stored_name);
  json::array& sort = body["sort"].emplace_array();
  for (const SortKey& key : search.sort) sort.push_back(sort_of(key));
  sort.emplace_back("_doc");
  return body;
}

json::object facet_body(const Field& field, const FacetScope& scope, Partition partition) {
  constexpr int kMostBuckets = 30'000;  // With their `roots`, still under search.max_buckets.
  const json::object of_field = object_with("field", json::string(field.indexed_name()));
  json::object inner = object_with("stats", object_with("stats", of_field));
  if (!field.is_ordered()) {
    json::object terms{
        {"field", field.indexed_name()}, {"size", kMostBuckets}, {"shard_size", kMostBuckets}};
    if (partition.count > 1) {
      terms["include"] = {{"partition", partition.number}, {"num_partitions", partition.count}};
    }
    inner = {{"values", object_with("terms", terms)},
             {"missing", object_with("missing", of_field)}};
    for (auto& entry : inner) {
      if (field.level == nullptr) break;
      entry.value().as_object()["aggs"] =
          object_with("roots", object_with("reverse_nested", json::object()));
    }
  }
  for (const EntryRule& rule : scope.entries | std::views::reverse) {
    inner =
        object_with("in", json::object{{"filter", query_of(rule.predicate())}, {"aggs", inner}});
    inner = object_with(
        "in", json::object{{"nested", object_with("path", json::string(rule.level->name))},
                           {"aggs", inner}});
  }
  return {{"query", query_of(predicate_of(scope.documents))}, {"size", 0}, {"aggs", inner}};
}

json::object only_long_values_body(const Field& field) {
  const auto exists = [](const std::string& name) {
    return object_with("exists", object_with("field", json::string(name)));
  };
  json::object query = object_with(
      "bool",
      json::object{{"filter", exists(field.name)}, {"must_not", exists(field.keyword_subfield)}});
  for (const Field* level = field.level; level != nullptr; level = level->level) {
    query = object_with(
        "nested", json::object{{"path", level->name}, {"ignore_unmapped", true}, {"query", query}});
  }
  return {{"query", query}, {"size", 0}, {"terminate_after", 1}};
}

json::object longest_value_body(const Field& field, std::size_t documents_per_shard) {
  // A key may itself hold dots, so the script follows every key that begins the rest of the path.
  constexpr std::string_view kSource =
      "int longest(def value, String path) {"
      "  int most = 0;"
      "  if (value instanceof List) {"
      "    for (def item : value) { int n = longest(item, path); if (n > most) { most = n; } }"
      "  } else if (value instanceof Map) {"
      "    for (def entry : value.entrySet()) {"
      "      String key = entry.getKey() + '.';"
      "      if (!path.startsWith(key)) { continue; }"
      "      int n = longest(entry.getValue(), path.substring(key.length()));"
      "      if (n > most) { most = n; } }"
      "  } else if (value != null && path.isEmpty()) { most = value.toString().length(); }"
      "  return most; }"
      "return longest(params._source, params.path);";
  const std::string path = (field.alias_of.empty() ? field.name : field.alias_of) + '.';
  const json::object script{{"source", kSource},
                            {"params", object_with("path", json::string(path))}};
  return {{"size", 0},
          {"terminate_after", documents_per_shard},
          {"aggs", object_with("longest", object_with("max", object_with("script", script)))}};
}

}  // namespace labport::catalogue
