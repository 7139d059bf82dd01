// The PSI-MS vocabulary, as far as labport reads it. Terms are known by accession alone: files
// exist whose names are wrong.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mzml/xml/nodes.h"

namespace labport::mzml {

// The digits of an "MS:" accession. Any value may occur; these are the ones with a meaning here.
enum class MsTerm : std::int32_t {
  none = 0,

  ms_level = 1000511,
  negative_scan = 1000129,
  positive_scan = 1000130,
  centroid_spectrum = 1000127,
  profile_spectrum = 1000128,
  total_ion_current = 1000285,
  base_peak_mz = 1000504,
  base_peak_intensity = 1000505,

  scan_start_time = 1000016,
  ion_injection_time = 1000927,
  faims_voltage = 1001581,
  drift_time = 1002476,
  inverse_reduced_mobility = 1002815,

  isolation_target = 1000827,
  isolation_lower_offset = 1000828,
  isolation_upper_offset = 1000829,
  no_isolation = 1003159,
  selected_ion_mz = 1000744,
  mz = 1000040,  // Early writers used it for the selected ion.
  charge_state = 1000041,

  mz_array = 1000514,
  intensity_array = 1000515,
  time_array = 1000595,
  wavelength_array = 1000617,
  non_standard_array = 1000786,
  flow_rate_array = 1000820,
  pressure_array = 1000821,
  temperature_array = 1000822,
};

// The term of a cvParam. MsTerm::none if it is of another vocabulary, or has no accession.
[[nodiscard]] MsTerm term_of(Node param);

// The accession, such as "MS:1000514", or nothing for MsTerm::none.
[[nodiscard]] std::optional<std::string> accession_of(MsTerm term);

// The first cvParam of `parent` with that term, or an empty node.
[[nodiscard]] Node find_term(Node parent, MsTerm term);

// Whether the run index reads a term, formats of arrays aside.
[[nodiscard]] bool is_indexed_term(MsTerm term);

[[nodiscard]] bool is_array_type(MsTerm term);
[[nodiscard]] bool is_mobility_array(MsTerm term);

// The short name of a chromatogram's type, such as "tic".
[[nodiscard]] std::optional<std::string_view> chromatogram_type(Node chromatogram);

class TimeUnit {
 public:
  // A parameter's unit, by its accession or else by its name. Nothing if it is no known unit of
  // time.
  [[nodiscard]] static std::optional<TimeUnit> of(Node param);
  [[nodiscard]] static bool is_stated(Node param);

  [[nodiscard]] bool is_second() const { return milliseconds_ == kSecond; }
  [[nodiscard]] double to_milliseconds(double value) const { return value * milliseconds_; }
  // Uses one floating-point operation, so that the result is correctly rounded.
  [[nodiscard]] double to_seconds(double value) const {
    return milliseconds_ < kSecond ? value / kSecond : value * (milliseconds_ / kSecond);
  }

 private:
  static constexpr double kSecond = 1000;
  explicit TimeUnit(double milliseconds) : milliseconds_(milliseconds) {}

  double milliseconds_;
};

}  // namespace labport::mzml
