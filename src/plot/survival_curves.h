// What a step plot needs beyond its points, if they are those of Kaplan-Meier curves.
#pragma once

#include <optional>

#include "plot/data.h"
#include "plot/spec.h"

namespace labport::plot {

// For points sorted by x. They are survival curves if the query speaks of survival, and every
// series falls from at most 1, or from 100 where y says that it is a percentage. They are the
// complements of such curves if every series rises from 0 within those bounds.
//
// Then it marks the censorings, starts each curve at time 0 unless its first rows seem to have been
// left out, and returns a level that the y axis must reach. `risks` are kept only where they
// account for every subject.
std::optional<double> complete_survival_curves(const Spec& spec, Data& data, Summary& summary);

// How many were at risk just before `time`. Nothing if the rows do not tell.
[[nodiscard]] std::optional<double> number_at_risk(const Series& series, double time);

}  // namespace labport::plot
