#include "brapi/uploads/upload_lookups.h"

#include <algorithm>

#include "base/reasons.h"
#include "base/text.h"
#include "brapi/lookup_caveats.h"
#include "brapi/query/find_rows.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// The usual cap bounds a table that is kept. These look-ups keep little, and must see every row.
constexpr std::size_t kMostRowsLookedUp = 5'000'000;

// Up to this many units, asking for each costs less than reading the whole study.
constexpr std::size_t kFewUploadUnits = 10;

// Fails unless every row came.
Result<void> read_whole_list(const Connection& connection, std::string_view entity,
                             const json::object& filters,
                             const std::function<void(const json::object&)>& take,
                             const Work& work) {
  RowQuery query = query_for(entity, filters);
  query.max_rows = kMostRowsLookedUp;
  query.cap_advice = "";
  const auto take_row = [&](const json::object& row) -> Result<void> {
    take(row);
    return {};
  };
  const FetchedRows found = TRY(find_rows(connection, query, take_row, work));
  if (!found.caveats.incomplete()) return {};
  return fail(kStudyUnreadable, "{}", join(only_missing_rows(found.caveats).warnings(), " "));
}

// Failures that say best for themselves what to do are left as they are.
std::unexpected<Error> unreadable_list(const Error& cause, std::string_view what) {
  if (cause.is(kCancelled) || cause.is(kNoFindRoute) || cause.is(kUnauthorized) ||
      cause.is(kForbidden)) {
    return std::unexpected(cause);
  }
  return fail(kStudyUnreadable, "Could not read {}. {}", what, cause.message);
}

// Whether a list is whole. If it is not, that is an error where `needed`, and else a warning.
Result<bool> check_list_read(const Result<void>& read, bool needed, std::string_view what,
                             Caveats& caveats) {
  if (read) return true;
  if (needed) return unreadable_list(read.error(), what);
  TRY(caveats.warn_unless_cancelled(read.error(),
                                    fmt::format("{}, so not all of them were checked", what)));
  return false;
}

bool has_name_alone(const UploadRow& row, std::string UploadRow::* name,
                    std::string WritableObservation::* id) {
  return row.scored && row.id.empty() && (row.*id).empty() && !(row.*name).empty();
}

}  // namespace

const std::set<std::string>& StudyVariables::find(std::string_view name) const {
  for (const NameMatch how : {NameMatch::exact, NameMatch::without_term}) {
    if (const auto& ids = of_study.find(name, how); !ids.empty()) return ids;
  }
  for (const NameMatch how : kNameMatches) {
    if (const auto& ids = of_study.find(name, how); !ids.empty()) return ids;
    if (const auto& ids = of_server.find(name, how); !ids.empty()) return ids;
  }
  return of_study.find(name);
}

const std::string* StudyVariables::name_of(const std::string& id) const {
  const std::string* name = of_study.name_of(id);
  return name != nullptr ? name : of_server.name_of(id);
}

Result<StudyUnits> read_study_units(const Connection& connection, const Upload& upload,
                                    Caveats& caveats, const Work& work) {
  const bool by_name = std::ranges::any_of(upload.rows, [](const UploadRow& row) {
    return has_name_alone(row, &UploadRow::unit_name, &WritableObservation::unit_id);
  });
  StudyUnits units;
  const auto take = [&](const json::object& unit) { units.names.add_unit(unit); };
  units.whole = TRY(check_list_read(
      read_whole_list(connection, "observationunits", {{"studyDbIds", upload.study}}, take, work),
      by_name, "the study's units", caveats));
  return units;
}

Result<StudyVariables> read_study_variables(const Connection& connection, const Upload& upload,
                                            Caveats& caveats, const Work& work) {
  std::set<std::string> names;
  std::set<std::string> ids;
  for (const UploadRow& row : upload.rows) {
    if (has_name_alone(row, &UploadRow::variable_name, &WritableObservation::variable_id))
      names.insert(row.variable_name);
    if (row.scored && !row.variable_id.empty()) ids.insert(row.variable_id);
  }
  StudyVariables variables;
  const auto read = [&](NameIndex& index, const json::object& filters, bool needed,
                        std::string_view what) {
    const auto take = [&](const json::object& variable) {
      index.add_variable(variable);
      variables.scales[text_at(variable, "observationVariableDbId")] = Scale::of(variable);
    };
    return check_list_read(read_whole_list(connection, "variables", filters, take, work), needed,
                           what, caveats);
  };
  variables.study_is_whole = TRY(read(variables.of_study, {{"studyDbIds", upload.study}},
                                      !names.empty(), "the study's variables and their scales"));

  // A trait that is scored for the first time is not yet among the study's.
  std::erase_if(ids, [&](const std::string& id) { return variables.scales.contains(id); });
  std::erase_if(names, [&](const std::string& name) {
    return !variables.of_study.find(name, NameMatch::exact).empty() ||
           !variables.of_study.find(name, NameMatch::without_term).empty();
  });
  variables.absent_means_unknown = variables.study_is_whole;
  if (ids.empty() && names.empty()) return variables;
  json::object filters;
  if (names.empty()) filters["observationVariableDbIds"] = to_json(ids);
  variables.absent_means_unknown = TRY(read(variables.of_server, filters, !names.empty(),
                                            "the variables that are new to the study"));
  return variables;
}

Result<std::vector<WritableObservation>> read_stored_observations(const Connection& connection,
                                                                  const std::string& study,
                                                                  const std::set<TrialCell>& cells,
                                                                  const std::set<std::string>& ids,
                                                                  const Work& work) {
  std::vector<WritableObservation> stored;
  if (cells.empty() && ids.empty()) return stored;
  std::set<std::string> units;
  for (const auto& [unit, variable] : cells) units.insert(unit);
  json::object filters{{"studyDbIds", study}};
  if ((ids.empty() && units.size() <= kFewUploadUnits) ||
      (!units.empty() && connection.dialect().ignores_filter("observations", "studyDbIds"))) {
    filters["observationUnitDbIds"] = to_json(units);
  }
  const auto take = [&](const json::object& record) {
    WritableObservation observation = WritableObservation::of(record);
    if (cells.contains(observation.cell()) || ids.contains(observation.id))
      stored.push_back(std::move(observation));
  };
  const Result<void> read = read_whole_list(connection, "observations", filters, take, work);
  if (!read) return unreadable_list(read.error(), "the study's observations");
  return stored;
}

}  // namespace labport::brapi
