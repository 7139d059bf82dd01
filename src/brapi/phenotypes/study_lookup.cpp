#include "brapi/phenotypes/study_lookup.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "brapi/query/unmatched_values.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

std::optional<std::int64_t> as_year(std::string_view text) {
  constexpr std::int64_t kEarliest = 1800;
  constexpr std::int64_t kLatest = 2200;
  const std::optional<std::int64_t> year = parse_integer(text);
  return year >= kEarliest && year <= kLatest ? year : std::nullopt;
}

StudyRecord study_record_of(const json::object& row) {
  return {.name = text_at(row, "studyName"),
          .location = text_at(row, "locationName"),
          .seasons = texts_at(row, "seasons seasons.seasonDbId"),
          .start_year = as_year(text_at(row, "startDate").substr(0, 4))};
}

}  // namespace

Result<FoundStudies> StudyLookup::find(const Filters& filters) {
  FoundStudies found;
  UnmatchedValues unmatched(filters);
  const auto take = [&](const json::object& row) -> Result<void> {
    unmatched.add_row(row);
    std::string id = text_at(row, "studyDbId");
    if (!id.empty() && studies_.try_emplace(id, study_record_of(row)).second)
      found.ids.push_back(std::move(id));
    return {};
  };
  FetchedRows listed =
      TRY(find_rows(connection_, {.entity = "studies", .filters = filters}, take, work_));
  unmatched.report(listed.caveats);
  for (const Filter& filter : filters) {
    if (std::ranges::contains(listed.unverified, filter.key)) found.unverified.push_back(filter);
  }
  for (Caveat caveat : listed.caveats.all()) {
    if (caveat.kind == "filter_unverified" && caveat.severity == Severity::warning &&
        !found.unverified.empty()) {
      continue;
    }
    caveat.subject = "Looking up studies";
    caveats_.add(std::move(caveat));
  }
  return found;
}

const StudyRecord& StudyLookup::of(const std::string& id) {
  const auto [known, is_new] = studies_.try_emplace(id);
  if (!is_new) return known->second;
  const Result<json::object> row = get_record(connection_, "studies", id, kStudyNotFound, work_);
  if (row) return known->second = study_record_of(*row);
  known->second.absent = row.error().is(kStudyNotFound);
  if (!known->second.absent) {
    caveats_.add({.kind = "study_record_unread",
                  .subject = "Study " + id,
                  .text = "Its name, location and year could not be read. " + row.error().message,
                  .columns = {"study", "location", "year"}});
  }
  return known->second;
}

std::optional<std::int64_t> StudyLookup::year_of_season(const std::string& id) {
  if (!std::exchange(seasons_read_, true) && connection_.can_list("seasons")) {
    const auto take = [&](const json::object& row) -> Result<void> {
      season_years_[text_at(row, "seasonDbId")] = as_year(text_at(row, "year"));
      return {};
    };
    if (const auto listed = find_rows(connection_, query_for("seasons", {}), take, work_);
        !listed) {
      caveats_.add({.text = "The years of seasons could not be read. " + listed.error().message,
                    .columns = {"year"}});
    }
  }
  // Many servers give a study's year in place of a season's id.
  const auto known = season_years_.find(id);
  return known != season_years_.end() ? known->second : as_year(id);
}

std::optional<std::int64_t> StudyLookup::year_of(const std::string& id) {
  const StudyRecord& study = of(id);
  std::set<std::int64_t> years;
  for (const std::string& season : study.seasons) {
    if (const auto year = year_of_season(season)) years.insert(*year);
  }
  if (years.empty()) return study.start_year;
  return years.size() == 1 ? std::optional(*years.begin()) : std::nullopt;
}

}  // namespace labport::brapi
