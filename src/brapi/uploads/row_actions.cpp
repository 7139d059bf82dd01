#include "brapi/uploads/row_actions.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "brapi/row_fields.h"
#include "brapi/uploads/observation_index.h"

namespace labport::brapi {
namespace {

// Whether `whole` has every field of `part`, at any depth.
bool has_fields_of(const json::value& whole, const json::value& part) {
  if (part.is_array()) return whole == part;
  if (!part.is_object()) return text_of(whole) == text_of(part);
  return std::ranges::all_of(part.get_object(), [&](const json::key_value_pair& field) {
    return has_fields_of(member(whole, {field.key()}), field.value());
  });
}

// Such as: the stored observation "8001" has "240" at 2024-07-31T09:30:00Z.
std::string describe_entry(const ObservationIndex::Entry& entry) {
  const WritableObservation& one = *entry.observation;
  if (entry.row) return fmt::format("row {} has {}", *entry.row, one.value_and_time());
  return fmt::format("the stored observation {} has {}", quote(one.id), one.value_and_time());
}

void complete_change(UploadRow& row, const WritableObservation& before, const Dialect& dialect) {
  // A sheet often has less of a time than the server, such as the day alone.
  const bool keeps_time = row.time == before.time ||
                          match_times(ObservationTime::parse(row.time),
                                      ObservationTime::parse(before.time)) == TimeMatch::same;
  const bool keeps_value = value_key(row.value) == value_key(before.value);
  if (keeps_time) row.time = before.time;
  if (row.collector.empty()) row.collector = before.collector;
  if (keeps_value && keeps_time && row.collector == before.collector &&
      has_fields_of(before.details, row.details)) {
    row.action = RowAction::already_stored;
    return;
  }
  if (!dialect.changes_keep_details)
    row.details.insert(before.details.begin(), before.details.end());
  if (keeps_value) row.value = before.value;
  if (keeps_value && dialect.skips_equal_values) {
    row.may_be_skipped = true;
    row.warn(fmt::format("The observation {} has this value already. This server may then skip a "
                         "change of its time or collector.",
                         quote(row.id)),
             row.id);
  }
}

void mark_as_known(UploadRow& row, ObservationIndex::Entry& entry, bool surely) {
  entry.claimed = true;
  row.action = entry.row ? RowAction::repeated : RowAction::already_stored;
  if (!entry.row) row.before = *entry.observation;
  row.notes.emplace_back(
      surely && !entry.row ? RowNote::Level::remark : RowNote::Level::warning,
      fmt::format("The row is not sent, as {}{}.", describe_entry(entry),
                  surely ? " already" : ", which is taken to be the same scoring"),
      entry.observation->id);
}

// Marks the row if an entry at its time has its value. Returns all the entries at its time.
std::vector<ObservationIndex::Entry*> recognise_row(UploadRow& row, ObservationIndex& index) {
  std::vector<ObservationIndex::Entry*> entries = index.matching(row, TimeMatch::same);
  const auto equal =
      std::ranges::find(entries, value_key(row.value), &ObservationIndex::Entry::value);
  if (equal != entries.end()) mark_as_known(row, **equal, true);
  return entries;
}

void refuse_second_value(UploadRow& row, const ObservationIndex::Entry& entry) {
  const std::string advice =
      entry.row ? "Keep one of the two rows, or give each its own time."
                : "To change it, give that observationDbId. To add a scoring, give its own time.";
  row.refuse(fmt::format("The row has {}, but for this unit and variable {}. {}",
                         row.value_and_time(), describe_entry(entry), advice),
             entry.observation->id);
}

void check_addition(UploadRow& row, ObservationIndex& index, const Dialect& dialect) {
  const std::vector<ObservationIndex::Entry*> at_its_time = recognise_row(row, index);
  if (row.action != RowAction::add) return;
  if (!at_its_time.empty()) {
    refuse_second_value(row, *at_its_time.front());
    return;
  }
  std::vector<ObservationIndex::Entry*> coarser = index.matching(row, TimeMatch::coarsened);
  for (const ObservationIndex::Entry* entry : coarser) {
    // The same two rows in the other order are refused as being at one time.
    if (entry->time || !entry->observation->id.empty() || !entry->row) continue;
    refuse_second_value(row, *entry);
    return;
  }
  std::erase_if(coarser, [](const ObservationIndex::Entry* one) { return one->row.has_value(); });
  if (ObservationIndex::Entry* entry = claim_with_value(coarser, row.value)) {
    mark_as_known(row, *entry, false);
    return;
  }
  // Stored observations were added to the index before any new row.
  const std::span<ObservationIndex::Entry* const> cell = index.in_cell(row.cell());
  if (cell.empty() || cell.front()->observation->id.empty()) return;
  row.may_be_skipped = dialect.skips_filled_cells;
  row.warn(fmt::format("The row adds another scoring: for this unit and variable {}.{}",
                       describe_entry(*cell.front()),
                       dialect.skips_filled_cells
                           ? " This server skips it unless the trait is set up to be repeated. To "
                             "replace the value instead, give that observationDbId."
                           : ""),
           cell.front()->observation->id);
}

// Needs the index to hold every row that is to be sent.
void check_change(UploadRow& row, ObservationIndex& index, const Dialect& dialect) {
  if (dialect.changes_by_cell && index.in_cell(row.cell()).size() > 1) {
    row.refuse(fmt::format("This server picks the observation to change by unit and variable, and "
                           "{} is one of several for them, so another could be overwritten. Change "
                           "it on the server's own pages.",
                           quote(row.id)),
               row.id);
    return;
  }
  if (!row.before || row.time == row.before->time) return;
  for (const ObservationIndex::Entry* entry : index.matching(row, TimeMatch::same)) {
    if (entry->observation == &row) continue;
    row.refuse(fmt::format("The new time is taken: for this unit and variable {}.",
                           describe_entry(*entry)),
               entry->observation->id);
    return;
  }
}

}  // namespace

void find_changed_observations(Upload& upload, std::span<const WritableObservation> stored) {
  std::map<std::string_view, const WritableObservation*> by_id;
  for (const WritableObservation& one : stored) by_id[one.id] = &one;
  for (UploadRow& row : upload.rows) {
    if (row.id.empty() || row.action == RowAction::invalid) continue;
    const auto found = by_id.find(row.id);
    const WritableObservation* before = found == by_id.end() ? nullptr : found->second;
    if (!row.scored) {
      if (before == nullptr || is_missing(before->value)) continue;
      row.warn(fmt::format("The row has no value, so the observation {} keeps {}. labport deletes "
                           "nothing.",
                           quote(row.id), quote(before->value)),
               row.id);
    } else if (before == nullptr) {
      row.refuse(fmt::format("The observation {} is not in this study.", quote(row.id)));
    } else if ((!row.unit_id.empty() && row.unit_id != before->unit_id) ||
               (!row.variable_id.empty() && row.variable_id != before->variable_id)) {
      row.refuse(fmt::format("The observation {} is of the unit {} and the variable {}, and cannot "
                             "be moved to another.",
                             quote(row.id), quote(before->unit_id), quote(before->variable_id)),
                 row.id);
    } else {
      row.unit_id = before->unit_id;
      row.variable_id = before->variable_id;
      row.before = *before;
    }
  }
}

void choose_row_actions(Upload& upload, std::span<const WritableObservation> stored,
                        const Dialect& dialect) {
  std::vector<UploadRow>& rows = upload.rows;
  // New rows are compared with the study as the changes will leave it.
  ObservationIndex index;
  std::map<std::string_view, std::size_t> first_row_by_id;
  std::set<std::string_view> changed_ids;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    UploadRow& row = rows[at];
    if (row.action != RowAction::change) continue;
    if (row.before) complete_change(row, *row.before, dialect);
    const auto [first, is_first] = first_row_by_id.emplace(row.id, at);
    if (is_first && row.action == RowAction::change) {
      index.add(row, at);
      changed_ids.insert(row.id);
    } else if (!is_first && row.record() == rows[first->second].record()) {
      row.action = RowAction::repeated;
    } else if (!is_first) {
      row.refuse(fmt::format("Row {} gives the observation {} too, but differently.", first->second,
                             quote(row.id)),
                 row.id);
    }
  }
  for (const WritableObservation& one : stored) {
    if (!changed_ids.contains(one.id)) index.add(one);
  }

  // Sure matches come first, so that no other row is taken for a coarser copy of the same scoring.
  for (UploadRow& row : rows) {
    if (row.action == RowAction::add) recognise_row(row, index);
  }
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (rows[at].action == RowAction::add) check_addition(rows[at], index, dialect);
    if (rows[at].action == RowAction::add) index.add(rows[at], at);
  }
  for (UploadRow& row : rows) {
    if (row.action == RowAction::change) check_change(row, index, dialect);
  }
}

}  // namespace labport::brapi
