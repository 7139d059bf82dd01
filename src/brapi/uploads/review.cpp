#include "brapi/uploads/review.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/query/find_rows.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"
#include "brapi/uploads/observation_time.h"
#include "brapi/uploads/row_actions.h"
#include "brapi/uploads/upload_lookups.h"

namespace labport::brapi {
namespace {

// Sets `id` from `name`, or checks that the two agree. `Names` is a NameIndex or StudyVariables.
template <class Names>
void resolve_name(UploadRow& row, std::string& id, const std::string& name, const Names& names,
                  std::string_view noun, std::string_view place) {
  constexpr std::size_t kMostCandidates = 5;
  if (name.empty()) return;
  const std::set<std::string>& found = names.find(name);
  if (!id.empty()) {
    // A name that matches nothing may be only a label, such as one that a loader made unique.
    if (!found.empty() && !found.contains(id)) {
      row.refuse(fmt::format("The {} named {} has the id {}, not {}.", noun, quote(name),
                             quote(*found.begin()), quote(id)));
    }
  } else if (found.size() == 1) {
    id = *found.begin();
  } else if (found.empty()) {
    row.refuse(fmt::format("No {} {} is named {}.", noun, place, quote(name)));
  } else {
    std::vector<std::string> candidates;
    for (const std::string& one : found) {
      if (candidates.size() == kMostCandidates) break;
      candidates.push_back(fmt::format("{} (id {})", quote(*names.name_of(one)), quote(one)));
    }
    row.refuse(fmt::format("The name {} is ambiguous: it fits {} {}s, such as {}. Give the id.",
                           quote(name), found.size(), noun, join(candidates, ", ")));
  }
}

void identify_cell(UploadRow& row, const Upload& upload, const StudyUnits& units,
                   const StudyVariables& variables) {
  if (!row.study_id.empty() && row.study_id != upload.study) {
    row.refuse(fmt::format("The row is of another study, {}. Upload one study at a time.",
                           quote(row.study_id)));
    return;
  }
  resolve_name(row, row.unit_id, row.unit_name, units.names, "unit", "of this study");
  resolve_name(row, row.variable_id, row.variable_name, variables, "variable", "on the server");
  if (row.id.empty() && row.unit_id.empty() && row.unit_name.empty())
    row.refuse("The row names no unit.");
  if (row.id.empty() && row.variable_id.empty() && row.variable_name.empty())
    row.refuse("The row names no variable.");
  if (units.whole && !row.unit_id.empty() && units.names.name_of(row.unit_id) == nullptr)
    row.refuse(fmt::format("The unit {} is not in this study.", quote(row.unit_id)));
}

// `warned` has the variables that an earlier row was warned of.
void check_variable(UploadRow& row, const Upload& upload, const StudyVariables& variables,
                    std::set<std::string>& warned) {
  if (row.variable_id.empty() || variables.of_study.name_of(row.variable_id) != nullptr) return;
  row.variable_is_unknown =
      variables.absent_means_unknown && !variables.scales.contains(row.variable_id);
  if (row.variable_is_unknown && !upload.allows_unknown_variables) {
    row.refuse(fmt::format("No variable on the server has the id {}.", quote(row.variable_id)));
  } else if (variables.study_is_whole && warned.insert(row.variable_id).second) {
    row.warn(
        fmt::format("The variable {} is not listed for this study{}. Its later rows do not "
                    "repeat this warning.",
                    quote(unless_blank(row.variable_name).value_or(row.variable_id)),
                    row.variable_is_unknown ? ", nor found on the server" : ""));
  }
}

void check_value(UploadRow& row, const StudyVariables& variables) {
  const auto known = variables.scales.find(row.variable_id);
  const Scale* scale = known == variables.scales.end() ? nullptr : &known->second;
  const Category* category = scale != nullptr ? scale->category(row.value) : nullptr;
  // A stored value that the row only repeats is not this upload's fault.
  if (row.before && value_key(row.before->value) == value_key(row.value)) return;
  if (category != nullptr) {
    // Servers compare categories as text.
    if (value_key(row.value) == value_key(category->value)) row.value = category->value;
  } else if (!is_missing(row.value)) {
    if (scale == nullptr) return;
    if (auto violation = scale->violation(row.value)) row.refuse(*std::move(violation));
  } else if (!row.id.empty()) {
    row.warn("The value is empty or marks a missing one, and would replace the stored value.");
  } else {
    row.warn("The value is empty or marks a missing one, so the row is not sent.");
    if (row.action != RowAction::invalid) row.action = RowAction::no_value;
  }
}

// Gives each row that is to be sent its time in full, in a form that the server will keep.
void spell_times(Upload& upload, const Dialect& dialect, Caveats& caveats) {
  std::size_t converted = 0;
  for (UploadRow& row : upload.rows) {
    if (!row.is_to_be_sent() || (row.before && row.time == row.before->time)) continue;
    const std::optional<ObservationTime> time = ObservationTime::parse(row.time);
    if (!time) continue;
    const bool convert = dialect.drops_time_offsets && !time->is_utc();
    row.time = convert ? time->in_utc().text() : time->text();
    if (convert) ++converted;
  }
  if (converted == 0) return;
  caveats.warn(fmt::format(
      "This server drops a time's offset and calls the time UTC. To keep their instants, {} times "
      "are converted to UTC.",
      converted));
}

// A list that cannot be read is an obstacle, so that a preview still shows its other findings.
Result<void> look_up_stored(const Connection& connection, const Upload& upload,
                            UploadReview& review, const Work& work) {
  std::set<TrialCell> cells;
  std::set<std::string> ids;
  bool lacks_cells = false;
  for (const UploadRow& row : upload.rows) {
    if (row.action == RowAction::invalid) continue;
    if (!row.id.empty()) ids.insert(row.id);
    if (!row.scored) continue;
    if (row.unit_id.empty() || row.variable_id.empty()) {
      lacks_cells = true;
    } else {
      cells.insert(row.cell());
    }
  }
  auto stored = read_stored_observations(connection, upload.study, cells, ids, work);
  if (stored && lacks_cells) {
    // The other observations in the cell of a change matter too, and only now is that cell known.
    for (const WritableObservation& one : *stored) cells.insert(one.cell());
    stored = read_stored_observations(connection, upload.study, cells, ids, work);
  }
  if (stored) {
    review.stored = *std::move(stored);
  } else if (stored.error().is(kNoFindRoute) && ids.empty()) {
    review.caveats.warn(
        "The server lists no way to read observations. Rows that it has already cannot be "
        "recognised, and none can be read back.");
  } else if (stored.error().is(kStudyUnreadable)) {
    review.obstacle = stored.error();
  } else {
    return std::unexpected(stored.error());
  }
  return {};
}

// A server that lists no variable at all proves nothing, and is left to judge the ids itself.
Result<void> check_variables_exist(const Upload& upload, const StudyVariables& variables) {
  constexpr std::size_t kBytesOfIndexes = 500;
  const auto is_unknown = [](const UploadRow& row) {
    return row.action == RowAction::add && row.variable_is_unknown;
  };
  const auto first = std::ranges::find_if(upload.rows, is_unknown);
  if (first == upload.rows.end() || variables.scales.empty()) return {};
  return fail(kInvalidObservations,
              "The server has no variable with the id in these rows, counting from 0: {}. The "
              "first is {}.",
              upload.indexes_of(is_unknown, kBytesOfIndexes), quote(first->variable_id));
}

Result<void> check_write_routes(const Connection& connection, const Upload& upload) {
  if (upload.count(RowAction::no_value) == std::ssize(upload.rows))
    return fail(kInvalidObservations, "No row has a value.");
  if (upload.count(RowAction::add) > 0 && !connection.offers("observations", "POST"))
    return fail(kNoPost, "The server does not list POST /observations.");
  if (upload.count(RowAction::change) > 0 && !connection.offers("observations", "PUT"))
    return fail(kNoPut, "The server does not list PUT /observations.");
  return {};
}

}  // namespace

Result<UploadReview> review_upload(const Connection& connection, Upload& upload, const Work& work) {
  if (!connection.services.contains("observations"))
    return fail(kNoObservations, "The server does not list /observations.");
  UploadReview review;
  const Result<json::object> study =
      get_record(connection, "studies", upload.study, kStudyNotFound, work);
  if (!study && !study.error().is(kNotAdvertised)) return std::unexpected(study.error());
  if (study) review.study_name = unless_blank(text_at(*study, "studyName"));
  const StudyUnits units = TRY(read_study_units(connection, upload, review.caveats, work));
  const StudyVariables variables =
      TRY(read_study_variables(connection, upload, review.caveats, work));
  if (variables.study_is_whole) review.known_variables = std::ssize(variables.of_study);

  for (UploadRow& row : upload.rows) {
    row.action = row.id.empty() ? RowAction::add : RowAction::change;
    if (row.scored) {
      identify_cell(row, upload, units, variables);
    } else {
      row.action = RowAction::no_value;
    }
  }
  TRY(look_up_stored(connection, upload, review, work));
  if (review.stored) find_changed_observations(upload, *review.stored);

  std::set<std::string> warned;
  for (UploadRow& row : upload.rows) {
    if (!row.scored) continue;
    if (const std::string* name = units.names.name_of(row.unit_id)) row.unit_name = *name;
    if (const std::string* name = variables.name_of(row.variable_id)) row.variable_name = *name;
    check_variable(row, upload, variables, warned);
    check_value(row, variables);
    if (!row.time.empty() && !ObservationTime::parse(row.time) &&
        (!row.before || row.time != row.before->time)) {
      row.refuse(fmt::format("The time {} is not ISO 8601, such as 2024-07-31T09:30:00Z.",
                             quote(row.time)));
    }
  }
  choose_row_actions(upload,
                     review.stored ? std::span(*review.stored) : std::span<WritableObservation>(),
                     connection.dialect());
  spell_times(upload, connection.dialect(), review.caveats);
  if (const Result<void> known = check_variables_exist(upload, variables); !known)
    review.obstacle = known.error();
  if (const Result<void> routes = check_write_routes(connection, upload); !routes)
    review.obstacle = routes.error();
  return review;
}

Result<void> check_sendable(const Upload& upload, const UploadReview& review) {
  constexpr std::size_t kMostCauses = 10;
  constexpr std::size_t kBytesOfIndexes = 500;
  std::set<std::string_view> causes;
  std::string text;
  for (std::size_t index = 0; index < upload.rows.size(); ++index) {
    for (const RowNote& note : upload.rows[index].notes) {
      if (note.level == RowNote::Level::error && causes.size() < kMostCauses &&
          causes.insert(note.text).second) {
        text += fmt::format(" Row {}: {}", index, note.text);
      }
    }
  }
  if (!causes.empty()) {
    const auto is_invalid = [](const UploadRow& row) { return row.action == RowAction::invalid; };
    return fail(kInvalidObservations, "{} of {} rows are invalid, counting from 0: {}.{}",
                upload.count(RowAction::invalid), upload.rows.size(),
                upload.indexes_of(is_invalid, kBytesOfIndexes), text);
  }
  if (review.obstacle) return std::unexpected(*review.obstacle);
  return {};
}

}  // namespace labport::brapi
