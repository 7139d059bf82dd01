#pragma once

#include <string>
#include <string_view>

#include "base/json.h"

namespace labport::brapi {

inline constexpr std::string_view kPlotLevel = "plot";

// A plot, plant or other thing that is scored, and its place in the design. What the server does
// not state is empty.
struct ObservationUnit {
  std::string id;
  std::string name;
  std::string germplasm;
  std::string germplasm_name;
  std::string level;  // In lower case, as is `entry_type`.
  std::string replicate;
  std::string block;
  std::string row;
  std::string column;
  std::string entry_type;
  std::string treatment;     // Each as "factor: modality", sorted, with "; " between.
  bool shows_study = false;  // Its row names its study, so that filter has been checked.
  bool excluded = false;     // It fails a filter, so it and its observations are in no result.

  // From a unit's row, or from that of an observation, which shows only its names and ids.
  [[nodiscard]] static ObservationUnit of(const json::object& row);

  // A unit that states no level is taken for a plot.
  [[nodiscard]] std::string_view level_or_plot() const {
    return level.empty() ? kPlotLevel : std::string_view(level);
  }
};

}  // namespace labport::brapi
