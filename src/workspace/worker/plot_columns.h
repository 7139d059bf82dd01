// Which of a query's columns play which part in a plot.
#pragma once

#include <optional>
#include <string>

#include "plot/data.h"
#include "plot/spec.h"
#include "workspace/worker/engine.h"

namespace labport::workspace {

struct PlotColumn {
  std::string sql;  // It gives text for a category, and otherwise a DOUBLE.
  plot::Scale scale = plot::Scale::whole;
};

struct PlotColumns {
  PlotColumn x;
  PlotColumn y;  // 1, where rows are counted.
  std::optional<PlotColumn> series;
  std::optional<PlotColumn> panel;
  std::optional<PlotColumn> value;
  std::optional<PlotColumn> lower;  // Both of these, or neither.
  std::optional<PlotColumn> upper;
  std::optional<PlotColumn> at_risk;  // All three of these, or none.
  std::optional<PlotColumn> events;
  std::optional<PlotColumn> censored;
};

// Fails with `cannot_plot` if the columns or options do not suit the kind. Where rows that belong
// apart would be joined in one line, the column that parts them is added to `spec`'s series.
[[nodiscard]] Result<PlotColumns> choose_plot_columns(Engine& engine, const BoundQuery& plan,
                                                      plot::Spec& spec);

}  // namespace labport::workspace
