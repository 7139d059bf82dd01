#include "mzml/index/acquisition.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace labport::mzml {
namespace {

constexpr MsTerm kFilterString{1000512};
constexpr MsTerm kPresetScanConfiguration{1000616};
constexpr MsTerm kPeakIntensity{1000042};
constexpr MsTerm kCollisionEnergy{1000045};
constexpr MsTerm kScanLowerLimit{1000501};
constexpr MsTerm kScanUpperLimit{1000500};
constexpr MsTerm kLowestObservedMz{1000528};
constexpr MsTerm kHighestObservedMz{1000527};

// OpenMS writes these two terms as user parameters.
constexpr const char* kFilterStringName = "filter string";
constexpr const char* kPresetScanConfigurationName = "preset scan configuration";

struct DissociationMethod {
  MsTerm term;
  std::string_view name;
};

// The descendants of MS:1000044 and MS:1003181, with the supplemental ones last.
constexpr auto kDissociationMethods = std::to_array<DissociationMethod>({
    {MsTerm{1000598}, "electron transfer dissociation"},
    {MsTerm{1003247}, "negative electron transfer dissociation"},
    {MsTerm{1000250}, "electron capture dissociation"},
    {MsTerm{1003294}, "electron activated dissociation"},
    {MsTerm{1002631}, "electron-transfer/higher-energy collision dissociation"},
    {MsTerm{1003182}, "electron-transfer/collision-induced dissociation"},
    {MsTerm{1000133}, "collision-induced dissociation"},
    {MsTerm{1000422}, "beam-type collision-induced dissociation"},
    {MsTerm{1002481}, "higher energy beam-type collision-induced dissociation"},
    {MsTerm{1002472}, "trap-type collision-induced dissociation"},
    {MsTerm{1000433}, "low-energy collision-induced dissociation"},
    {MsTerm{1001880}, "in-source collision-induced dissociation"},
    {MsTerm{1000599}, "pulsed q dissociation"},
    {MsTerm{1000435}, "photodissociation"},
    {MsTerm{1000262}, "infrared multiphoton dissociation"},
    {MsTerm{1003246}, "ultraviolet photodissociation"},
    {MsTerm{1000242}, "blackbody infrared radiative dissociation"},
    {MsTerm{1000134}, "plasma desorption"},
    {MsTerm{1000135}, "post-source decay"},
    {MsTerm{1000136}, "surface-induced dissociation"},
    {MsTerm{1000282}, "sustained off-resonance irradiation"},
    {MsTerm{1002000}, "LIFT"},
    {MsTerm{1002678}, "supplemental beam-type collision-induced dissociation"},
    {MsTerm{1002679}, "supplemental collision-induced dissociation"},
});
static_assert(kDissociationMethods.size() <= 32);

pugi::xml_attribute value_of_term(Node parent, MsTerm term) {
  return find_term(parent, term).attribute("value");
}

// Writers put these on the scan or on the spectrum, as a term or as a user parameter.
pugi::xml_attribute scan_setting(Node spectrum, MsTerm term, const char* user_name) {
  for (const Node parent : {spectrum.child("scanList").child("scan"), spectrum}) {
    for (const Node param : {find_term(parent, term),
                             parent.find_child_by_attribute("userParam", "name", user_name)}) {
      if (!attribute(param, "value").empty()) return param.attribute("value");
    }
  }
  return {};
}

// The 2 of "function=2 process=0 scan=7".
std::string_view waters_function(std::string_view id) {
  constexpr std::string_view kField = "function=";
  const std::size_t at = id.find(kField);
  if (at == std::string_view::npos || (at > 0 && id[at - 1] != ' ')) return {};
  id.remove_prefix(at + kField.size());
  return id.substr(0, id.find(' '));
}

// Whole limits are a method's own, even if peaks lie on both.
bool is_peak_range(MzRange window, std::optional<double> lowest, std::optional<double> highest) {
  const auto same = [](double limit, double peak) { return std::abs(limit - peak) <= peak * 1e-7; };
  const auto is_whole = [](double limit) { return limit == std::trunc(limit); };
  return lowest && highest && same(window.lower, *lowest) && same(window.upper, *highest) &&
         (!is_whole(window.lower) || !is_whole(window.upper));
}

}  // namespace

Activation Activation::of(Node activation) {
  Activation found;
  for (std::size_t i = 0; i < kDissociationMethods.size(); ++i) {
    if (!find_term(activation, kDissociationMethods.at(i).term).empty()) found.methods_ |= 1U << i;
  }
  return found;
}

bool Activation::is_method(MsTerm term) {
  return std::ranges::contains(kDissociationMethods, term, &DissociationMethod::term);
}

std::string Activation::names() const {
  std::string text;
  for (std::size_t i = 0; (methods_ >> i) != 0; ++i) {
    if (((methods_ >> i) & 1U) == 0) continue;
    text.append(text.empty() ? "" : ", ").append(kDissociationMethods.at(i).name);
  }
  return text;
}

std::optional<MzRange> Acquisition::scan_range() const {
  if (scan_windows.empty()) return std::nullopt;
  return MzRange{.lower = std::ranges::min(scan_windows, {}, &MzRange::lower).lower,
                 .upper = std::ranges::max(scan_windows, {}, &MzRange::upper).upper};
}

std::size_t Acquisition::memory_bytes() const {
  return sizeof(*this) + filter_string.size() + parent_id.size() +
         ((scan_windows.capacity() - 1) * sizeof(MzRange));
}

AcquisitionParams::AcquisitionParams(Node spectrum)
    : filter_string_(scan_setting(spectrum, kFilterString, kFilterStringName)),
      scan_group_(scan_setting(spectrum, kPresetScanConfiguration, kPresetScanConfigurationName)),
      peak_range_(value_of_term(spectrum, kLowestObservedMz),
                  value_of_term(spectrum, kHighestObservedMz)) {
  for (const Node scan : spectrum.child("scanList").children("scan")) {
    for (const Node window : scan.child("scanWindowList").children("scanWindow")) {
      scan_windows_.emplace_back(value_of_term(window, kScanLowerLimit),
                                 value_of_term(window, kScanUpperLimit));
    }
  }
  const Node precursor = spectrum.child("precursorList").child("precursor");
  parent_id_ = precursor.attribute("spectrumRef");
  precursor_intensity_ =
      value_of_term(precursor.child("selectedIonList").child("selectedIon"), kPeakIntensity);
  collision_energy_ = value_of_term(precursor.child("activation"), kCollisionEnergy);
  activation_ = Activation::of(precursor.child("activation"));
}

bool AcquisitionParams::reads(Node param) {
  if (tag(param) == "userParam") {
    const std::string_view name = attribute(param, "name");
    return name == kFilterStringName || name == kPresetScanConfigurationName;
  }
  constexpr std::array kTerms{kFilterString,     kPresetScanConfiguration, kPeakIntensity,
                              kCollisionEnergy,  kScanLowerLimit,          kScanUpperLimit,
                              kLowestObservedMz, kHighestObservedMz};
  const MsTerm term = term_of(param);
  return std::ranges::contains(kTerms, term) || Activation::is_method(term);
}

Acquisition AcquisitionParams::read(const Record& spectrum, FlawCounts& flaws) const {
  const auto number = [&](std::string_view text) {
    if (text.empty()) return OptionalDouble();
    if (const auto parsed = parse_finite(text)) return OptionalDouble(*parsed);
    flaws.add(Flaw::unreadable_setting, spectrum.label());
    return OptionalDouble();
  };
  Acquisition found{.filter_string = filter_string_.value(),
                    .parent_id = parent_id_.value(),
                    .precursor_intensity = number(precursor_intensity_.value()),
                    .collision_energy = number(collision_energy_.value()),
                    .activation = activation_};
  if (const OptionalDouble group =
          number(scan_group_.empty() ? waters_function(spectrum.id()) : scan_group_.value())) {
    if (*group == std::trunc(*group) && std::abs(*group) < 1e9) {
      found.scan_group = static_cast<std::int32_t>(*group);
    } else {
      flaws.add(Flaw::unreadable_setting, spectrum.label());
    }
  }
  for (const auto& [from, to] : scan_windows_) {
    const OptionalDouble lower = number(from.value());
    const OptionalDouble upper = number(to.value());
    // A converter that knows no limits may write zeros.
    if (lower && upper && *lower <= *upper && *upper > 0) {
      found.scan_windows.push_back({.lower = *lower, .upper = *upper});
    }
  }
  found.window_is_peak_range =
      found.scan_windows.size() == 1 &&
      is_peak_range(found.scan_windows.front(), parse_finite(peak_range_.first.value()),
                    parse_finite(peak_range_.second.value()));
  return found;
}

}  // namespace labport::mzml
