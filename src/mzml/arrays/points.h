#pragma once

#include <optional>

#include "base/error.h"
#include "mzml/arrays/decoder.h"
#include "mzml/terms.h"
#include "mzml/xml/record.h"

namespace labport::mzml {

// A record's coordinates and intensities: equally many, all finite, in recorded order.
// It is a view, which lasts until its decoder's next call.
struct Points {
  MsTerm coordinate_type = MsTerm::none;  // The m/z, wavelength or time array.
  ArrayValues coordinates;
  ArrayValues intensities;
  // The cvParams that name the arrays and carry their units. Empty if the record has no arrays.
  Node coordinate_term;
  Node intensity_term;
  // One for each point, if the decoder was asked for them and the record has that array.
  ArrayValues mobilities;
  Node mobility_array;
  // Set if the coordinates are times that are not stored as seconds.
  std::optional<TimeUnit> conversion;

  [[nodiscard]] std::size_t size() const { return coordinates.size; }

  // The m/z or wavelength, or for a chromatogram the time in seconds.
  [[nodiscard]] double coordinate(std::size_t index) const {
    const double stored = coordinates.number(index);
    return conversion ? conversion->to_seconds(stored) : stored;
  }
};

enum class ExtraArrays : std::uint8_t { none, mobility };

// Decodes the arrays that make a record's points. Use from one thread at a time.
class PointsDecoder {
 public:
  explicit PointsDecoder(std::size_t max_array_bytes, ExtraArrays extra = ExtraArrays::none)
      : extra_(extra),
        coordinates_(max_array_bytes),
        intensities_(max_array_bytes),
        mobilities_(max_array_bytes) {}

  // A spectrum without m/z values gives its wavelengths, and a chromatogram without intensities its
  // pressures, flow rates or temperatures. A record that declares no points needs no arrays.
  [[nodiscard]] Result<Points> decode(const Record& record);

 private:
  [[nodiscard]] Result<void> add_mobilities(const Record& record, Points& points);

  ExtraArrays extra_;
  ArrayDecoder coordinates_;
  ArrayDecoder intensities_;
  ArrayDecoder mobilities_;
};

}  // namespace labport::mzml
