// Sorts observations into series: the values that may be averaged together.
//
// A trait is taken at one level: plots if they have scores of it, and otherwise the largest units
// that do. Within that level, a series is one occasion (see occasions.h) under one treatment.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "brapi/phenotypes/observations.h"
#include "brapi/phenotypes/scaled_value.h"
#include "brapi/phenotypes/variable_lookup.h"

namespace labport::brapi {

// An observation with its study and unit. It borrows from all of them, and from its scale.
struct Score {
  const StudyObservations* study = nullptr;
  const ObservationUnit* unit = nullptr;
  const Observation* observation = nullptr;
  ScaledValue value;
};

struct Series {
  std::string occasion;
  std::string treatment;
  // The occasion and the treatment, as far as they tell it from the trait's other series.
  std::string qualifier;
  std::vector<Score> scores;  // In the order that they came.
};

struct Trait {
  std::string id;
  std::string name;
  const Scale* scale = nullptr;
  std::string level;                             // Empty if its units state none.
  std::map<std::string, std::int64_t> left_out;  // The observations at each other level.
  ValueCounts counts;                            // Of those that were kept.
  std::vector<Series> series;                    // By occasion, then treatment.
};

// As VariableLookup::of().
using DescribeVariable =
    std::function<const VariableRecord&(const std::string& id, const std::string& study)>;

// The traits, in the order of their first observations. They borrow from `studies`.
[[nodiscard]] std::vector<Trait> traits_of(const std::vector<StudyObservations>& studies,
                                           const DescribeVariable& describe);

// The columns of a table that hold a trait's values, as in Caveat.
using ColumnsOfTrait = std::function<std::vector<std::string>(const Trait&)>;

// Warns of what was left out, what was kept apart, and what counts in no mean.
void report_traits(const std::vector<Trait>& traits, const ColumnsOfTrait& columns_of,
                   Caveats& caveats);

// Warns of the traits whose lines were not grown alike in the same studies, so that the differences
// between their means are partly those between the studies.
void warn_of_unbalanced_means(const std::vector<Trait>& traits, const ColumnsOfTrait& columns_of,
                              Caveats& caveats);

}  // namespace labport::brapi
