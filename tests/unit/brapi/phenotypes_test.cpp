#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <set>

#include "brapi/paging/unit_merger.h"
#include "brapi/phenotypes/observation_unit.h"
#include "brapi/phenotypes/occasions.h"
#include "brapi/phenotypes/scaled_value.h"
#include "support/results.h"

namespace labport::test {
namespace {

using brapi::Scoring;
using testing::ElementsAre;

std::vector<std::string> occasions(const std::vector<Scoring>& scorings) {
  return occasions_of(scorings);
}

TEST(Occasions, ARoundMayTakeSeveralDaysAndAMissedOneShiftsNothing) {
  EXPECT_THAT(occasions({{0, "2024-06-01"},
                         {1, "2024-06-02T23:00:00-05:00"},
                         {2, "2024-06-07"},
                         {0, "2024-06-08"},
                         {3, "2024-07-01"}}),
              ElementsAre("2024-06-01 to 2024-06-02", "2024-06-01 to 2024-06-02",
                          "2024-06-07 to 2024-06-08", "2024-06-07 to 2024-06-08", "2024-07-01"));
}

TEST(Occasions, DailyScoresAreDailyOccasions) {
  EXPECT_THAT(occasions({{0, "2024-06-01"}, {0, "2024-06-02"}, {1, "2024-06-02"}}),
              ElementsAre("2024-06-01", "2024-06-02", "2024-06-02"));
}

TEST(Occasions, OneDoubledScoreDoesNotSplitAHarvestByItsDays) {
  EXPECT_THAT(occasions({{0, "2024-06-01T10:00Z"}, {0, "2024-06-01T09:00Z"}, {1, "2024-06-20"}}),
              ElementsAre("#2", "", ""));
}

TEST(Occasions, AMissingValueIsNoRepeatAndSeasonsStandInForTimes) {
  EXPECT_THAT(occasions({{0, "2024-06-01", "", false}, {0, "2024-06-20"}}), ElementsAre("", ""));
  EXPECT_THAT(occasions({{0, "", "2023"}, {0, "", "2024"}, {1, "", "2024"}}),
              ElementsAre("2023", "2024", "2024"));
}

RC_GTEST_PROP(Occasions, NoUnitHasTwoValuesOnOneAndSingleScoresShareOne, ()) {
  const std::vector<std::string> times{
      "",           "soon",       "2024-06-01T09:00:00Z", "2024-06-01T15:00:00Z",
      "2024-06-02", "2024-06-04", "2024-06-15",           "2025-06-01"};
  std::vector<Scoring> scorings(*rc::gen::inRange<std::size_t>(0, 20));
  std::set<std::size_t> units;
  for (Scoring& one : scorings) {
    one.unit = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, 8));
    one.time = times[*rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, 8))];
    units.insert(one.unit);
  }
  const std::vector<std::string> names = occasions(scorings);
  std::set<std::pair<std::size_t, std::string>> cells;
  for (std::size_t i = 0; i < scorings.size(); ++i) {
    RC_ASSERT(cells.emplace(scorings[i].unit, names[i]).second);
    if (units.size() == scorings.size()) RC_ASSERT(names[i].empty());
  }
}

TEST(ObservationUnit, CoordinatesFollowTheirTypes) {
  const auto row_and_column = [](const char* x_type, const char* y_type) {
    const json::object position{{"positionCoordinateX", 1},
                                {"positionCoordinateXType", x_type},
                                {"positionCoordinateY", "2"},
                                {"positionCoordinateYType", y_type}};
    const auto unit = brapi::ObservationUnit::of({{"observationUnitPosition", position}});
    return unit.row + ',' + unit.column;
  };
  EXPECT_EQ(row_and_column("GRID_COL", "GRID_ROW"), "2,1");
  EXPECT_EQ(row_and_column("", ""), "2,1");
  EXPECT_EQ(row_and_column("GRID_ROW", "GRID_COL"), "1,2");
  EXPECT_EQ(row_and_column("PLANTED_ROW", "PLANTED_INDIVIDUAL"), "1,2");
  EXPECT_EQ(row_and_column("LONGITUDE", "LATITUDE"), ",");
}

TEST(ObservationUnit, APlaceholderIsNoTreatment) {
  const json::value row = value_of(parse_json(R"({"treatments": [
      {"factor": "No ManagementFactor", "modality": null}, {"factor": null}, {"factor": "shade"}]})"));
  EXPECT_EQ(brapi::ObservationUnit::of(row.as_object()).treatment, "shade");
}

TEST(ScaledValue, AnOrdinalScoreIsANumberOnlyOnItsScale) {
  using Kind = brapi::ScaledValue::Kind;
  const brapi::Scale scale{.type = brapi::ScaleType::ordinal,
                           .categories = {{"0", "clean"}, {"1", "spotted"}}};
  const auto kind_of = [&](const std::optional<std::string>& value) {
    return brapi::ScaledValue::of(value, scale).kind;
  };
  EXPECT_EQ(kind_of("0"), Kind::number);
  EXPECT_EQ(kind_of("Spotted"), Kind::number);
  EXPECT_EQ(kind_of("9"), Kind::off_scale);
  EXPECT_EQ(kind_of(std::nullopt), Kind::missing);
}

json::object unit_row(int unit, int treatment) {
  return {{"observationUnitDbId", std::to_string(unit)},
          {"treatments", json::array{json::object{{"factor", treatment}}}}};
}

RC_GTEST_PROP(UnitMerger, GivesEachUnitOnceWithAllItsTreatmentsInAnyOrder, ()) {
  std::map<int, std::set<int>> expected;
  std::map<int, std::size_t> merged;
  brapi::UnitMerger merger([&](json::value& unit) -> Result<void> {
    const int id = std::stoi(std::string(unit.at("observationUnitDbId").as_string()));
    RC_ASSERT(merged.emplace(id, unit.at("treatments").as_array().size()).second);
    return {};
  });
  const auto small = rc::gen::inRange(0, 6);
  for (const auto& [unit, treatment] :
       *rc::gen::container<std::vector<std::pair<int, int>>>(rc::gen::pair(small, small))) {
    const json::object row = unit_row(unit, treatment);
    RC_ASSERT(merger.begin_page(json::array{row}).has_value());
    if (expected.contains(unit)) {
      RC_ASSERT(merger.merge(row));
    } else {
      merger.add(row);
    }
    expected[unit].insert(treatment);
  }
  RC_ASSERT(merger.finish().has_value());
  RC_ASSERT(merged.size() == expected.size());
  for (const auto& [unit, treatments] : expected) RC_ASSERT(merged.at(unit) == treatments.size());
}

TEST(UnitMerger, PassesUnitsOnAsTheListGoesAndRefusesWhatItCannotMerge) {
  int taken = 0;
  brapi::UnitMerger merger([&](json::value& /*unit*/) -> Result<void> {
    ++taken;
    return {};
  });
  merger.add(unit_row(0, 0));
  json::object of_another_line = unit_row(0, 1);
  of_another_line["germplasmDbId"] = "other";
  EXPECT_FALSE(merger.merge(of_another_line));
  ASSERT_TRUE(merger.begin_page(json::array(brapi::UnitMerger::kWindow)));
  ASSERT_TRUE(merger.begin_page({}));
  EXPECT_EQ(taken, 1);
  EXPECT_FALSE(merger.merge(unit_row(0, 1)));
}

}  // namespace
}  // namespace labport::test
