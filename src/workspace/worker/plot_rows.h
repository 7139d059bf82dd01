#pragma once

#include "workspace/worker/plot_columns.h"

namespace labport::workspace {

struct PlotRows {
  plot::Data data;
  std::size_t hidden = 0;  // The rows whose y a log axis cannot show.
};

// Reads the query's rows as plot::draw() needs them, and says in `summary` what it found and what
// it left out. Fails with `cannot_plot` where the picture would mislead.
[[nodiscard]] Result<PlotRows> read_plot_rows(Engine& engine, const BoundQuery& plan,
                                              const plot::Spec& spec, const PlotColumns& columns,
                                              std::int64_t max_rows, plot::Summary& summary);

}  // namespace labport::workspace
