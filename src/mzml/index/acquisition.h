// How a spectrum was acquired, beyond its facts. Only the tables of a batch show these values, so
// only an index of IndexScope::tables reads and keeps them.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mzml/index/spectrum_facts.h"

namespace labport::mzml {

// A set of dissociation methods.
class Activation {
 public:
  // The methods among the terms of an <activation>.
  [[nodiscard]] static Activation of(Node activation);
  [[nodiscard]] static bool is_method(MsTerm term);

  // Their names in the vocabulary, with commas between. Empty if there is none.
  [[nodiscard]] std::string names() const;

 private:
  std::uint32_t methods_ = 0;  // A bit for each.
};

// Where a spectrum has several scans or precursors, single values are those of the first.
struct Acquisition {
  std::string filter_string;
  std::string parent_id;
  OptionalDouble precursor_intensity;
  OptionalDouble collision_energy;
  boost::container::small_vector<MzRange, 1> scan_windows;  // Of all its scans.
  // The preset scan configuration, or else Waters' function.
  std::optional<std::int32_t> scan_group;
  Activation activation;
  // Some converters give the lowest and highest peak as the scan window. The instrument then looked
  // further than the window says.
  bool window_is_peak_range = false;

  // From the lowest limit of its windows to the highest.
  [[nodiscard]] std::optional<MzRange> scan_range() const;

  [[nodiscard]] std::size_t memory_bytes() const;
};

// Where a spectrum's tree holds those values. As with SpectrumParams, it is found once for each
// layout, and reads the values that the tree holds at the time.
class AcquisitionParams {
 public:
  explicit AcquisitionParams(Node spectrum);

  // Whether a cvParam or userParam is one that this reads.
  [[nodiscard]] static bool reads(Node param);

  // A value that cannot be read is missing, and is counted in `flaws`.
  [[nodiscard]] Acquisition read(const Record& spectrum, FlawCounts& flaws) const;

 private:
  using Value = pugi::xml_attribute;
  using Limits = std::pair<Value, Value>;

  Value filter_string_;
  Value scan_group_;
  Value parent_id_;
  Value precursor_intensity_;
  Value collision_energy_;
  Limits peak_range_;
  std::vector<Limits> scan_windows_;
  Activation activation_;
};

}  // namespace labport::mzml
