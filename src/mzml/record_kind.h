#pragma once

#include <array>
#include <boost/describe/enum.hpp>
#include <cstdint>
#include <string_view>
#include <utility>

namespace labport::mzml {

BOOST_DEFINE_FIXED_ENUM_CLASS(RecordKind, std::uint8_t, spectrum, chromatogram)

inline constexpr std::array kRecordKinds{RecordKind::spectrum, RecordKind::chromatogram};

[[nodiscard]] constexpr std::string_view tag_of(RecordKind kind) {
  return kind == RecordKind::spectrum ? "spectrum" : "chromatogram";
}

[[nodiscard]] constexpr std::string_view list_tag_of(RecordKind kind) {
  return kind == RecordKind::spectrum ? "spectrumList" : "chromatogramList";
}

// One T for spectra and one for chromatograms.
template <class T>
struct ByKind {
  T spectra{};
  T chromatograms{};

  T& operator[](RecordKind kind) { return kind == RecordKind::spectrum ? spectra : chromatograms; }
  const T& operator[](RecordKind kind) const {
    return kind == RecordKind::spectrum ? spectra : chromatograms;
  }
};

}  // namespace labport::mzml
