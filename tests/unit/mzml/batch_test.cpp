#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "mzml/batch/mz_windows.h"
#include "mzml/batch/run_names.h"
#include "mzml/generators.h"

namespace labport::test {
namespace {

// Quarters, so that peaks often lie exactly on an edge.
std::vector<double> any_quarters(std::size_t most) {
  std::vector<double> values(any_in(0, most));
  for (double& value : values) value = static_cast<double>(any_in(1, 60)) / 4;
  return values;
}

RC_GTEST_PROP(MzWindows, MatchWhatAComparisonOfEveryPairDoes, (bool peaks_ascend)) {
  std::vector<double> targets = any_quarters(8);
  std::ranges::sort(targets);
  std::vector<double> peaks = any_quarters(40);
  if (peaks_ascend) std::ranges::sort(peaks);
  const double tolerance = static_cast<double>(any_in(0, 6)) / 4;
  std::vector<std::pair<std::size_t, std::size_t>> expected;
  std::string bytes;
  for (std::size_t peak = 0; peak < peaks.size(); ++peak) {
    bytes.append_range(std::bit_cast<std::array<char, sizeof(double)>>(peaks[peak]));
    for (std::size_t window = 0; window < targets.size(); ++window) {
      if (std::abs(peaks[peak] - targets[window]) <= tolerance) expected.emplace_back(peak, window);
    }
  }
  std::vector<std::pair<std::size_t, std::size_t>> found;
  const auto keep = [&](std::size_t peak, std::size_t window) {
    found.emplace_back(peak, window);
    return Result<void>();
  };
  const mzml::MzWindows windows(targets, {.mz = tolerance});
  RC_ASSERT(windows.for_each_match({.size = peaks.size(), .bytes = bytes}, keep).has_value());
  RC_ASSERT(found == expected);
}

TEST(RunNames, OtherFormatsAreKnownByTheirEndings) {
  EXPECT_EQ(mzml::other_format_run_name("day1/QC.1.RAW", false), "QC.1");
  EXPECT_EQ(mzml::other_format_run_name("a.mzXML.gz", false), "a");
  EXPECT_EQ(mzml::other_format_run_name("a.d", true), "a");
  for (const char* name : {"a.d", "a.wiff.scan", "raw", "samples.csv.gz"}) {
    EXPECT_EQ(mzml::other_format_run_name(name, false), std::nullopt) << name;
  }
}

TEST(RunNames, AConversionCoversOnlyItsOwnSource) {
  const std::vector<mzml::OtherFormatRun> others{{"day1/QC.raw", "QC"},    {"day2/QC.raw", "QC"},
                                                 {"raw/Leaf.raw", "Leaf"}, {"raw/s1.raw", "s1"},
                                                 {"plate.wiff", "plate"},  {"rack.raw", "rack"}};
  const std::vector<std::string> converted{"day1/QC.mzML", "mzml/leaf.raw.mzML.gz", "raw/s10.mzML",
                                           "plate-A1.mzML", "rack-2.mzML"};
  EXPECT_THAT(mzml::unconverted_runs(others, converted),
              testing::ElementsAre("day2/QC.raw", "raw/s1.raw", "rack.raw"));
}

}  // namespace
}  // namespace labport::test
