#include "brapi/uploads/read_back.h"

#include <map>
#include <set>

#include "base/text.h"
#include "brapi/uploads/observation_index.h"

namespace labport::brapi {
namespace {

bool was_sent(const UploadRow& row) { return row.outcome && row.outcome != RowOutcome::not_sent; }

bool same_scoring(const WritableObservation& one, const WritableObservation& other) {
  return one.cell() == other.cell() && value_key(one.value) == value_key(other.value) &&
         one.time == other.time;
}

// `now` is the observation that the row has become.
void record_found(UploadRow& row, const WritableObservation& now) {
  const TimeMatch time =
      match_times(ObservationTime::parse(row.time), ObservationTime::parse(now.time));
  // A time that the server held before is one that it is able to keep.
  const bool lost_time = row.before && row.time == row.before->time && time != TimeMatch::same;
  row.stored_id = now.id;
  if (now.cell() != row.cell() || value_key(now.value) != value_key(row.value) || lost_time ||
      time == TimeMatch::different) {
    row.outcome = RowOutcome::altered;
    row.warn(fmt::format("{} was sent, but the observation {} now has {}. Do not add it again.",
                         row.value_and_time(), quote(now.id), now.value_and_time()),
             now.id);
    return;
  }
  row.outcome = RowOutcome::stored;
  if (time == TimeMatch::coarsened) {
    row.warn(fmt::format("The server did not keep all of the time {}: the observation {} has {}.",
                         row.time, quote(now.id), now.value_and_time()),
             now.id);
  }
  const bool keeps_collectors =
      !now.collector.empty() || (row.before && !row.before->collector.empty());
  if (keeps_collectors && !row.collector.empty() && now.collector != row.collector) {
    row.warn(fmt::format("The collector of the observation {} is now {}, not {}.", quote(now.id),
                         quote(now.collector), quote(row.collector)),
             now.id);
  }
}

// Each new observation accounts for one row, and goes to the row that it fits best.
void find_additions(Upload& upload, ObservationIndex& fresh) {
  const auto look_with = [&](const auto& find) {
    for (UploadRow& row : upload.rows) {
      if (row.action != RowAction::add || !was_sent(row) || row.outcome == RowOutcome::stored ||
          row.outcome == RowOutcome::altered) {
        continue;
      }
      if (const ObservationIndex::Entry* entry = find(row)) record_found(row, *entry->observation);
    }
  };
  for (const TimeMatch how : {TimeMatch::same, TimeMatch::coarsened}) {
    look_with([&](const UploadRow& row) {
      return claim_with_value(fresh.matching(row, how), row.value);
    });
  }
  look_with([&](const UploadRow& row) -> const ObservationIndex::Entry* {
    for (ObservationIndex::Entry* entry : fresh.matching(row, TimeMatch::same)) {
      if (!std::exchange(entry->claimed, true)) return entry;
    }
    return claim_with_value(fresh.in_cell(row.cell()), row.value);
  });
}

}  // namespace

void compare_read_back(Upload& upload, std::span<const WritableObservation> before,
                       std::span<const WritableObservation> after, Caveats& caveats) {
  std::map<std::string_view, const WritableObservation*> old_by_id;
  for (const WritableObservation& one : before) old_by_id[one.id] = &one;
  std::map<std::string_view, UploadRow*> changes_by_id;
  for (UploadRow& row : upload.rows) {
    if (row.action == RowAction::change && was_sent(row)) changes_by_id[row.id] = &row;
  }

  ObservationIndex fresh;
  for (const WritableObservation& now : after) {
    const auto old = now.id.empty() ? old_by_id.end() : old_by_id.find(now.id);
    if (const auto change = changes_by_id.find(now.id); change != changes_by_id.end()) {
      if (change->second->before != now) record_found(*change->second, now);
    } else if (old == old_by_id.end()) {
      fresh.add(now);
    } else if (!same_scoring(*old->second, now)) {
      // Some servers overwrite a filled cell with a row that was to be added.
      fresh.add(now);
      caveats.add({.kind = "overwritten",
                   .text = fmt::format("The observation {} had {}, and now has {}, although no row "
                                       "was to change it.",
                                       quote(now.id), old->second->value_and_time(),
                                       now.value_and_time())});
    }
  }
  find_additions(upload, fresh);
}

}  // namespace labport::brapi
