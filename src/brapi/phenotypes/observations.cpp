#include "brapi/phenotypes/observations.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/parallel.h"
#include "base/text.h"
#include "brapi/query/unmatched_values.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

void warn_of_unmatched(const Filters& filters, Phenotypes& found) {
  if (found.caveats.incomplete()) return;
  std::set<std::string> lines;
  std::set<std::string> variables;
  for (const StudyObservations& study : found.studies) {
    for (const ObservationUnit& unit : study.units) lines.insert(unit.germplasm);
    for (const ObservedVariable& variable : study.variables) variables.insert(variable.id);
  }
  if (variables.empty()) return;
  for (const auto& [key, shown] :
       {std::pair("germplasmDbIds", &lines), std::pair("observationVariableDbIds", &variables)}) {
    const auto filter = std::ranges::find(filters, key, &Filter::key);
    if (filter == filters.end()) continue;
    std::vector<std::string> absent = filter->values;
    std::erase_if(absent, [&](const std::string& value) { return shown->contains(value); });
    if (!absent.empty()) found.caveats.warn(unmatched_values_warning(key, absent));
  }
}

void drop_without_germplasm(StudyObservations& study) {
  const std::size_t lost = std::erase_if(study.observations, [&](const Observation& one) {
    return study.units[one.unit].germplasm.empty();
  });
  if (lost == 0) return;
  study.caveats.add(
      {.severity = Severity::missing_rows,
       .kind = "unattributed_observations",
       .text = fmt::format("{} observations name no germplasm, and were left out.", lost)});
}

void drop_repeats_between_studies(Phenotypes& found) {
  if (found.studies.size() < 2) return;
  std::set<std::pair<std::string, std::string_view>> seen;
  std::size_t repeated = 0;
  for (StudyObservations& study : found.studies) {
    repeated += std::erase_if(study.observations, [&](const Observation& one) {
      return !one.id.empty() && !seen.emplace(one.id, study.units[one.unit].id).second;
    });
  }
  if (repeated == 0) return;
  found.caveats.add_missing_rows(
      fmt::format("{} observations came for more than one study, so the server may ignore that "
                  "filter. Each is counted once.",
                  repeated));
}

}  // namespace

Caveat unread_study_caveat(const std::string& study, const Error& error) {
  return {.severity = Severity::missing_rows,
          .kind = "study_unread",
          .subject = "Study " + study,
          .text = "none of it could be read. " + error.message};
}

Result<Phenotypes> fetch_phenotypes(const Connection& connection,
                                    const std::vector<std::string>& studies, const Filters& filters,
                                    const Work& work) {
  // A server whose observations are read from its units anyway need not list those twice.
  StudyQuery query{.filters = filters,
                   .prefer_embedded = connection.dialect().observations_lack_zeros &&
                                      !std::ranges::contains(filters, "seasonDbIds", &Filter::key)};
  for (const Filter& filter : filters) {
    if (has_word("observationLevels programDbIds trialDbIds locationDbIds", filter.key))
      query.unit_checks.push_back(filter);
  }
  std::vector<Result<StudyObservations>> parts(studies.size());
  const Work of_part = studies.size() == 1 ? work : work.silent();
  TRY(parallel_for(studies.size(), connection.limits().concurrency, [&](std::size_t i) {
    parts[i] = read_study(connection, studies[i], query, of_part);
    return work.check();
  }));
  if (!parts.empty() && std::ranges::none_of(parts, &Result<StudyObservations>::has_value))
    return std::unexpected(parts.front().error());
  Phenotypes all;
  all.studies.reserve(studies.size());
  for (std::size_t i = 0; i < studies.size(); ++i) {
    if (!parts[i]) {
      all.caveats.add(unread_study_caveat(studies[i], parts[i].error()));
      continue;
    }
    StudyObservations& study = all.studies.emplace_back(*std::move(parts[i]));
    drop_without_germplasm(study);
    all.caveats.append(study.caveats, "Study " + study.id);
    if (study.observations.empty()) all.empty_studies.push_back(study.id);
  }
  drop_repeats_between_studies(all);
  warn_of_unmatched(filters, all);
  return all;
}

}  // namespace labport::brapi
