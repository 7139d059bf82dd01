#include "catalogue/opensearch/dsl.h"

#include <algorithm>
#include <ranges>

#include "base/shape.h"

namespace labport::catalogue {
namespace {

constexpr std::size_t kFewDates = 16;

json::object one(std::string_view key, json::value value) {
  json::object object;
  object[key] = std::move(value);
  return object;
}

json::object boolean(std::string_view occurs, json::array clauses) {
  // With no clauses, each would match everything.
  if (clauses.empty()) return one(occurs == "should" ? "match_none" : "match_all", json::object());
  return one("bool", one(occurs, std::move(clauses)));
}

json::value value_of(const Field& field, std::int64_t rank) {
  if (field.kind == Kind::boolean) return rank != 0;
  // As text, -0.0 keeps its sign.
  if (field.kind == Kind::real) return json::string(fmt::to_string(real_of_rank(rank)));
  return rank;
}

json::object range_query(const Field& field, const RankRange& range) {
  json::object bounds;
  if (range.low) bounds[range.open ? "gt" : "gte"] = value_of(field, *range.low);
  if (range.high) bounds[range.open ? "lt" : "lte"] = value_of(field, *range.high);
  if (field.kind == Kind::date) bounds["format"] = "epoch_millis";
  return one("range", one(field.name, std::move(bounds)));
}

// A cluster makes a clause of each date in a list, and takes only 1,024 clauses.
json::object many_dates_query(const Logic& logic) {
  constexpr std::string_view kSource =
      "for (def date : doc[params.field]) {"
      "  long time = date.toInstant().toEpochMilli(); int low = 0; int end = params.last.size();"
      "  while (low < end) {"
      "    int middle = (low + end) / 2;"
      "    if (params.last[middle] < time) { low = middle + 1; } else { end = middle; } }"
      "  if (low < params.last.size() && params.first[low] <= time) { return true; } }"
      "return false;";
  const json::object params{
      {"field", logic.field->name},
      {"first", to_json(logic.ranges | std::views::transform(&RankRange::low))},
      {"last", to_json(logic.ranges | std::views::transform(&RankRange::high))}};
  return one("script", one("script", json::object{{"source", kSource}, {"params", params}}));
}

json::object ranges_query(const Logic& logic) {
  const Field& field = *logic.field;
  if (field.kind == Kind::date && logic.ranges.size() > kFewDates) return many_dates_query(logic);
  json::array points;
  json::array queries;
  for (const RankRange& range : logic.ranges) {
    const bool is_point = range.low && range.high && field.kind != Kind::date &&
                          (range.low == range.high || (range.low == -1 && range.high == 0));
    if (!is_point) {
      queries.push_back(range_query(field, range));
      continue;
    }
    points.push_back(value_of(field, *range.low));
    if (range.low != range.high) points.push_back(value_of(field, *range.high));
  }
  if (!points.empty()) queries.push_back(one("terms", one(field.name, std::move(points))));
  return queries.size() == 1 ? queries.front().as_object() : boolean("should", std::move(queries));
}

json::object sort_of(const SortKey& key) {
  json::object how{{"order", key.descending ? "desc" : "asc"},
                   {"missing", key.missing_first ? "_first" : "_last"},
                   {"mode", enum_name(key.mode)}};
  if (key.field->level != nullptr)
    how["nested"] = one("path", json::string(key.field->level->name));
  return one(key.field->name, std::move(how));
}

json::object leaf_query(const Logic& logic) {
  const std::string& name = logic.field->name;
  if (logic.form == Logic::Form::terms) return one("terms", one(name, to_json(logic.terms)));
  if (logic.form == Logic::Form::ranges) return ranges_query(logic);
  if (logic.form == Logic::Form::present) return one("exists", one("field", json::string(name)));
  if (logic.pattern.empty()) return boolean("should", {});
  return one("wildcard",
             one(name, json::object{{"value", logic.pattern.spelled("?", "*")},
                                    {"case_insensitive", logic.pattern.ignores_case()}}));
}

// A cluster refuses a query of more than 1,024 clauses, and makes several of one leaf.
constexpr std::size_t kMostClauses = 400;
constexpr std::size_t kClausesPerLeaf = 4;

// Matches as `query` does. The filter of a scoring function has its clauses counted apart.
json::object counted_apart(json::object query) {
  const json::object function{{"filter", std::move(query)}, {"weight", 2}};
  return one("function_score", json::object{{"functions", json::array(1, function)},
                                            {"boost_mode", "replace"},
                                            {"min_score", 1.5}});
}

// Adds to `clauses` about as many as the cluster will count.
json::object query_of(const Logic& logic, std::size_t& clauses) {
  if (logic.form > Logic::Form::nested) {
    clauses += kClausesPerLeaf *
               (logic.field->kind == Kind::date ? std::min(logic.ranges.size(), kFewDates) + 1 : 1);
    return leaf_query(logic);
  }
  const char* occurs =
      logic.form == Logic::Form::any || logic.form == Logic::Form::none ? "should" : "filter";
  json::array children;
  json::array packs;
  std::size_t own = 0;
  for (const Logic& child : logic.children) {
    children.push_back(query_of(child, own));
    if (own <= kMostClauses) continue;
    packs.push_back(counted_apart(boolean(occurs, std::exchange(children, {}))));
    own = 0;
  }
  children.insert(children.end(), packs.begin(), packs.end());
  clauses += own + packs.size() + 2;
  json::object query =
      boolean(logic.form == Logic::Form::none ? "must_not" : occurs, std::move(children));
  if (logic.form != Logic::Form::nested) return query;
  return one("nested",
             json::object{
                 {"path", logic.field->name}, {"score_mode", "none"}, {"query", std::move(query)}});
}

}  // namespace

json::object query_of(const Logic& logic) {
  std::size_t clauses = 0;
  return query_of(logic, clauses);
}

json::object hits_body(const Search& search) {
  const bool wants_documents = !search.selection.empty();
  json::object body{{"query", query_of(logic_of(search.filter))},
                    {"track_total_hits", true},
                    {"from", wants_documents ? search.offset : 0},
                    {"size", wants_documents ? search.count : 0}};
  if (!wants_documents) return body;
  // Whole top-level fields, since a narrower filter drops entries that hold none of those chosen.
  json::array& source = body["_source"].emplace_array();
  for (const Selected& chosen : search.selection) source.emplace_back(chosen.field->name);
  json::array& sort = body["sort"].emplace_array();
  for (const SortKey& key : search.sort) sort.push_back(sort_of(key));
  sort.emplace_back("_doc");
  return body;
}

json::object facet_body(const Field& field, const FacetScope& scope, Partition partition) {
  constexpr int kMostBuckets = 30'000;  // With their `roots`, still under search.max_buckets.
  const json::object of_field = one("field", json::string(field.name));
  json::object inner = one("stats", one("stats", of_field));
  if (!field.is_ordered()) {
    json::object terms{{"field", field.name}, {"size", kMostBuckets}, {"shard_size", kMostBuckets}};
    if (partition.count > 1) {
      terms["include"] = {{"partition", partition.number}, {"num_partitions", partition.count}};
    }
    inner = {{"values", one("terms", terms)}, {"missing", one("missing", of_field)}};
    for (auto& entry : inner) {
      if (field.level == nullptr) break;
      entry.value().as_object()["aggs"] = one("roots", one("reverse_nested", json::object()));
    }
  }
  for (const EntryRule& rule : scope.entries | std::views::reverse) {
    inner = one("in", json::object{{"filter", query_of(rule.logic())}, {"aggs", inner}});
    inner = one("in", json::object{{"nested", one("path", json::string(rule.level->name))},
                                   {"aggs", inner}});
  }
  return {{"query", query_of(logic_of(scope.documents))}, {"size", 0}, {"aggs", inner}};
}

}  // namespace labport::catalogue
