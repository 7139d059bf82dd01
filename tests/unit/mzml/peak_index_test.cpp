#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <bit>
#include <numeric>

#include "base/base64.h"
#include "mzml/cached/peak_index_builder.h"
#include "mzml/cached/peak_lookup.h"
#include "mzml/generators.h"
#include "support/files.h"

namespace labport::test {
namespace {

using PeakBits = std::array<std::uint64_t, 2>;

// Often on an edge or repeated, sometimes not a float, and now and then extreme.
double any_peak_value() {
  constexpr std::array kExtremes{0.0, -0.0, -3.5, 5e-324, 1e39, 1.7e308, -1.7e308};
  if (any_in(0, 40) == 0) return kExtremes.at(any_in(0, kExtremes.size()));
  return static_cast<double>(any_in(1, 60)) / (any_in(0, 10) == 0 ? 3 : 4);
}

std::string array_of_doubles(std::string_view term, const std::vector<double>& values) {
  return fmt::format(R"(<binaryDataArray><cvParam accession="MS:1000523"/>)"
                     R"(<cvParam accession="MS:1000576"/><cvParam accession="MS:{}"/>)"
                     "<binary>{}</binary></binaryDataArray>",
                     term, to_base64(cache::bytes_of<double>(values)));
}

RC_GTEST_PROP(PeakIndex, GivesTheBitsAndOrderThatAScanOfEachSpectrumDoes, ()) {
  std::vector<mzml::MzRange> windows(any_in(1, 5));
  for (mzml::MzRange& window : windows) {
    window.lower = any_peak_value();
    window.upper = std::max(window.lower, any_peak_value());
  }
  std::vector<std::vector<PeakBits>> expected(any_in(0, 8));
  std::string xml = "<mzML><run><spectrumList>";
  for (std::vector<PeakBits>& peaks : expected) {
    std::vector<double> mz(any_in(0, 20));
    std::vector<double> intensities;
    for (double& one : mz) {
      one = any_peak_value();
      intensities.push_back(any_peak_value());
      if (std::ranges::any_of(windows,
                              [&](auto in) { return in.lower <= one && one <= in.upper; })) {
        peaks.push_back(std::bit_cast<PeakBits>(std::array{one, intensities.back()}));
      }
    }
    xml += fmt::format(R"(<spectrum id="a" defaultArrayLength="{}"><binaryDataArrayList>{}{})"
                       "</binaryDataArrayList></spectrum>",
                       mz.size(), array_of_doubles("1000514", mz),
                       array_of_doubles("1000515", intensities));
  }
  const Folder folder;
  const SourceFile file = folder.write("run", xml + "</spectrumList></run></mzML>");
  const cache::Cache disk(folder.path(), cache::kDefaultBytes);
  auto writer = value_of(disk.begin(mzml::peak_index_key(file, {}), {}));
  const auto index = value_of(mzml::RunIndex::build(file, {}, {}));
  RC_ASSERT(mzml::PeakIndexBuilder({}, any_in(1, 60)).write(file, *index, writer, {}).has_value());
  RC_ASSERT(std::move(writer).publish().has_value());

  std::vector<std::size_t> positions(expected.size());
  std::ranges::iota(positions, 0UZ);
  const mzml::PeakQuery query(windows);
  const auto lookup = mzml::PeakLookup::open(disk, file, {}, query, positions);
  for (const std::size_t position : positions) {
    const mzml::Points points = lookup->find(position).value();
    std::vector<PeakBits> found;
    found.reserve(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      found.push_back(std::bit_cast<PeakBits>(
          std::array{points.coordinates.number(i), points.intensities.number(i)}));
    }
    RC_ASSERT(found == expected[position]);
  }
}

}  // namespace
}  // namespace labport::test
