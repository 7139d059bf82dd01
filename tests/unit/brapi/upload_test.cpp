// What an upload decides for each row, and what it concludes from reading back.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "brapi/uploads/observation_index.h"
#include "brapi/uploads/read_back.h"
#include "brapi/uploads/row_actions.h"

namespace labport::test {
namespace {

using brapi::ObservationTime;
using brapi::RowAction;
using brapi::RowOutcome;
using brapi::TimeMatch;
using Scorings = std::vector<brapi::WritableObservation>;

brapi::WritableObservation scoring(std::string value, std::string time, std::string id = "") {
  return {.id = std::move(id),
          .unit_id = "plot",
          .variable_id = "trait",
          .value = std::move(value),
          .time = std::move(time)};
}

brapi::Upload reviewed(const Scorings& rows, const Scorings& stored) {
  brapi::Upload upload;
  for (const brapi::WritableObservation& one : rows) {
    upload.rows.push_back({one});
    upload.rows.back().action = one.id.empty() ? RowAction::add : RowAction::change;
  }
  brapi::find_changed_observations(upload, stored);
  brapi::choose_row_actions(upload, stored, brapi::Dialect());
  return upload;
}

std::vector<RowAction> actions_of(const Scorings& rows, const Scorings& stored) {
  std::vector<RowAction> actions;
  const brapi::Upload upload = reviewed(rows, stored);
  actions.reserve(upload.rows.size());
  for (const brapi::UploadRow& row : upload.rows) actions.push_back(row.action);
  return actions;
}

// Marks the first `count` of the rows that are to be sent as sent.
void mark_sent(brapi::Upload& upload, std::size_t count = SIZE_MAX) {
  for (brapi::UploadRow& row : upload.rows) {
    if (!row.is_to_be_sent()) continue;
    row.outcome = count > 0 ? RowOutcome::unknown : RowOutcome::not_sent;
    count -= count > 0 ? 1 : 0;
  }
}

// Times near one midnight, at each precision and with several offsets, or none.
std::string any_time() {
  const std::string day = *rc::gen::element<std::string>("2024-07-01", "2024-07-02");
  const std::string clock =
      *rc::gen::element<std::string>("", "T00:00:00", "T01", "T01:30", "T01:30:15", "T23:30:15");
  const std::string offset = *rc::gen::element<std::string>("", "Z", "+02:00", "-05:30");
  return *rc::gen::inRange(0, 8) == 0 ? "" : day + clock + (clock.empty() ? "" : offset);
}

TEST(ObservationTime, IsSentInFull) {
  const auto text_of = [](const char* text) {
    return ObservationTime::parse(text).transform(&ObservationTime::text).value_or("none");
  };
  EXPECT_EQ(text_of("2024-07-01"), "2024-07-01T00:00:00Z");
  EXPECT_EQ(text_of("2024-07-01 09:30"), "2024-07-01T09:30:00Z");
  EXPECT_EQ(text_of("2024-07-01 09:30:15.25-0330"), "2024-07-01T09:30:15.25-03:30");
  EXPECT_EQ(text_of("2024-07"), "none");
  EXPECT_EQ(text_of("01/07/2024"), "none");
}

TEST(UploadReview, ACellHasOneValueAtOneTime) {
  const Scorings stored{scoring("240", "2024-07-01T09:00:00Z", "o1")};
  const auto action = [&](const char* value, const char* time) {
    return actions_of({scoring(value, time)}, stored).front();
  };
  for (const char* time : {"2024-07-01T09:00:00Z", "2024-07-01T11:00:00+02:00", "2024-07-01", ""}) {
    EXPECT_EQ(action("24", time), RowAction::invalid) << time;
    EXPECT_EQ(action("240.0", time), RowAction::already_stored) << time;
  }
  EXPECT_EQ(action("24", "2024-07-08"), RowAction::add);
  EXPECT_EQ(action("240", "2024-07-01T10:00:00Z"), RowAction::add);
}

TEST(UploadReview, RowsOfOneUploadAreComparedInEitherOrder) {
  const auto dated = scoring("1", "2024-07-01");
  EXPECT_EQ(actions_of({dated, dated}, {}).back(), RowAction::repeated);
  EXPECT_EQ(actions_of({dated, scoring("2", "2024-07-01")}, {}).back(), RowAction::invalid);
  EXPECT_EQ(actions_of({dated, scoring("2", "")}, {}).back(), RowAction::invalid);
  EXPECT_EQ(actions_of({scoring("2", ""), dated}, {}).back(), RowAction::invalid);
  EXPECT_EQ(actions_of({dated, scoring("1", "2024-07-02")}, {}).back(), RowAction::add);
}

TEST(UploadReview, ANewRowIsComparedWithWhatAChangeLeaves) {
  const Scorings stored{scoring("240", "2024-07-01", "o1")};
  EXPECT_EQ(actions_of({scoring("240", "2024-07-01"), scoring("24", "", "o1")}, stored),
            (std::vector{RowAction::invalid, RowAction::change}));
}

TEST(UploadReview, AChangeCannotTakeTheTimeOfAnotherScoring) {
  const Scorings stored{scoring("1", "2024-07-01", "o1"), scoring("2", "2024-07-08", "o2")};
  EXPECT_EQ(actions_of({scoring("1", "2024-07-08", "o1")}, stored).front(), RowAction::invalid);
  EXPECT_EQ(actions_of({scoring("1", "2024-07-02", "o1")}, stored).front(), RowAction::change);
}

TEST(UploadReview, AnHourlyReadingIsNotTakenForItsNeighbourWithoutItsOffset) {
  const Scorings rows{scoring("5", "2024-07-01T10:00:00+02:00"),
                      scoring("5", "2024-07-01T12:00:00+02:00")};
  EXPECT_EQ(actions_of(rows, {scoring("5", "2024-07-01T10:00:00Z", "o1")}),
            (std::vector{RowAction::add, RowAction::already_stored}));
}

TEST(UploadReadBack, TellsAStoredRowFromAnAlteredOrMissingOne) {
  const auto outcome = [](const Scorings& after) {
    brapi::Upload upload = reviewed({scoring("24.5", "2024-07-01T10:00:00+02:00")}, {});
    mark_sent(upload);
    Caveats caveats;
    brapi::compare_read_back(upload, {}, after, caveats);
    return std::pair(upload.rows.front().outcome.value_or(RowOutcome::not_sent),
                     upload.rows.front().notes.size());
  };
  const auto found = [&](const char* value, const char* time) {
    return outcome({scoring(value, time, "o1")});
  };
  EXPECT_EQ(found("24.50", "2024-07-01T08:00:00Z"), std::pair(RowOutcome::stored, 0UZ));
  EXPECT_EQ(found("24.5", "2024-07-01T10:00:00Z"), std::pair(RowOutcome::stored, 1UZ));
  EXPECT_EQ(found("24.5", ""), std::pair(RowOutcome::stored, 1UZ));
  EXPECT_EQ(found("25", "2024-07-01T08:00:00Z"), std::pair(RowOutcome::altered, 1UZ));
  EXPECT_EQ(found("24.5", "2026-01-01T08:00:00Z"), std::pair(RowOutcome::altered, 1UZ));
  EXPECT_EQ(outcome({}), std::pair(RowOutcome::unknown, 0UZ));
}

RC_GTEST_PROP(ObservationIndex, FindsWhatComparingEveryPairWould, ()) {
  Scorings stored(*rc::gen::inRange<std::size_t>(0, 12));
  brapi::ObservationIndex index;
  for (brapi::WritableObservation& one : stored) index.add(one = scoring("1", any_time()));
  const brapi::WritableObservation given = scoring("1", any_time());
  for (const TimeMatch how : {TimeMatch::same, TimeMatch::coarsened}) {
    std::multiset<std::string> expected;
    std::multiset<std::string> found;
    for (const brapi::WritableObservation& one : stored) {
      if (match_times(ObservationTime::parse(given.time), ObservationTime::parse(one.time)) == how)
        expected.insert(one.time);
    }
    for (const auto* entry : index.matching(given, how)) found.insert(entry->observation->time);
    RC_ASSERT(found == expected);
  }
}

RC_GTEST_PROP(Upload, CutOffAnywhereAndRunAgainStoresEachRowOnce, ()) {
  Scorings rows;
  const auto days = *rc::gen::container<std::vector<int>>(rc::gen::inRange(10, 29));
  for (const int day : std::set(days.begin(), days.end())) {
    rows.push_back(scoring(std::to_string(*rc::gen::inRange(0, 3)),
                           fmt::format("2024-07-{}T10:00:00+02:00", day)));
  }
  // The server keeps the whole time, drops its offset, or keeps the day alone.
  const std::size_t kept = *rc::gen::element(25UZ, 19UZ, 10UZ);
  Scorings stored;
  for (const std::size_t limit : {*rc::gen::inRange(0UZ, rows.size() + 1), rows.size()}) {
    brapi::Upload upload = reviewed(rows, stored);
    RC_ASSERT(upload.count(RowAction::already_stored) == std::ssize(stored));
    mark_sent(upload, limit);
    const Scorings before = stored;
    for (const brapi::UploadRow& row : upload.rows) {
      if (row.outcome != RowOutcome::unknown) continue;
      stored.push_back(scoring(row.value, row.time.substr(0, kept) + (kept == 19 ? "Z" : ""),
                               std::to_string(stored.size())));
    }
    Caveats caveats;
    brapi::compare_read_back(upload, before, stored, caveats);
    RC_ASSERT(upload.count(RowOutcome::stored) == std::ssize(stored) - std::ssize(before));
  }
  RC_ASSERT(stored.size() == rows.size());
}

}  // namespace
}  // namespace labport::test
