// The review of a submission, which writes nothing.
#include <map>

#include "base/dates.h"
#include "base/text.h"
#include "brapi/lookup_caveats.h"
#include "brapi/phenotypes/scale.h"
#include "brapi/phenotypes/submission.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

std::set<std::string> values_of(const std::vector<json::object>& rows, std::string_view key) {
  std::set<std::string> values;
  for (const json::object& row : rows) values.insert(text_at(row, key));
  values.erase("");
  return values;
}

// What the server knows of the things that the rows name.
struct StudyFacts {
  std::map<std::string, json::object> variables;
  std::optional<std::set<std::string>> study_variables;  // These two: nothing unless all are known.
  std::optional<std::set<std::string>> units;
  std::map<std::string, std::string> observation_keys_by_id;
  std::set<std::string> observation_keys;
};

Result<void> read_variables(const Connection& connection, const Submission& submission,
                            StudyFacts& facts, Caveats& caveats, const Work& work) {
  std::set<std::string> wanted = values_of(submission.rows, "observationVariableDbId");
  std::set<std::string> listed;
  const auto take = [&](const json::object& variable) -> Result<void> {
    const std::string id = text_at(variable, "observationVariableDbId");
    listed.insert(id);
    if (wanted.erase(id) > 0) facts.variables[id] = detached_copy(variable);
    return {};
  };
  const Result<FetchedRows> of_study =
      find_rows(connection, query_for("variables", {{"studyDbIds", submission.study}}), take, work);
  if (!of_study)
    return caveats.warn_unless_cancelled(
        of_study.error(), "the variables, so values were not checked against scales");
  if (of_study->caveats.incomplete()) {
    caveats.append(as_warnings(only_missing_rows(of_study->caveats)), "Looking up variables");
  } else {
    facts.study_variables = listed;
  }
  if (wanted.empty()) return {};
  // Variables that are new to the study have scales to check against too.
  const Result<FetchedRows> others =
      find_rows(connection, query_for("variables", {{"observationVariableDbIds", to_json(wanted)}}),
                take, work);
  return others ? Result<void>()
                : caveats.warn_unless_cancelled(others.error(),
                                                "the variables that are new to the study");
}

Result<void> read_units(const Connection& connection, const std::string& study, StudyFacts& facts,
                        Caveats& caveats, const Work& work) {
  Caveats of_list;
  const auto units = find_values(connection, query_for("observationunits", {{"studyDbIds", study}}),
                                 "observationUnitDbId", of_list, work);
  if (!units)
    return caveats.warn_unless_cancelled(units.error(),
                                         "the study's units, so they were not checked");
  caveats.append(as_warnings(of_list));
  if (of_list.incomplete()) {
    caveats.warn("The list of the study's units is not whole, so they were not checked.");
  } else {
    facts.units.emplace(units->begin(), units->end());
  }
  return {};
}

void check_row(const json::object& row, std::int64_t index, StudyFacts& facts,
               std::set<std::string>& ids, SubmissionReview& review) {
  const std::string id = text_at(row, "observationDbId");
  const std::string unit = text_at(row, "observationUnitDbId");
  const std::string variable = text_at(row, "observationVariableDbId");
  const std::string value = text_at(row, "value");
  bool invalid = false;
  const auto warn = [&](std::string text) {
    review.row_warnings.emplace_back(index, variable, unit, std::move(text));
  };
  const auto refuse = [&](std::string text) {
    warn(std::move(text));
    invalid = review.row_warnings.back().invalid = true;
  };
  if (facts.units && !facts.units->contains(unit))
    refuse(fmt::format("The unit {} is not in this study.", quote(unit)));
  const auto known = facts.variables.find(variable);
  if (facts.study_variables && !facts.study_variables->contains(variable)) {
    warn(fmt::format("The variable {} is not listed for this study{}.", quote(variable),
                     known == facts.variables.end() ? ", nor found on the server" : ""));
  }
  if (is_missing(value)) {
    warn("The value is empty or marks a missing one.");
  } else if (known != facts.variables.end()) {
    if (auto violation = Scale::of(known->second).violation(value)) refuse(*std::move(violation));
  }
  if (const auto time = string_at(row, "observationTimeStamp"); time && !parse_iso_date(*time)) {
    refuse(fmt::format("The time {} is not ISO 8601.", quote(*time)));
  }
  if (id.empty()) {
    if (!facts.observation_keys.insert(observation_key(row)).second)
      warn("This unit has that value of the variable already: this row would add a second.");
  } else if (!ids.insert(id).second) {
    refuse(fmt::format("An earlier row changes the observation {} too.", quote(id)));
  } else if (review.before && !facts.observation_keys_by_id.contains(id)) {
    refuse(fmt::format("The observation {} is not in this study.", quote(id)));
  } else if (review.before &&
             !facts.observation_keys_by_id.at(id).starts_with(unit + '\0' + variable + '\0')) {
    warn(fmt::format("The observation {} is now of another unit or variable, and would be moved.",
                     quote(id)));
  }
  ++(id.empty() ? review.new_rows : review.changed_rows);
  if (invalid) ++review.invalid_rows;
}

}  // namespace

std::string observation_key(const json::object& observation) {
  const std::string value = text_at(observation, "value");
  const std::optional<double> number = parse_finite(value);
  return text_at(observation, "observationUnitDbId") + '\0' +
         text_at(observation, "observationVariableDbId") + '\0' +
         (number ? fmt::to_string(*number) : value);
}

Result<std::optional<std::vector<json::object>>> read_affected(const Connection& connection,
                                                               const Submission& submission,
                                                               const Work& work) {
  RowQuery query = query_for("observations", {{"studyDbIds", submission.study}});
  query.tests.emplace_back(
      "rows", [units = values_of(submission.rows, "observationUnitDbId"),
               ids = values_of(submission.rows, "observationDbId")](const json::object& row) {
        const bool affected = units.contains(text_at(row, "observationUnitDbId")) ||
                              ids.contains(text_at(row, "observationDbId"));
        return affected ? RowVerdict::passes : RowVerdict::fails;
      });
  std::vector<json::object> rows;
  const auto take = [&](const json::object& row) -> Result<void> {
    rows.push_back(detached_copy(row));
    return {};
  };
  const Result<FetchedRows> found = find_rows(connection, query, take, work);
  TRY(work.check());
  if (!found || found->caveats.incomplete()) return std::nullopt;
  return rows;
}

Result<SubmissionReview> review(const Connection& connection, const Submission& submission,
                                const Work& work) {
  if (!connection.services.contains("observations"))
    return fail(kNoObservations, "The server does not list /observations.");
  SubmissionReview review;
  const Result<json::object> study =
      get_record(connection, "studies", submission.study, kStudyNotFound, work);
  if (!study && !study.error().is(kNotAdvertised)) return std::unexpected(study.error());
  if (study) review.study_name = unless_blank(text_at(*study, "studyName"));
  StudyFacts facts;
  TRY(read_variables(connection, submission, facts, review.caveats, work));
  TRY(read_units(connection, submission.study, facts, review.caveats, work));
  if (facts.study_variables) review.known_variables = std::ssize(*facts.study_variables);
  review.before = TRY(read_affected(connection, submission, work));
  if (review.before) {
    for (const json::object& row : *review.before) {
      facts.observation_keys.insert(facts.observation_keys_by_id[text_at(row, "observationDbId")] =
                                        observation_key(row));
    }
  } else {
    review.caveats.warn(
        "The study's observations could not all be read, so ids and repeats were not checked.");
  }
  std::set<std::string> ids;
  for (std::int64_t index = 0; const json::object& row : submission.rows)
    check_row(row, index++, facts, ids, review);
  return review;
}

}  // namespace labport::brapi
