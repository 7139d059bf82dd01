// The units and observations of studies, by whichever route a server has.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "brapi/phenotypes/observation_unit.h"
#include "brapi/query/find_rows.h"

namespace labport::brapi {

struct Observation {
  std::uint32_t unit = 0;  // Positions in the lists of its StudyObservations.
  std::uint32_t variable = 0;
  std::string id;
  std::string time;  // As sent.
  std::string season;
  std::optional<std::int64_t> year;  // Of its season.
  std::optional<std::string> value;  // Nothing if it is missing.
};

struct ObservedVariable {
  std::string id;
  std::string name;  // Empty if its observations show none.
};

struct StudyObservations {
  std::string id;
  std::string name;  // These two are as its units show them, or empty.
  std::string location;
  std::deque<ObservationUnit> units;  // Scored or not.
  std::vector<ObservedVariable> variables;
  std::deque<Observation> observations;
  bool lacks_observations = false;  // Some of these units may have observations that did not come.
  Caveats caveats;
};

struct StudyQuery {
  Filters filters;      // Those of /observations.
  Filters unit_checks;  // Filters that are not sent. A unit that fails one is `excluded`.
  // Ask first for units with their observations inside, which takes the fewest requests. Otherwise
  // ask first for /observations, where the server can apply `filters`.
  bool prefer_embedded = false;
  std::size_t max_rows = 0;  // Of a list with observations, as in RowQuery.
  // Optional. Called whenever observations were added, which it may remove. Its error ends the
  // read.
  std::function<Result<void>(StudyObservations& study)> on_observations;
};

// The most rows of one list where a whole study is wanted, as a multiple of Limits::max_rows.
inline constexpr std::size_t kWholeStudyRowsFactor = 40;

// Reads the study's units, and its observations from the first route that has any: /observations,
// the units themselves, or /observations line by line. It fails only if no route answers.
[[nodiscard]] Result<StudyObservations> read_study(const Connection& connection,
                                                   const std::string& study,
                                                   const StudyQuery& query, const Work& work);

// The caveat for a study that read_study() failed on, where others were read.
[[nodiscard]] Caveat unread_study_caveat(const std::string& study, const Error& error);

struct Phenotypes {
  std::vector<StudyObservations> studies;  // The unit of each observation has a germplasm.
  std::vector<std::string> empty_studies;  // Those without observations.
  Caveats caveats;
};

// Reads several studies side by side, and keeps them in memory. The row cap is for each study.
// `filters` are those of /observations.
[[nodiscard]] Result<Phenotypes> fetch_phenotypes(const Connection& connection,
                                                  const std::vector<std::string>& studies,
                                                  const Filters& filters, const Work& work);

}  // namespace labport::brapi
