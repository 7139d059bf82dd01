#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "catalogue/arranger/merge_leaves.h"
#include "catalogue/arranger/safe_sqon.h"
#include "catalogue/generators.h"
#include "catalogue/nearest_values.h"
#include "catalogue/sqon/build.h"

namespace labport::test {
namespace {

using catalogue::Op;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Result<catalogue::Sqon> parse_text(std::string_view text,
                                   const catalogue::SqonLimits& limits = {}) {
  return catalogue::parse_sqon(parsed(text).as_object(), "sqon", limits);
}

Result<catalogue::BuiltSqon> build_from(const std::vector<json::object>& clauses,
                                        Op combination = Op::and_group) {
  return catalogue::build_sqon({.combination = combination, .clauses = clauses}, synthetic_index(),
                               {}, {});
}

RC_GTEST_PROP(SqonParsing, WritingGivesBackWhatWasParsed, ()) {
  const json::object sqon = any_sqon();
  RC_ASSERT(to_text(write_sqon(value_of(catalogue::parse_sqon(sqon, "sqon", {})))) ==
            to_text(sqon));
}

TEST(SqonParsing, NamesEveryFaultByItsPlace) {
  const auto sqon = parse_text(R"({"op": "and", "content": [
      {"op": "within", "content": {}},
      {"op": "between", "content": {"fieldName": "age", "value": [1]}},
      {"op": "or", "content": [{"op": "in", "content": {"field": "sex", "value": "a"}}]}]})");
  ASSERT_EQ(reason_of(sqon), "invalid_sqon");
  EXPECT_THAT(sqon.error().message,
              AllOf(HasSubstr("sqon.content[0].op:"), HasSubstr("sqon.content[1].content.value:"),
                    HasSubstr("sqon.content[2].content[0].content:")));
}

TEST(SqonParsing, TakesAliasesAndStopsAtEachLimit) {
  constexpr std::string_view kTwoLevels = R"({"op": "and", "content": [{"op": "not", "content": [
      {"op": ">=", "content": {"fieldName": "age", "value": 1}},
      {"op": "=", "content": {"fieldName": "sex", "value": ["a", "b"]}}]}]})";
  const catalogue::Sqon sqon =
      value_of(parse_text(kTwoLevels, {.leaves = 2, .levels = 2, .values = 2}));
  EXPECT_EQ(sqon.children.at(0).children.at(0).op, Op::gte);
  EXPECT_EQ(sqon.children.at(0).children.at(1).op, Op::in);
  EXPECT_EQ(reason_of(parse_text(kTwoLevels, {.leaves = 1})), "sqon_too_large");
  EXPECT_EQ(reason_of(parse_text(kTwoLevels, {.levels = 1})), "sqon_too_large");
  EXPECT_EQ(reason_of(parse_text(kTwoLevels, {.values = 1})), "sqon_too_large");
}

RC_GTEST_PROP(SqonEvaluation, MatchesTheDocumentsThatTheSqonMeans, ()) {
  const json::object sqon = any_sqon();
  RC_ASSERT(ids_found(search_for(sqon)) == ids_meant_by(sqon));
}

RC_GTEST_PROP(SqonEvaluation, BucketsCountTheMatchingDocuments, ()) {
  const json::object sqon = any_sqon();
  std::map<std::string, std::int64_t> expected;
  for (const std::int64_t id : ids_meant_by(sqon)) {
    const json::object& document = synthetic_documents().at(static_cast<std::size_t>(id));
    for (const char* tag : {"a", "b", "c", "d"}) {
      if (std::ranges::contains(document.at("tags").as_array(), json::value(tag))) ++expected[tag];
    }
  }
  catalogue::Search search = search_for(sqon, {"tags"});
  search.facets_filter_themselves = true;
  std::map<std::string, std::int64_t> counted;
  for (const catalogue::Bucket& bucket :
       value_of(synthetic_index().search(search, {})).facets.at(0).buckets) {
    counted[bucket.key] = bucket.documents;
  }
  RC_ASSERT(counted == expected);
}

RC_GTEST_PROP(SqonRewriting, MergingLeavesKeepsTheMatchesAndTheBuckets, ()) {
  const json::object sqon = any_sqon();
  const catalogue::Search search = search_for(sqon, {one_of({"sex", "visits.kind"})});
  const catalogue::Search merged = with_merged_leaves(search);
  RC_ASSERT(ids_found(merged) == ids_meant_by(sqon));
  const auto buckets = [](const catalogue::Search& one) {
    return to_text(to_json(value_of(synthetic_index().search(one, {})).facets.at(0).buckets));
  };
  RC_ASSERT(buckets(merged) == buckets(search));
}

TEST(SqonRewriting, ListsOnOneFieldMergeUnderOrButNotUnderAnd) {
  const auto leaves_left = [](const char* op) {
    const json::array content{Condition{.field = "tags", .op = "in", .value = "a"}.leaf(),
                              Condition{.field = "tags", .op = "in", .value = "b"}.leaf()};
    return with_merged_leaves(search_for({{"op", op}, {"content", content}}))
        .filter.leaves()
        .size();
  };
  EXPECT_EQ(leaves_left("or"), 1U);
  EXPECT_EQ(leaves_left("and"), 2U);
}

RC_GTEST_PROP(SqonRewriting, TheSqonSentToArrangerKeepsTheMatches, ()) {
  const json::object sqon = any_sqon();
  const catalogue::Search search = search_for(sqon, {one_of({"sex", "visits.kind"})});
  RC_ASSERT(ids_found(search_for(safe_sqon(search.filter, search.facets).sqon)) ==
            ids_meant_by(sqon));
}

RC_GTEST_PROP(SqonRewriting, ClausesKeepTheirMatchesWhenMerged, ()) {
  const bool all = below(2) == 0;
  std::vector<json::object> clauses;
  json::array leaves;
  for (int count = 1 + below(6); count > 0; --count) {
    const Condition condition = any_condition();
    // Under `and`, two `in` on one field are the one case whose meaning changes.
    const bool negate =
        !condition.op.ends_with("not-in") && ((all && condition.op == "in") || below(3) == 0);
    clauses.emplace_back(condition.clause())["negate"] = negate;
    leaves.push_back(
        negate ? json::object{{"op", "not"}, {"content", json::array(1, condition.leaf())}}
               : condition.leaf());
  }
  const json::object built = value_of(build_from(clauses, all ? Op::and_group : Op::or_group)).sqon;
  RC_ASSERT(ids_found(search_for(built)) ==
            ids_meant_by(json::object{{"op", all ? "and" : "or"}, {"content", leaves}}));
}

TEST(SqonRewriting, TwoListsMeanEitherOnlyOnAFieldWithOneValue) {
  const auto both = [](const char* field) {
    return build_from({Condition{.field = field, .op = "in", .value = "a"}.clause(),
                       Condition{.field = field, .op = "in", .value = "b"}.clause()});
  };
  EXPECT_EQ(
      ids_found(search_for(value_of(both("sex")).sqon)),
      ids_meant_by(Condition{.field = "sex", .op = "in", .value = json::array{"a", "b"}}.leaf()));
  EXPECT_EQ(reason_of(both("tags")), "invalid_clauses");
}

RC_GTEST_PROP(SqonRewriting, SameElementNeedsOneVisitToMeetTheWholeGroup, ()) {
  // An `and` of `or`s.
  std::vector<std::vector<Condition>> choices(static_cast<std::size_t>(1 + below(3)));
  json::array groups;
  for (std::vector<Condition>& choice : choices) {
    json::array clauses;
    for (int count = 1 + below(2); count > 0; --count) {
      Condition& condition = choice.emplace_back(any_condition({"visits.kind", "visits.dose"}));
      if (condition.op == "some-not-in") condition.op = "not-in";
      clauses.push_back(condition.clause());
    }
    groups.push_back(json::object{{"combination", "or"}, {"clauses", clauses}});
  }
  const auto meets_all = [&](const json::value& visit) {
    return std::ranges::all_of(choices, [&](const std::vector<Condition>& choice) {
      return std::ranges::any_of(
          choice, [&](const Condition& one) { return one.holds_in(visit.as_object()); });
    });
  };
  const Ids expected = ids_where([&](const json::object& document) {
    return std::ranges::any_of(document.at("visits").as_array(), meets_all);
  });
  const json::object group{{"combination", "and"}, {"clauses", groups}, {"sameElement", true}};
  RC_ASSERT(ids_found(search_for(value_of(build_from({group})).sqon)) == expected);
}

std::vector<catalogue::Bucket> numbered_values(int count) {
  std::vector<catalogue::Bucket> values;
  values.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) values.push_back({.key = fmt::format("path{}", i)});
  return values;
}

// Any SQON, or one whose meaning depends on where it stands: with a pivot, or with no conditions.
json::object any_cohort() {
  const auto on_visits = [] { return any_condition({"visits.kind", "visits.dose"}).leaf(); };
  const int kind = below(6);
  if (kind > 1) return any_sqon(2);
  json::object group{{"op", one_of({"and", "or", "not"})}, {"content", json::array()}};
  if (kind == 0) return group;
  group["content"] = json::array{on_visits(), on_visits()};
  group["pivot"] = "visits";
  return group;
}

RC_GTEST_PROP(SavedCohorts, CombineAsSetsOfDocuments, ()) {
  std::map<std::string, json::object> cohorts;
  std::vector<json::object> clauses;
  std::map<std::int64_t, std::size_t> clauses_passed;
  for (int count = 1 + below(3); count > 0; --count) {
    const std::string name = std::to_string(count);
    const bool negate = below(3) == 0;
    const Ids members = ids_found(search_for(cohorts[name] = any_cohort()));
    clauses.push_back({{"cohort", name}, {"negate", negate}});
    for (const std::int64_t id : ids_where([](const json::object&) { return true; })) {
      clauses_passed[id] += std::ranges::contains(members, id) != negate ? 1 : 0;
    }
  }
  const bool all = below(2) == 0;
  const auto built = value_of(
      catalogue::build_sqon({.combination = all ? Op::and_group : Op::or_group,
                             .clauses = clauses,
                             .cohorts = [&](const std::string& name) { return cohorts.at(name); }},
                            synthetic_index(), {}, {}));
  RC_ASSERT(ids_found(search_for(built.sqon)) == ids_where([&](const json::object& document) {
              return clauses_passed[document.at("id").as_int64()] >= (all ? clauses.size() : 1);
            }));
}

TEST(NearestValues, RankEqualThenPrefixThenPartThenFewestEdits) {
  const std::vector<catalogue::Bucket> values{{.key = "liver"},     {.key = "lnug"},
                                              {.key = "left lung"}, {.key = "Lung lobe"},
                                              {.key = "LUNG"},      {.key = "lung"}};
  std::vector<std::string> keys;
  for (const auto& one : value_of(nearest_values(values, "lung", 5, {}))) keys.push_back(one.key);
  EXPECT_THAT(keys, ElementsAre("lung", "LUNG", "Lung lobe", "left lung", "lnug"));
}

TEST(NearestValues, WithNoTimeLeftOnlyASmallFieldGetsItsHint) {
  const Work work;
  catalogue::NearestValueHints hints(work, std::chrono::milliseconds(0));
  EXPECT_EQ(value_of(hints.sentence(numbered_values(2), "path7")),
            R"( The nearest are "path0", "path1".)");
  EXPECT_THAT(value_of(hints.sentence(numbered_values(5000), "path")),
              HasSubstr("too many values"));
}

TEST(NearestValues, StopWhenAsked) {
  const std::stop_source source;
  source.request_stop();
  const Work work{.stop = source.get_token()};
  const auto values = numbered_values(10);
  EXPECT_EQ(reason_of(nearest_values(values, "x", 3, work)), "cancelled");
  EXPECT_EQ(reason_of(within_edits(values, "x", 1, work)), "cancelled");
  Caveats caveats;
  const catalogue::ValueCheck absent{.field = synthetic_index().schema().find("sex"),
                                     .values = {"x"}};
  EXPECT_EQ(reason_of(catalogue::NearestValueHints(work).warn_of_absent(synthetic_index(), {absent},
                                                                        caveats)),
            "cancelled");
}

}  // namespace
}  // namespace labport::test
