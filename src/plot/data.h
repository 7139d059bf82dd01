// The numbers of one picture.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace labport::plot {

// More could not be told apart.
inline constexpr std::size_t kMostSeries = 20;
inline constexpr std::size_t kMostPanels = 24;
inline constexpr std::size_t kMostCategories = 1000;
inline constexpr std::size_t kMostCells = kMostCategories * kMostCategories;  // In all panels.

enum class Scale : std::uint8_t {
  real,
  whole,            // No tick falls between integers.
  time,             // Seconds since 1970.
  category,         // An index into the panel's names, which keep the query's order.
  sorted_category,  // The same, where the names are numbers or times, and will be put in order.
};

[[nodiscard]] inline bool is_category(Scale scale) {
  return scale == Scale::category || scale == Scale::sorted_category;
}

struct Point {
  double x = 0;
  double y = 0;  // NaN if missing, where a line breaks.
};

struct Interval {
  double x = 0;
  double low = 0;  // Both are NaN if missing, where a band breaks.
  double high = 0;
};

// The counts that go with one point of a survival curve.
struct RiskRow {
  double time = 0;
  double at_risk = 0;
  double events = 0;
  double censored = 0;
};

// As R's boxplot.stats() has them.
struct BoxStatistics {
  double x = 0;
  std::size_t count = 0;
  double lower_whisker = 0;
  double lower_hinge = 0;
  double median = 0;
  double upper_hinge = 0;
  double upper_whisker = 0;
  std::vector<double> outliers;
};

struct Series {
  std::vector<Point> points;
  std::vector<Interval> intervals;  // One for each point, or none.
  std::vector<RiskRow> risks;       // Likewise.

  // draw() derives these.
  std::vector<Point> censorings;
  std::vector<BoxStatistics> boxes;
};

struct HeatCell {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  double value = 0;  // NaN if missing.
};

struct Panel {
  std::string name;
  std::vector<std::string> x_names;
  std::vector<std::string> y_names;
  std::vector<Series> series;  // One for each of Data::series_names.
  std::vector<HeatCell> cells;
};

struct Data {
  Scale x_scale = Scale::real;
  Scale y_scale = Scale::real;
  std::vector<std::string> x_names;  // Those of all panels, in the query's order.
  std::vector<std::string> y_names;
  std::vector<std::string> series_names;  // Without a column for them, one that is empty.
  std::vector<Panel> panels;              // Likewise.

  bool may_be_survival = false;  // The query speaks of survival.
  bool incomplete = false;       // Rows of the source are missing.
};

}  // namespace labport::plot
