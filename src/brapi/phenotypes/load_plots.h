#pragma once

#include <string>
#include <vector>

#include "brapi/phenotypes/plot_table.h"

namespace labport::brapi {

// The studies are those that pass every list that is not empty.
struct PlotQuery {
  std::vector<std::string> studies;
  std::vector<std::string> trials;
  std::vector<std::string> programs;
  PlotSelection selection;
};

struct LoadedPlots {
  std::vector<std::string> studies;  // Those that have units.
  PlotCounts counts;
  Caveats caveats;
};

// Writes a PlotTable to `sink`. Studies are read side by side and written in order, so memory holds
// the units of those under way, and the observations of those that wait their turn. A study that
// cannot be read is a caveat, unless none can.
[[nodiscard]] Result<LoadedPlots> load_plots(const Connection& connection, const PlotQuery& query,
                                             RowSink& sink, const Work& work);

}  // namespace labport::brapi
