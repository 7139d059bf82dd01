#include "mzml/terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace labport::mzml {
namespace {

// The descendants of MS:1000513 in PSI-MS 4.1.258.
constexpr std::array kMobilityArrays{1002477, 1002816, 1002893, 1003006, 1003007,
                                     1003008, 1003153, 1003154, 1003155, 1003156};
constexpr std::array kOtherArrays{1000514, 1000515, 1000516, 1000517, 1000595, 1000617, 1000786,
                                  1000820, 1000821, 1000822, 1002478, 1002529, 1002530, 1002742,
                                  1002743, 1002744, 1002745, 1003143, 1003157, 1003158, 1003870};

}  // namespace

MsTerm term_of(Node param) {
  // This runs for every parameter of every record, so it avoids strlen.
  const char* at = param.attribute("accession").value();
  while (*at == ' ') ++at;
  if (at[0] != 'M' || at[1] != 'S' || at[2] != ':') return MsTerm::none;
  at += 3;
  constexpr int kMostDigits = 9;
  std::int32_t number = 0;
  for (int i = 0; i < kMostDigits && *at >= '0' && *at <= '9'; ++i)
    number = (number * 10) + (*at++ - '0');
  return *at == '\0' || *at == ' ' ? MsTerm{number} : MsTerm::none;
}

std::optional<std::string> accession_of(MsTerm term) {
  if (term == MsTerm::none) return std::nullopt;
  return fmt::format("MS:{:07}", std::to_underlying(term));
}

Node find_term(Node parent, MsTerm term) {
  return parent.find_child([&](Node param) { return term_of(param) == term; });
}

bool is_indexed_term(MsTerm term) {
  // No default, so that the compiler asks about each term added to Ms.
  switch (term) {
    case MsTerm::none:
      break;
    case MsTerm::negative_scan:
    case MsTerm::positive_scan:
    case MsTerm::centroid_spectrum:
    case MsTerm::profile_spectrum:
    case MsTerm::no_isolation:
    case MsTerm::mz_array:
    case MsTerm::intensity_array:
    case MsTerm::time_array:
    case MsTerm::wavelength_array:
    case MsTerm::non_standard_array:
    case MsTerm::flow_rate_array:
    case MsTerm::pressure_array:
    case MsTerm::temperature_array:
    case MsTerm::ms_level:
    case MsTerm::total_ion_current:
    case MsTerm::base_peak_mz:
    case MsTerm::base_peak_intensity:
    case MsTerm::faims_voltage:
    case MsTerm::inverse_reduced_mobility:
    case MsTerm::isolation_target:
    case MsTerm::isolation_lower_offset:
    case MsTerm::isolation_upper_offset:
    case MsTerm::selected_ion_mz:
    case MsTerm::mz:
    case MsTerm::charge_state:
    case MsTerm::scan_start_time:
    case MsTerm::ion_injection_time:
    case MsTerm::drift_time:
      return true;
  }
  return false;
}

bool is_mobility_array(MsTerm term) {
  return std::ranges::contains(kMobilityArrays, std::to_underlying(term));
}

bool is_array_type(MsTerm term) {
  return std::ranges::contains(kOtherArrays, std::to_underlying(term)) || is_mobility_array(term);
}

std::optional<std::string_view> chromatogram_type(Node chromatogram) {
  constexpr std::array<std::pair<std::int32_t, std::string_view>, 8> kTypes{{
      {1000235, "tic"},
      {1000628, "basepeak"},
      {1000627, "sic"},
      {1001472, "sim"},
      {1001473, "srm"},
      {4000025, "pic"},
      {1000812, "absorption"},
      {1000813, "emission"},
  }};
  for (const auto& [number, name] : kTypes) {
    if (!find_term(chromatogram, MsTerm{number}).empty()) return name;
  }
  return std::nullopt;
}

std::optional<TimeUnit> TimeUnit::of(Node param) {
  struct Known {
    std::string_view accession;
    std::string_view name;
    double milliseconds;
  };
  constexpr std::array<Known, 6> kUnits{{
      {"UO:0000010", "second", kSecond},
      {"UO:0000031", "minute", 60 * kSecond},
      {"UO:0000028", "millisecond", 1},
      {"UO:0000032", "hour", 3600 * kSecond},
      {"MS:1000039", "seconds", kSecond},  // These two are obsolete, but old files have them.
      {"MS:1000038", "minutes", 60 * kSecond},
  }};
  const std::string_view accession = trim(attribute(param, "unitAccession"));
  const auto* unit =
      accession.empty()
          ? std::ranges::find(kUnits, to_lower(trim(attribute(param, "unitName"))), &Known::name)
          : std::ranges::find(kUnits, accession, &Known::accession);
  if (unit == kUnits.end()) return std::nullopt;
  return TimeUnit(unit->milliseconds);
}

bool TimeUnit::is_stated(Node param) {
  return !attribute(param, "unitAccession").empty() || !attribute(param, "unitName").empty();
}

}  // namespace labport::mzml
