#include "mzml/arrays/assumed_format.h"

#include "mzml/arrays/format.h"

namespace labport::mzml {

void warn_of_assumed_format(Node array, Caveats& caveats) {
  if (!array) return;
  const auto format = ArrayFormat::of(array);
  if (format.encoding == MsTerm::none && !is_numpress(format.transform)) {
    caveats.warn("An array states no known data type, and was read as 64-bit floats.");
  }
  if (format.compression == MsTerm::none) {
    caveats.warn("An array states no known compression, and was read as uncompressed.");
  }
  if (!declared_length(array.parent().parent(), array)) {
    caveats.warn("An array declares no length, so its length could not be checked.");
  }
}

void warn_of_assumed_formats(const Points& points, Caveats& caveats) {
  warn_of_assumed_format(points.coordinate_term.parent(), caveats);
  warn_of_assumed_format(points.intensity_term.parent(), caveats);
  warn_of_assumed_format(points.mobility_array, caveats);
}

}  // namespace labport::mzml
