#pragma once

#include "plot/data.h"
#include "plot/spec.h"

namespace labport::plot {

// Gives each panel the names along its axes, in the order in which they are drawn, and renumbers
// its points and cells to match.
//
// Text keeps the query's order, and the panels of a ranking each have their own. Boxes, counts and
// cells have the same places in every panel, unless no two panels share a name. Numbers and times
// ascend. A heat map's whole numbers are a grid, in which a row or column that is absent is a gap.
// If its two axes have the same names, they have one order, so that its diagonal is straight.
void arrange_categories(const Spec& spec, Data& data);

// Whether `left` comes before `right`, where both are numbers or both are times, as text.
[[nodiscard]] bool sorts_before(const std::string& left, const std::string& right);

}  // namespace labport::plot
