// Reads what a server knows of the units, variables and observations that an upload names.
#pragma once

#include <map>
#include <vector>

#include "brapi/connection/connection.h"
#include "brapi/phenotypes/scale.h"
#include "brapi/uploads/name_index.h"
#include "brapi/uploads/upload.h"

namespace labport::brapi {

// The units of a study.
struct StudyUnits {
  NameIndex names;
  bool whole = false;  // Otherwise an id that is not among them may still be right.
};

struct StudyVariables {
  NameIndex of_study;
  NameIndex of_server;  // Only as many as the upload needs.
  std::map<std::string, Scale> scales;
  bool study_is_whole = false;
  bool absent_means_unknown = false;  // Every look-up was whole.

  // The ids that `name` matches in the surest way. The study's own variables come first.
  [[nodiscard]] const std::set<std::string>& find(std::string_view name) const;
  [[nodiscard]] const std::string* name_of(const std::string& id) const;
};

// A list that cannot be read whole is a warning where rows have ids. Where a row has only a name,
// these two fail with `study_unreadable`, as the name could be ambiguous.
[[nodiscard]] Result<StudyUnits> read_study_units(const Connection& connection,
                                                  const Upload& upload, Caveats& caveats,
                                                  const Work& work);
[[nodiscard]] Result<StudyVariables> read_study_variables(const Connection& connection,
                                                          const Upload& upload, Caveats& caveats,
                                                          const Work& work);

// The study's observations that are in one of `cells`, or have one of `ids`. Fails with
// `study_unreadable` if any may be missing, or with `missing_find_route` if the server lists no way
// to read them.
[[nodiscard]] Result<std::vector<WritableObservation>> read_stored_observations(
    const Connection& connection, const std::string& study, const std::set<TrialCell>& cells,
    const std::set<std::string>& ids, const Work& work);

}  // namespace labport::brapi
