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

Ms term_of(Node param) {
  // This runs for every parameter of every record, so it measures no string.
  const char* at = param.attribute("accession").value();
  while (*at == ' ') ++at;
  if (at[0] != 'M' || at[1] != 'S' || at[2] != ':') return Ms::none;
  at += 3;
  constexpr int kMostDigits = 9;
  std::int32_t number = 0;
  for (int i = 0; i < kMostDigits && *at >= '0' && *at <= '9'; ++i)
    number = (number * 10) + (*at++ - '0');
  return *at == '\0' || *at == ' ' ? Ms{number} : Ms::none;
}

std::optional<std::string> accession_of(Ms term) {
  if (term == Ms::none) return std::nullopt;
  return fmt::format("MS:{:07}", std::to_underlying(term));
}

Node find_term(Node parent, Ms term) {
  return parent.find_child([&](Node param) { return term_of(param) == term; });
}

bool is_fact(Ms term) {
  // No default, so that the compiler asks about each term added to Ms.
  switch (term) {
    case Ms::none:
      break;
    case Ms::negative_scan:
    case Ms::positive_scan:
    case Ms::centroid_spectrum:
    case Ms::profile_spectrum:
    case Ms::no_isolation:
    case Ms::mz_array:
    case Ms::intensity_array:
    case Ms::time_array:
    case Ms::wavelength_array:
    case Ms::ms_level:
    case Ms::total_ion_current:
    case Ms::base_peak_mz:
    case Ms::base_peak_intensity:
    case Ms::faims_voltage:
    case Ms::inverse_reduced_mobility:
    case Ms::isolation_target:
    case Ms::isolation_lower_offset:
    case Ms::isolation_upper_offset:
    case Ms::selected_ion_mz:
    case Ms::mz:
    case Ms::charge_state:
    case Ms::scan_start_time:
    case Ms::ion_injection_time:
    case Ms::drift_time:
      return true;
  }
  return false;
}

bool is_mobility_array(Ms term) {
  return std::ranges::contains(kMobilityArrays, std::to_underlying(term));
}

bool is_array_type(Ms term) {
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
    if (!find_term(chromatogram, Ms{number}).empty()) return name;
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
