#include "mzml/arrays/points.h"

#include <cmath>

#include "base/text.h"
#include "mzml/reasons.h"

namespace labport::mzml {
namespace {

Node find_array_term(const Record& record, MsTerm type) {
  for (const Node array : record.arrays()) {
    if (const Node term = find_term(array, type)) return term;
  }
  return {};
}

// A trace of a pump or an oven has its own kind of array in place of intensities.
Node find_reading_term(const Record& trace) {
  for (const MsTerm type :
       {MsTerm::pressure_array, MsTerm::flow_rate_array, MsTerm::temperature_array}) {
    if (const Node term = find_array_term(trace, type)) return term;
  }
  const auto arrays = trace.arrays();
  const bool is_only_choice = std::distance(arrays.begin(), arrays.end()) == 2;
  return is_only_choice ? find_array_term(trace, MsTerm::non_standard_array) : Node();
}

// OpenMS writes a non-standard array, named "Ion Mobility".
Node find_mobility_array(const Record& spectrum) {
  for (const Node array : spectrum.arrays()) {
    const MsTerm type = ArrayFormat::of(array).type;
    if (is_mobility_array(type) ||
        (type == MsTerm::non_standard_array &&
         to_lower(attribute(find_term(array, type), "value")).contains("ion mobility"))) {
      return array;
    }
  }
  return {};
}

Result<void> check_usable(const Points& points, const Record& record) {
  if (points.coordinates.size != points.intensities.size) {
    return fail(kUnusablePoints, "{} has {} coordinates but {} intensities.", record.label(),
                points.coordinates.size, points.intensities.size);
  }
  if (points.coordinates.dtype == Dtype::string || points.intensities.dtype == Dtype::string) {
    return fail(kUnusablePoints, "{} has text where points should be.", record.label());
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!std::isfinite(points.coordinate(i)) || !std::isfinite(points.intensities.number(i))) {
      return fail(kUnusablePoints, "Point {} of {} is not finite.", i, record.label());
    }
  }
  return {};
}

}  // namespace

Result<void> PointsDecoder::add_mobilities(const Record& record, Points& points) {
  points.mobility_array = find_mobility_array(record);
  if (!points.mobility_array) return {};
  points.mobilities = TRY(mobilities_.decode(record, points.mobility_array));
  if (points.mobilities.size == points.size() && points.mobilities.dtype != Dtype::string)
    return {};
  return fail(kUnusablePoints, "{} has {} peaks, but not a mobility for each.", record.label(),
              points.size());
}

Result<Points> PointsDecoder::decode(const Record& record) {
  const bool is_trace = record.kind == RecordKind::chromatogram;
  Points points{.coordinate_type = is_trace ? MsTerm::time_array : MsTerm::mz_array};
  if (!is_trace && !find_array_term(record, MsTerm::mz_array) &&
      !find_array_term(record, MsTerm::wavelength_array).empty()) {
    points.coordinate_type = MsTerm::wavelength_array;
  }
  points.coordinate_term = find_array_term(record, points.coordinate_type);
  points.intensity_term = find_array_term(record, MsTerm::intensity_array);
  if (is_trace && !points.intensity_term) points.intensity_term = find_reading_term(record);
  if (record.arrays().empty() && declared_length(record.node, {}) == 0) return points;
  if (!points.coordinate_term || !points.intensity_term) {
    const std::string_view coordinate = is_trace ? "time" : "m/z";
    return fail(kArrayNotFound, "{} has no {} array.", record.label(),
                !points.coordinate_term ? coordinate : "intensity");
  }
  points.coordinates = TRY(coordinates_.decode(record, points.coordinate_term.parent()));
  points.intensities = TRY(intensities_.decode(record, points.intensity_term.parent()));
  if (is_trace) {
    const auto unit = TimeUnit::of(points.coordinate_term);
    if (!unit) {
      return fail(kUnknownTimeUnit, "The times of {} have a missing or unknown unit, {}.",
                  record.label(), quote(attribute(points.coordinate_term, "unitAccession")));
    }
    if (!unit->is_second()) points.conversion = unit;
  }
  TRY(check_usable(points, record));
  if (extra_ == ExtraArrays::mobility) TRY(add_mobilities(record, points));
  return points;
}

}  // namespace labport::mzml
