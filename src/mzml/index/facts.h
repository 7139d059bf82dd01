// What the run index keeps of each record: all that searches, summaries and tables need.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/describe/enum.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "mzml/index/record_shape.h"
#include "mzml/notes.h"
#include "mzml/xml/record.h"

namespace labport::mzml {

// A finite number that may be missing, in half the room of std::optional<double>.
class Measure {
 public:
  Measure() = default;
  explicit Measure(double value) : value_(value) {}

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
  Measure time_seconds;
  Measure injection_time_ms;
  Measure inverse_reduced_mobility;
  Measure drift_time;  // In its recorded unit.
  Measure drift_time_ms;
  Measure faims_voltage;
};

struct MzRange {
  double lower = 0;
  double upper = 0;
};

struct IsolationWindow {
  Measure target_mz;
  Measure lower_offset_mz;
  Measure upper_offset_mz;
  bool no_isolation = false;

  // Nothing unless the window isolates, and has a target and both offsets, none negative.
  [[nodiscard]] std::optional<MzRange> range() const;
};

struct PrecursorFacts {
  std::optional<IsolationWindow> window;
  boost::container::small_vector<Measure, 1> selected_mz;  // One for each selected ion.
  std::optional<std::int32_t> charge;                      // Of the first selected ion.

  // Of the first selected ion.
  [[nodiscard]] Measure mz() const { return selected_mz.empty() ? Measure() : selected_mz.front(); }
};

struct RecordPlace {
  std::string id;
  std::uint64_t offset = 0;  // In the document, which for gzip is the inflated one.
  std::uint64_t length = 0;
};

struct SpectrumFacts {
  RecordPlace place;
  std::optional<std::int64_t> index;  // The attribute, which need not be the position.
  std::optional<std::int64_t> default_array_length;
  std::optional<std::int32_t> ms_level;
  std::optional<Polarity> polarity;
  std::optional<SpectrumType> spectrum_type;
  bool has_mz_array = false;
  bool has_mobility_array = false;
  bool lists_scans = false;
  Measure total_ion_current;
  Measure base_peak_mz;
  Measure base_peak_intensity;
  // Never empty: unless lists_scans, its one entry has what the spectrum itself records.
  boost::container::small_vector<ScanFacts, 1> scans;
  std::vector<PrecursorFacts> precursors;

  // False for a UV spectrum and its like.
  [[nodiscard]] bool is_mass_spectrum() const { return ms_level ? *ms_level > 0 : has_mz_array; }

  [[nodiscard]] std::size_t memory_bytes() const;
};

[[nodiscard]] RecordPlace place_of(const Record& record);

// All but the two facts about arrays, which the index adds as it counts their formats. A value
// that cannot be read is missing, and noted.
[[nodiscard]] SpectrumFacts read_facts(const Record& spectrum, Notes& notes);

// The same, where the parameters of the spectrum's tree have already been found.
[[nodiscard]] SpectrumFacts read_facts(const Record& spectrum, const SpectrumParams& params,
                                       Notes& notes);

}  // namespace labport::mzml
