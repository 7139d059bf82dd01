// The *facts* of a spectrum are the few values that the run index keeps of it: all that searches,
// summaries and tables need.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/describe/enum.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "mzml/flaws.h"
#include "mzml/index/param_locations.h"
#include "mzml/xml/record.h"

namespace labport::mzml {

// A finite number that may be missing, in half the room of std::optional<double>.
class OptionalDouble {
 public:
  OptionalDouble() = default;
  explicit OptionalDouble(double value) : value_(value) {}

  explicit operator bool() const { return std::isfinite(value_); }
  double operator*() const { return value_; }
  [[nodiscard]] std::optional<double> get() const {
    return *this ? std::optional(value_) : std::nullopt;
  }

 private:
  double value_ = std::numeric_limits<double>::quiet_NaN();
};

BOOST_DEFINE_FIXED_ENUM_CLASS(Polarity, std::uint8_t, positive, negative)
BOOST_DEFINE_FIXED_ENUM_CLASS(SpectrumType, std::uint8_t, centroid, profile)

// Where a scan lacks a mobility or a voltage, it has that of its spectrum.
struct ScanFacts {
  OptionalDouble time_seconds;
  OptionalDouble injection_time_ms;
  OptionalDouble inverse_reduced_mobility;
  OptionalDouble drift_time;  // In its recorded unit.
  OptionalDouble drift_time_ms;
  OptionalDouble faims_voltage;
};

struct MzRange {
  double lower = 0;
  double upper = 0;
};

struct IsolationWindow {
  OptionalDouble target_mz;
  OptionalDouble lower_offset_mz;
  OptionalDouble upper_offset_mz;
  bool no_isolation = false;

  // Whether the offsets lie on either side of the target. They are then the window's bounds, as
  // Proteome Discoverer writes them.
  [[nodiscard]] bool states_bounds() const;

  // Nothing unless the window isolates, has a target and both offsets, none negative, and has a
  // width.
  [[nodiscard]] std::optional<MzRange> range() const;
};

struct PrecursorFacts {
  std::optional<IsolationWindow> window;
  boost::container::small_vector<OptionalDouble, 1> selected_mz;  // One for each selected ion.
  std::optional<std::int32_t> charge;                             // The first selected ion's.

  // The m/z of the first selected ion.
  [[nodiscard]] OptionalDouble mz() const {
    return selected_mz.empty() ? OptionalDouble() : selected_mz.front();
  }
};

struct RecordLocation {
  std::string id;
  std::uint64_t offset = 0;  // In the document, which for gzip is the inflated one.
  std::uint64_t length = 0;

  [[nodiscard]] std::size_t memory_bytes() const { return sizeof(*this) + id.size(); }
};

struct SpectrumFacts {
  RecordLocation location;
  std::optional<std::int64_t> index;  // The `index` attribute, which need not equal the position.
  std::optional<std::int64_t> default_array_length;
  std::optional<std::int32_t> ms_level;
  std::optional<Polarity> polarity;
  std::optional<SpectrumType> spectrum_type;
  bool has_mz_array = false;
  bool has_mobility_array = false;
  bool lists_scans = false;
  OptionalDouble total_ion_current;
  OptionalDouble base_peak_mz;
  OptionalDouble base_peak_intensity;
  // Never empty. Without lists_scans, its one entry holds what the spectrum itself records.
  boost::container::small_vector<ScanFacts, 1> scans;
  std::vector<PrecursorFacts> precursors;

  // False for a UV spectrum and its like.
  [[nodiscard]] bool is_mass_spectrum() const { return ms_level ? *ms_level > 0 : has_mz_array; }

  [[nodiscard]] std::size_t memory_bytes() const;
};

[[nodiscard]] RecordLocation location_of_record(const Record& record);

// `window` is an <isolationWindow> of `record`. A value that cannot be read is missing.
[[nodiscard]] IsolationWindow read_isolation_window(const Record& record, Node window);

// Reads all but has_mz_array and has_mobility_array, which the index sets as it counts the arrays.
// A value that cannot be read is missing, and is counted in `flaws`.
[[nodiscard]] SpectrumFacts read_facts(const Record& spectrum, FlawCounts& flaws);

// The same, where the parameters of the spectrum's tree have already been found.
[[nodiscard]] SpectrumFacts read_facts(const Record& spectrum, const SpectrumParams& params,
                                       FlawCounts& flaws);

}  // namespace labport::mzml
