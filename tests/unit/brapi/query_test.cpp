// Reading filters, planning their requests, and checking rows against them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "brapi/query/find_rows.h"
#include "brapi/query/request_plan.h"
#include "brapi/query/row_filter_check.h"
#include "brapi/query/unmatched_values.h"
#include "brapi/row_fields.h"
#include "support/results.h"

namespace labport::test {
namespace {

using brapi::Filters;
using brapi::RowVerdict;
using testing::ElementsAre;
using testing::HasSubstr;

Filters filters_of(std::string_view entity, std::string_view filters) {
  return brapi::query_for(entity, parsed(filters).as_object()).filters;
}

RowVerdict verdict_on(std::string_view entity, std::string_view filter, std::string_view row) {
  return row_test_for(filters_of(entity, filter).at(0))(parsed(row).as_object());
}

// A server of that dialect which lists `services`. It cannot be asked anything.
brapi::Connection offering(const std::string& dialect, const std::vector<std::string>& services) {
  brapi::Connection connection{.choice = brapi::choose_dialect(dialect, {})};
  for (const std::string& service : services) connection.services[service] = {.service = service};
  return connection;
}

std::set<std::string> any_ids(int most) {
  std::set<std::string> ids;
  for (int i = *rc::gen::inRange(0, most); i >= 0; --i)
    ids.insert(std::to_string(*rc::gen::inRange(0, most)));
  return ids;
}

// The rows of `page` that `check` keeps.
json::array kept_by(brapi::RowFilterCheck& check, json::array page) {
  std::vector<json::value*> rows;
  for (json::value& row : page) rows.push_back(&row);
  check.drop_nonmatching(rows);
  json::array kept;
  for (const json::value* row : rows) kept.push_back(*row);
  return kept;
}

TEST(BrapiFilters, AnArgumentOverridesAnExtraFilterOfEitherName) {
  using brapi::kStudies;
  Caveats caveats;
  const Filters filters =
      read_filters(kStudies,
                   {{kStudies["trialDbIds"], std::vector<std::string>{"t1", "t1"}},
                    {kStudies["active"], std::optional<bool>()}},
                   {{"trialDbId", "t2"}, {"active", false}}, caveats);
  ASSERT_EQ(filters.size(), 2);
  EXPECT_THAT(filters[0].values, ElementsAre("t1"));
  EXPECT_THAT(filters[1].values, ElementsAre("false"));
  EXPECT_THAT(caveats.warnings(), ElementsAre(HasSubstr("extraFilters.trialDbId was overridden")));
}

TEST(BrapiRowTest, MatchesIdsExactlyAndNamesLoosely) {
  const std::string_view names = R"({"observationVariableNames": ["yield", "plant h*"]})";
  for (const char* name : {"YIELD", "Yield|CO_334:0000092", "Plant height"}) {
    EXPECT_EQ(
        verdict_on("variables", names, to_text(json::object{{"observationVariableName", name}})),
        RowVerdict::passes)
        << name;
  }
  EXPECT_EQ(verdict_on("variables", names, R"({"observationVariableName": "yields"})"),
            RowVerdict::fails);
  EXPECT_EQ(verdict_on("studies", R"({"studyDbIds": "a"})", R"({"studyDbId": "A"})"),
            RowVerdict::fails);
  EXPECT_EQ(verdict_on("studies", R"({"studyDbIds": "a"})", R"({"studyDbId": null})"),
            RowVerdict::unknown);
}

TEST(BrapiRowTest, ABareDateAsUpperBoundIncludesItsWholeDay) {
  const std::string_view bound = R"({"observationTimeStampRangeEnd": "2024-07-01"})";
  EXPECT_EQ(
      verdict_on("observations", bound, R"({"observationTimeStamp": "2024-07-01T23:30:00Z"})"),
      RowVerdict::passes);
  EXPECT_EQ(
      verdict_on("observations", bound, R"({"observationTimeStamp": "2024-07-02T00:00:00Z"})"),
      RowVerdict::fails);
}

TEST(BrapiRowTest, ARegionIsHalfOpen) {
  const std::string_view variant = R"({"start": 10, "end": 11})";
  EXPECT_EQ(verdict_on("variants", R"({"start": 10})", variant), RowVerdict::passes);
  EXPECT_EQ(verdict_on("variants", R"({"start": 11})", variant), RowVerdict::fails);
  EXPECT_EQ(verdict_on("variants", R"({"end": 11})", variant), RowVerdict::passes);
  EXPECT_EQ(verdict_on("variants", R"({"end": 10})", variant), RowVerdict::fails);
}

RC_GTEST_PROP(BrapiRowFilterCheck, KeepsExactlyTheMatchingRowsAndCountsTheOthers, ()) {
  const std::set<std::string> wanted = any_ids(6);
  json::array page;
  json::array expected;
  for (const std::string& id : any_ids(12)) {
    page.emplace_back(json::object{{"studyDbId", id}});
    if (wanted.contains(id)) expected.push_back(page.back());
  }
  brapi::RowFilterCheck check(
      brapi::query_for("observations", {{"studyDbIds", to_json(wanted)}}).filters, {"studyDbIds"});
  RC_ASSERT(to_text(kept_by(check, page)) == to_text(expected));
  Caveats caveats;
  check.report(caveats);
  std::vector<std::string> warnings;
  if (expected.size() < page.size()) {
    warnings.push_back(
        fmt::format("The server ignored studyDbIds: {} rows that contradict it were discarded.",
                    page.size() - expected.size()));
  }
  RC_ASSERT(caveats.warnings() == warnings);
}

TEST(BrapiRowFilterCheck, KeepsARowWithoutTheFieldOnlyUntilTheServerIsSeenToIgnoreTheFilter) {
  brapi::RowFilterCheck check(filters_of("observations", R"({"studyDbIds": "a"})"), {"studyDbIds"});
  EXPECT_EQ(kept_by(check, parsed("[{}]").as_array()).size(), 1);
  EXPECT_EQ(kept_by(check, parsed(R"([{}, {"studyDbId": "b"}])").as_array()).size(), 0);
  EXPECT_THAT(check.unverified(), ElementsAre("studyDbIds"));
}

TEST(BrapiRowFilterCheck, AnUnsentFilterThatNoRowShowsMeansMissingRows) {
  brapi::RowFilterCheck check(filters_of("observations", R"({"studyDbIds": "a"})"), {});
  EXPECT_EQ(kept_by(check, parsed("[{}, {}]").as_array()).size(), 0);
  Caveats caveats;
  check.report(caveats);
  EXPECT_TRUE(caveats.incomplete());
}

TEST(BrapiUnmatchedValues, NamesTheValueThatNoRowHas) {
  brapi::UnmatchedValues unmatched(filters_of("studies", R"({"studyNames": ["North", "Suoth"]})"));
  unmatched.add_row({{"studyName", "north"}});
  Caveats caveats;
  unmatched.report(caveats);
  EXPECT_THAT(caveats.warnings(), ElementsAre(HasSubstr(R"(studyNames: "Suoth".)")));
}

RC_GTEST_PROP(BrapiRequestPlan, WithoutASearchAsksOnceForEachPairOfValues, ()) {
  const std::set<std::string> studies = any_ids(7);
  const std::set<std::string> lines = any_ids(7);
  const Filters filters = brapi::query_for("observations", {{"studyDbIds", to_json(studies)},
                                                            {"germplasmDbIds", to_json(lines)}})
                              .filters;
  const auto plans =
      value_of(plan_requests(offering("spec", {"observations"}), brapi::kObservations, filters));
  RC_ASSERT(plans.size() == 1U);
  std::multiset<std::string> asked;
  for (const brapi::ListRequest& listing : plans[0].listings) {
    asked.insert(brapi::text_at(listing.parameters, "studyDbId") + ' ' +
                 brapi::text_at(listing.parameters, "germplasmDbId"));
  }
  std::multiset<std::string> expected;
  for (const std::string& study : studies) {
    for (const std::string& line : lines) expected.insert(fmt::format("{} {}", study, line));
  }
  RC_ASSERT(asked == expected);
}

RC_GTEST_PROP(BrapiRequestPlan, SearchesFirstOnlyForSeveralValues, ()) {
  const std::set<std::string> studies = any_ids(3);
  const auto plans = value_of(
      plan_requests(offering("spec", {"observations", "search/observations"}), brapi::kObservations,
                    brapi::query_for("observations", {{"studyDbIds", to_json(studies)}}).filters));
  RC_ASSERT(plans.size() == 2U);
  RC_ASSERT(plans[0].listings[0].by_search == (studies.size() > 1));
  RC_ASSERT(plans[1].listings[0].by_search == (studies.size() == 1));
}

TEST(BrapiRequestPlan, FollowsTheDialect) {
  const auto query = [](const std::string& dialect, const std::string& entity,
                        std::string_view filters) {
    const auto plans = value_of(plan_requests(
        offering(dialect, {entity}), brapi::entity_named(entity), filters_of(entity, filters)));
    return to_text(plans.at(0).listings.at(0).parameters);
  };
  const std::string_view level = R"({"observationLevels": ["plot"]})";
  EXPECT_EQ(query("spec", "observations", level), R"({"observationUnitLevelName":"plot"})");
  EXPECT_EQ(query("bms", "observations", level), R"({"observationUnitLevelName":"plot"})");
  EXPECT_EQ(query("breedbase", "locations", R"({"locationDbId": "1"})"),
            R"({"locationDbIds":"1"})");
  EXPECT_EQ(query("breedbase", "studies", R"({"locationDbIds": "1", "trialDbIds": "2"})"),
            R"({"trialDbId":"2"})");
}

TEST(BrapiRequestPlan, AsksForAFilterInEachSpellingThatTheServerMayHave) {
  const auto queries = [](const std::string& entity, std::string_view filters) {
    const auto plans = value_of(plan_requests(
        offering("breedbase", {entity}), brapi::entity_named(entity), filters_of(entity, filters)));
    std::vector<std::string> texts;
    for (const brapi::ListRequest& listing : plans.at(0).listings)
      texts.push_back(to_text(listing.parameters));
    return texts;
  };
  EXPECT_THAT(queries("germplasm", R"({"genus": "Zea", "species": "mays"})"),
              ElementsAre(R"({"genus":"Zea","species":"mays"})",
                          R"({"genus":"Zea","species":"Zea mays"})"));
  EXPECT_THAT(queries("germplasm", R"({"species": "mays"})"), ElementsAre("{}"));
  EXPECT_THAT(queries("germplasm", R"({"germplasmNames": ["A", "B*"]})"),
              ElementsAre(R"({"germplasmName":"A"})",
                          R"({"germplasmName":"B*","matchMethod":"wildcard"})"));
  EXPECT_THAT(queries("studies", R"({"trialDbIds": "1", "programDbIds": "2"})"),
              ElementsAre(R"({"programDbId":"2","trialDbId":"1"})", R"({"programDbId":"1"})"));
}

TEST(BrapiRowFilterCheck, ASpeciesMatchesWithOrWithoutItsGenus) {
  for (const char* filter : {R"({"species": "mays"})", R"({"species": "zea mays"})"}) {
    for (const char* row : {R"({"genus": "Zea", "species": "mays"})", R"({"species": "Zea mays"})",
                            R"({"genus": "Zea", "species": "Zea mays"})"})
      EXPECT_EQ(verdict_on("germplasm", filter, row), RowVerdict::passes) << filter << row;
    EXPECT_EQ(verdict_on("germplasm", filter, R"({"genus": "Zea", "species": "Zea perennis"})"),
              RowVerdict::fails);
  }
}

TEST(BrapiRequestPlan, RefusesWhatTheServerCannotAnswer) {
  const auto refusal = [](const brapi::Connection& server, std::string_view filters) {
    return reason_of(plan_requests(server, brapi::kStudies, filters_of("studies", filters)));
  };
  EXPECT_EQ(refusal(offering("spec", {}), "{}"), "missing_find_route");
  EXPECT_EQ(refusal(offering("breedbase", {"studies"}), R"({"searchText": "1"})"),
            "all_filters_dropped");
}

}  // namespace
}  // namespace labport::test
