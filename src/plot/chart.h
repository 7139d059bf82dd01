// Numbers in, a picture out.
#pragma once

#include "plot/canvas.h"
#include "plot/data.h"
#include "plot/spec.h"

namespace labport::plot {

// Draws `data`, and adds to `summary` what the picture shows. Time grows with the points, but the
// drawing does not.
//
// Its names must be arranged (categories.h). At least one point or cell must have a value. No two
// bars or cells may be in one place. With `log_y`, each y is above zero or missing, and `hidden`
// counts the rows that were not.
[[nodiscard]] Canvas draw(const Spec& spec, Data data, std::size_t hidden, Summary& summary);

}  // namespace labport::plot
