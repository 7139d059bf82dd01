#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <set>

#include "plot/categories.h"
#include "plot/chart.h"
#include "plot/reduce.h"
#include "plot/style.h"
#include "plot/survival_curves.h"

namespace labport::test {
namespace {

using testing::ElementsAre;

std::vector<double> five_numbers(const plot::BoxStatistics& box) {
  return {box.lower_whisker, box.lower_hinge, box.median, box.upper_hinge, box.upper_whisker};
}

// The expected values are those of R's boxplot.stats().
TEST(BoxStatistics, AreTukeysHingesAndNotQuartiles) {
  const std::vector<double> values{1, 2, 4, 8, 16, 64};
  const plot::BoxStatistics box = plot::box_statistics(values);
  EXPECT_THAT(five_numbers(box), ElementsAre(1, 2, 6, 16, 16));
  EXPECT_THAT(box.outliers, ElementsAre(64));
  EXPECT_THAT(five_numbers(plot::box_statistics(std::vector<double>{1, 2, 3, 4, 7})),
              ElementsAre(1, 2, 3, 4, 7));
  EXPECT_THAT(five_numbers(plot::box_statistics(std::vector<double>{5})), testing::Each(5));
}

RC_GTEST_PROP(BoxStatistics, AccountForEveryValue, ()) {
  const auto given = *rc::gen::nonEmpty<std::vector<std::int16_t>>();
  std::vector<double> values(given.begin(), given.end());
  std::ranges::sort(values);
  const plot::BoxStatistics box = plot::box_statistics(values);
  RC_ASSERT(std::ranges::is_sorted(five_numbers(box)));
  const auto within = std::ranges::count_if(values, [&](double value) {
    return value >= box.lower_whisker && value <= box.upper_whisker;
  });
  RC_ASSERT(within + std::ssize(box.outliers) == std::ssize(values));
  const double reach = 1.5 * (box.upper_hinge - box.lower_hinge);
  for (const double value : box.outliers)
    RC_ASSERT(value < box.lower_hinge - reach || value > box.upper_hinge + reach);
}

RC_GTEST_PROP(LogTicks, EachLabelSpellsItsOwnPlace, ()) {
  const double low = *rc::gen::inRange(-2000, 2000) / 100.0;
  const plot::Range exponents{low, low + (*rc::gen::inRange(5, 3000) / 100.0)};
  const std::vector<plot::Tick> ticks = plot::log_ticks(exponents, 8);
  RC_ASSERT(ticks.size() >= 2U && ticks.size() <= 10U);
  for (const plot::Tick& tick : ticks) {
    RC_ASSERT(std::abs((std::stod(tick.label) / tick.value) - 1) < 1e-9);
    const double place = std::log10(tick.value);
    RC_ASSERT(place > exponents.low - 1e-9 && place < exponents.high + 1e-9);
  }
}

TEST(ColourScale, IsWhiteAtZeroAndAsStrongEachWay) {
  const plot::ColourScale lopsided({-1, 4});
  EXPECT_EQ(lopsided.colour_of(0), 0xF7F7F7U);
  EXPECT_EQ(lopsided.colour_of(-1), plot::ColourScale({-4, 4}).colour_of(-1));
  EXPECT_FALSE(plot::ColourScale({0, 4}).diverges());
}

std::vector<std::string> arranged_columns(const std::vector<std::string>& names) {
  plot::Data data{.x_scale = plot::Scale::sorted_category,
                  .y_scale = plot::Scale::category,
                  .x_names = names,
                  .panels = {{.x_names = names}}};
  plot::arrange_categories({.kind = plot::Kind::heatmap, .y = "y"}, data);
  return data.panels[0].x_names;
}

TEST(Categories, AFieldKeepsItsGapsButDosesHaveNone) {
  EXPECT_THAT(arranged_columns({"10", "7", "8"}), ElementsAre("7", "8", "9", "10"));
  EXPECT_THAT(arranged_columns({"100", "0", "20"}), ElementsAre("0", "20", "100"));
  EXPECT_THAT(arranged_columns({"2", "-0.5"}), ElementsAre("-0.5", "2"));
}

plot::Series completed(plot::Series series) {
  plot::Data data{.panels = {{.series = {std::move(series)}}}, .may_be_survival = true};
  plot::Summary summary;
  plot::complete_survival_curves({.kind = plot::Kind::step, .y = "survival"}, data, summary);
  return data.panels[0].series[0];
}

TEST(SurvivalCurves, StartAtOneUnlessTheirFirstRowsAreGone) {
  const plot::Series whole = completed({.points = {{2, 0.75}, {3, 0.75}, {5, 0}},
                                        .risks = {{2, 4, 1, 0}, {3, 3, 0, 1}, {5, 2, 2, 0}}});
  EXPECT_THAT(whole.points.front(), testing::FieldsAre(0, 1));
  EXPECT_THAT(whole.censorings, ElementsAre(testing::FieldsAre(3, 0.75)));
  EXPECT_EQ(plot::number_at_risk(whole, 3), 3);
  EXPECT_EQ(plot::number_at_risk(whole, 3.5), 2);
  EXPECT_EQ(plot::number_at_risk(whole, 6), 0);

  const plot::Series late = completed({.points = {{3, 0.75}}, .risks = {{3, 3, 0, 1}}});
  EXPECT_EQ(late.points.size(), 1U);
  EXPECT_EQ(completed({.points = {{50, 0.4}, {51, 0.39}}}).points.size(), 2U);
  EXPECT_EQ(completed({.points = {{1, 0.9}, {2, 0.8}, {3, 0.85}}}).points.size(), 3U);
}

TEST(SurvivalCurves, OfCumulativeEventsStartAtZero) {
  EXPECT_THAT(completed({.points = {{1, 0.1}, {2, 0.2}}}).points.front(), testing::FieldsAre(0, 0));
}

TEST(SurvivalCurves, HaveNoNumbersAtRiskIfRowsAreLeftOut) {
  const plot::Series events_only =
      completed({.points = {{2, 0.75}, {5, 0}}, .risks = {{2, 4, 1, 0}, {5, 2, 2, 0}}});
  EXPECT_EQ(plot::number_at_risk(events_only, 3), std::nullopt);
}

std::vector<plot::Point> places_in(const plot::Shape& shape) {
  if (const auto* line = std::get_if<plot::Line>(&shape.form)) return line->points;
  if (const auto* polygon = std::get_if<plot::Polygon>(&shape.form)) return polygon->corners;
  if (const auto* dots = std::get_if<plot::Dots>(&shape.form)) return dots->centres;
  if (const auto* text = std::get_if<plot::Text>(&shape.form)) return {text->at};
  std::vector<plot::Point> corners;
  for (const plot::Box& box : std::get<plot::Rectangles>(shape.form).boxes)
    corners.insert(corners.end(), {{box.left, box.top}, {box.right, box.bottom}});
  return corners;
}

RC_GTEST_PROP(Figure, EveryShapeLiesInThePicture, ()) {
  using enum plot::Kind;
  const plot::Spec spec{.kind = *rc::gen::element(line, scatter, stick, step, box),
                        .x = "x",
                        .y = "y",
                        .series = "series",
                        .panel = "panel",
                        .log_y = *rc::gen::arbitrary<bool>()};
  const bool has_names = spec.kind == box || *rc::gen::arbitrary<bool>();
  plot::Data data{.x_scale = has_names ? plot::Scale::category : plot::Scale::real,
                  .series_names = std::vector<std::string>(*rc::gen::inRange(1UZ, 10UZ), "s")};
  if (has_names) data.x_names = {"a", "a much longer name", "c"};
  const double unit = std::pow(10.0, *rc::gen::inRange(-20, 20));
  data.panels.resize(
      *rc::gen::inRange(1UZ, 8UZ),
      {.x_names = data.x_names, .series = {data.series_names.size(), plot::Series()}});
  for (int rows = *rc::gen::inRange(1, 40); rows > 0; --rows) {
    plot::Panel& panel = data.panels[*rc::gen::inRange(0UZ, data.panels.size())];
    plot::Series& series = panel.series[*rc::gen::inRange(0UZ, panel.series.size())];
    const double x = *rc::gen::inRange(0, 3);
    const double y = *rc::gen::inRange(spec.log_y ? 1 : -500, 500) * unit;
    series.points.emplace_back(x, y);
    if (spec.kind != box && spec.kind != stick)
      series.intervals.emplace_back(x, y - (9 * unit), y + unit);
  }
  plot::Summary summary;
  const plot::Canvas canvas = plot::draw(spec, data, 0, summary);
  const plot::Drawing& drawing = canvas.drawing();
  for (const plot::Shape& shape : drawing.shapes) {
    for (const plot::Point& at : places_in(shape))
      RC_ASSERT(at.x >= 0 && at.x <= drawing.width && at.y >= 0 && at.y <= drawing.height);
  }
}

}  // namespace
}  // namespace labport::test
