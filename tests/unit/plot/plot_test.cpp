#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <set>

#include "base/text.h"
#include "plot/axis.h"
#include "plot/labels.h"
#include "plot/reduce.h"

namespace labport::test {
namespace {

std::vector<std::string> labels(plot::Range range, plot::Scale scale, int most) {
  std::vector<std::string> found;
  for (const plot::Tick& tick : plot::ticks_for(range, scale, most)) found.push_back(tick.label);
  return found;
}

bool fits_20(std::string_view text) { return character_count(text) <= 20; }

TEST(Labels, LoseWhatTheyShare) {
  using testing::ElementsAre;
  EXPECT_THAT(plot::shorten_labels(
                  {"20240501_HILIC_Blank_liver_01.mzML", "20240501_HILIC_Ctrl_liver_01.mzML",
                   "20240501_HILIC_Ctrl_liver_02.mzML"},
                  fits_20),
              ElementsAre("…Blank…01…", "…Ctrl…01…", "…Ctrl…02…"));
  EXPECT_THAT(
      plot::shorten_labels(
          {"compound A at 0.25 uM in medium", "compound A at 0.5 uM in medium", "QC"}, fits_20),
      ElementsAre("…0.25…", "…0.5…", "QC"));
  EXPECT_THAT(plot::shorten_labels(
                  {"20240501HILICposBlankliverrep01", "20240501HILICposTreatliverrep01"}, fits_20),
              ElementsAre("…posBlankliverrep01", "…posTreatliverrep01"));
}

TEST(Labels, KeepAReplicateNumberThatTheirDateHasToo) {
  EXPECT_THAT(plot::shorten_labels(
                  {"2024_05_01_HILIC_Ctrl_01.mzML", "2024_05_01_HILIC_Ctrl_02.mzML"}, fits_20),
              testing::ElementsAre("…01…", "…02…"));
}

TEST(Labels, AreKeptIfTheyFit) {
  const std::vector<std::string> names{"liver_rep01.mzML", "liver_rep02.mzML"};
  EXPECT_EQ(plot::shorten_labels(names, fits_20), names);
}

RC_GTEST_PROP(Labels, FitAndStayDistinct, ()) {
  const auto part = rc::gen::element<std::string>("liver", "_", "01", "é", "…", " ", "\n", "-4.5",
                                                  "aaaaaaaaaaaa");
  const auto label =
      rc::gen::map(rc::gen::resize(14, rc::gen::container<std::vector<std::string>>(part)),
                   [](const auto& parts) { return join(parts, ""); });
  const auto given = *rc::gen::resize(20, rc::gen::container<std::set<std::string>>(label));
  const std::vector<std::string> shown =
      plot::shorten_labels({given.begin(), given.end()}, fits_20);
  RC_ASSERT(std::set(shown.begin(), shown.end()).size() == given.size());
  for (std::string one : shown) RC_ASSERT(fits_20(one) && replace_invalid_utf8(one) == 0U);
}

TEST(Ticks, AreRoundAndReadAsPeopleWriteThem) {
  using enum plot::Scale;
  using testing::ElementsAre;
  EXPECT_THAT(labels({-0.13, 0.21}, real, 4), ElementsAre("-0.1", "0", "0.1", "0.2"));
  EXPECT_THAT(labels({0, 1.2e9}, real, 4), ElementsAre("0", "0.5e9", "1.0e9"));
  EXPECT_THAT(labels({0.9, 2.1}, whole, 8), ElementsAre("1", "2"));
  constexpr double kNewYear2024 = 1'704'067'200;
  EXPECT_THAT(labels({kNewYear2024, kNewYear2024 + 7000}, time, 2),
              ElementsAre("2024-01-01 00:00", "2024-01-01 01:00"));
  EXPECT_THAT(labels({kNewYear2024 - 1, kNewYear2024 + (200 * 86'400)}, time, 3),
              ElementsAre("2024-01", "2024-04", "2024-07"));
}

RC_GTEST_PROP(Ticks, EachLabelSpellsItsOwnPlaceInTheRange, ()) {
  const double unit = std::pow(10.0, *rc::gen::inRange(-12, 15));
  const double low = *rc::gen::inRange(-100'000, 100'000) * unit;
  const plot::Range range{low, low + (*rc::gen::inRange(1, 1000) * unit)};
  const std::vector<plot::Tick> ticks = plot::ticks_for(range, plot::Scale::real, 8);
  RC_ASSERT(ticks.size() >= 3U && ticks.size() <= 9U);
  const double slack = range.span() * 1e-6;
  for (const plot::Tick& tick : ticks) {
    RC_ASSERT(std::abs(std::stod(tick.label) - tick.value) <= slack);
    RC_ASSERT(tick.value >= range.low - slack && tick.value <= range.high + slack);
  }
}

RC_GTEST_PROP(Reduce, EachColumnKeepsItsLowestAndHighest, (const std::vector<int>& heights)) {
  constexpr int kColumns = 8;
  constexpr double kWidth = 16;
  std::vector<plot::Point> points;
  points.reserve(heights.size());
  for (const int height : heights) points.emplace_back(static_cast<double>(points.size()), height);
  const auto spans = [](const std::vector<plot::Point>& line) {
    std::map<int, plot::Range> ranges;
    for (const plot::Point& point : line) {
      ranges[static_cast<int>(point.x / kWidth)].include(point.y);
    }
    std::vector<double> ends;
    for (const auto& [column, range] : ranges) ends.insert(ends.end(), {range.low, range.high});
    return ends;
  };
  const std::vector<plot::Point> kept =
      plot::downsample_keeping_extremes(points, {0, kColumns * kWidth}, kColumns);
  RC_ASSERT(spans(kept) == spans(points));
  RC_ASSERT(std::ssize(kept) <= 4L * kColumns);
  RC_ASSERT(std::ranges::is_sorted(kept, {}, &plot::Point::x));
}

RC_GTEST_PROP(Reduce, EachBinCountsTheValuesFromItsLowerEdge, ()) {
  const auto tenths =
      *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(-50, 50)));
  plot::Data data{.panels = {{.series = {{}}}}};
  std::vector<plot::Point>& points = data.panels[0].series[0].points;
  for (const int value : tenths) points.push_back({.x = value / 10.0});
  const double width = plot::replace_with_histogram_bins(data);
  double total = 0;
  for (const plot::Point& bar : points) {
    // In thousandths, where the edges are exact.
    const auto low = std::lround((bar.x - (width / 2)) * 1000);
    const auto high = std::lround((bar.x + (width / 2)) * 1000);
    const auto inside = [&](std::int64_t value) {
      return value * 100 >= low && value * 100 < high;
    };
    RC_ASSERT(std::lround(bar.y) == std::ranges::count_if(tenths, inside));
    total += bar.y;
  }
  RC_ASSERT(std::lround(total) == std::ssize(tenths));
}

}  // namespace
}  // namespace labport::test
