#include "brapi/uploads/observation_index.h"

#include <algorithm>
#include <set>

#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

bool of_different_seasons(const WritableObservation& one, const WritableObservation& other) {
  return std::ranges::any_of(std::array{"seasonDbId", "year"}, [&](const char* key) {
    const std::string first = text_of(member(member(one.details, "season"), {key}));
    const std::string second = text_of(member(member(other.details, "season"), {key}));
    return !first.empty() && !second.empty() && first != second;
  });
}

}  // namespace

void ObservationIndex::add(const WritableObservation& observation, std::optional<std::size_t> row) {
  Entry& entry = entries_.emplace_back(&observation, row, ObservationTime::parse(observation.time),
                                       value_key(observation.value));
  CellEntries& cell = cells_[observation.cell()];
  cell.all.push_back(&entry);
  if (!entry.time) {
    cell.undated.push_back(&entry);
    return;
  }
  cell.by_start.emplace(entry.time->utc(), &entry);
  if (!entry.time->is_utc()) cell.by_start.emplace(entry.time->clock, &entry);
}

std::vector<ObservationIndex::Entry*> ObservationIndex::matching(const WritableObservation& given,
                                                                 TimeMatch how) {
  using std::chrono::floor;
  const auto found = cells_.find(given.cell());
  if (found == cells_.end()) return {};
  const CellEntries& cell = found->second;
  const std::optional<ObservationTime> time = ObservationTime::parse(given.time);

  std::vector<Entry*> entries = time ? cell.undated : cell.all;
  std::erase_if(entries,
                [&](const Entry* one) { return of_different_seasons(given, *one->observation); });
  if (time) {
    std::set<const Entry*> seen;
    const auto take_starting = [&](std::chrono::sys_seconds from, std::chrono::seconds length) {
      for (auto at = cell.by_start.lower_bound(from);
           at != cell.by_start.end() && at->first < from + length; ++at) {
        if (seen.insert(at->second).second) entries.push_back(at->second);
      }
    };
    // A match starts within the given time, or is the minute, hour or day that holds it.
    for (const std::chrono::sys_seconds start : {time->utc(), time->clock}) {
      take_starting(start, time->length);
      take_starting(floor<std::chrono::minutes>(start), std::chrono::seconds(1));
      take_starting(floor<std::chrono::hours>(start), std::chrono::seconds(1));
      take_starting(floor<std::chrono::days>(start), std::chrono::seconds(1));
    }
  }
  std::erase_if(entries, [&](const Entry* one) { return match_times(time, one->time) != how; });
  return entries;
}

std::span<ObservationIndex::Entry* const> ObservationIndex::in_cell(const TrialCell& cell) {
  const auto found = cells_.find(cell);
  if (found == cells_.end()) return {};
  return found->second.all;
}

ObservationIndex::Entry* claim_with_value(std::span<ObservationIndex::Entry* const> entries,
                                          std::string_view value) {
  const std::string key = value_key(value);
  for (ObservationIndex::Entry* entry : entries) {
    if (entry->claimed || entry->value != key) continue;
    entry->claimed = true;
    return entry;
  }
  return nullptr;
}

}  // namespace labport::brapi
