#include "workspace/worker/plot_rows.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "plot/axis.h"
#include "plot/categories.h"
#include "workspace/reasons.h"

namespace labport::workspace {
namespace {

constexpr double kNotPlotted = std::numeric_limits<double>::quiet_NaN();

// Numbers the distinct values of a column, in the order in which they first come.
class CategoryNumbers {
 public:
  CategoryNumbers(std::string column, std::size_t most) : column_(std::move(column)), most_(most) {}

  Result<std::size_t> index_of(std::string_view name) {
    if (const auto found = indexes_.find(name); found != indexes_.end()) return found->second;
    if (names.size() == most_) {
      return fail(kCannotPlot,
                  "{} has more than {} values, too many to tell apart. Filter or group them.",
                  quote(column_), most_);
    }
    indexes_.emplace(name, names.size());
    names.emplace_back(name);
    return names.size() - 1;
  }

  std::vector<std::string> names;

 private:
  std::string column_;
  std::size_t most_;
  std::map<std::string, std::size_t, std::less<>> indexes_;
};

// The names along one axis: those of the whole query, and those of each panel.
class AxisNames {
 public:
  explicit AxisNames(const std::string& column)
      : none_(column, plot::kMostCategories), all_(none_) {}

  Result<std::uint32_t> index_in(std::size_t panel, std::string_view name) {
    if (panel >= panels_.size()) panels_.resize(panel + 1, none_);
    const std::size_t known = panels_[panel].names.size();
    const std::size_t index = TRY(panels_[panel].index_of(name));
    if (index == known) TRY(all_.index_of(name));
    return static_cast<std::uint32_t>(index);
  }

  [[nodiscard]] const std::vector<std::string>& all() const { return all_.names; }
  [[nodiscard]] const std::vector<std::string>& of(std::size_t panel) const {
    return (panel < panels_.size() ? panels_[panel] : none_).names;
  }

 private:
  CategoryNumbers none_;
  CategoryNumbers all_;
  std::vector<CategoryNumbers> panels_;
};

class PlotRowReader {
 public:
  PlotRowReader(const plot::Spec& spec, const PlotColumns& columns)
      : spec_(spec),
        sorts_panels_(columns.panel && columns.panel->scale == plot::Scale::sorted_category),
        x_(select(columns.x)),
        y_(select(columns.y)),
        series_(select(columns.series)),
        panel_(select(columns.panel)),
        value_(select(columns.value)),
        lower_(select(columns.lower)),
        upper_(select(columns.upper)),
        at_risk_(select(columns.at_risk)),
        events_(select(columns.events)),
        censored_(select(columns.censored)),
        series_names_(spec.series.value_or(""), plot::kMostSeries),
        panel_names_(spec.panel.value_or(""), plot::kMostPanels),
        x_names_(spec.x),
        y_names_(spec.y.value_or("")),
        data_{.x_scale = columns.x.scale, .y_scale = columns.y.scale} {}

  // What the rows must be selected as.
  [[nodiscard]] std::string select_list() const { return join(selected_, ", "); }

  Result<void> add(std::span<const Cell> row) {
    row_ = row;
    ++count_;
    const std::size_t panel = TRY(panel_names_.index_of(name_at(panel_)));
    if (panel == data_.panels.size()) data_.panels.push_back({.name = panel_names_.names.back()});
    return spec_.kind == plot::Kind::heatmap ? add_cell(panel) : add_point(panel);
  }

  Result<PlotRows> finish(plot::Summary& summary) && {
    if (count_ == missing_ + hidden_) {
      return fail(kCannotPlot,
                  "There is nothing to plot: of the query's {} rows, none has values{}.", count_,
                  hidden_ > 0 ? " above 0, as a log axis needs" : "");
    }
    data_.x_names = x_names_.all();
    data_.y_names = y_names_.all();
    data_.series_names = series_names_.names;
    for (std::size_t i = 0; i < data_.panels.size(); ++i) {
      data_.panels[i].x_names = x_names_.of(i);
      data_.panels[i].y_names = y_names_.of(i);
      data_.panels[i].series.resize(data_.series_names.size());
    }
    if (sorts_panels_) std::ranges::sort(data_.panels, plot::sorts_before, &plot::Panel::name);
    describe(summary);
    return PlotRows{.data = std::move(data_), .hidden = hidden_};
  }

 private:
  using Place = std::optional<std::size_t>;  // In a row, if the plot has such a column.

  Place select(const std::optional<PlotColumn>& column) {
    if (!column) return std::nullopt;
    selected_.push_back(column->sql);
    return selected_.size() - 1;
  }

  [[nodiscard]] bool has_name_at(Place place) const {
    return place && std::holds_alternative<std::string_view>(row_[*place]);
  }

  [[nodiscard]] std::string_view name_at(Place place) const {
    if (!place) return "";
    return has_name_at(place) ? std::get<std::string_view>(row_[*place]) : "(missing)";
  }

  // NaN for what no axis can hold. Times end with the year 9999.
  [[nodiscard]] double number_at(Place place, plot::Scale scale = plot::Scale::real) const {
    const double* value = place ? std::get_if<double>(&row_[*place]) : nullptr;
    const double largest = scale == plot::Scale::time ? 2.5e11 : 1e300;
    return value != nullptr && std::abs(*value) < largest ? *value : kNotPlotted;
  }

  // The row's x, for a message.
  [[nodiscard]] std::string x_text() const {
    return is_category(data_.x_scale)
               ? quote(name_at(x_))
               : plot::value_text(number_at(x_, data_.x_scale), data_.x_scale);
  }

  Result<void> add_cell(std::size_t panel) {
    const bool has_place = has_name_at(x_) && has_name_at(y_);
    if (!has_place || std::isnan(number_at(value_))) ++missing_;
    if (!has_place) return {};
    const std::uint32_t x = TRY(x_names_.index_in(panel, name_at(x_)));
    const std::uint32_t y = TRY(y_names_.index_in(panel, name_at(y_)));
    taken_.resize(data_.panels.size());
    taken_[panel].resize(plot::kMostCells);
    auto taken = taken_[panel][(y * plot::kMostCategories) + x];
    if (taken) {
      return fail(kCannotPlot,
                  "Several rows have {} as {} and {} as {}, and one cell would hide the others. "
                  "Aggregate them, or name a `panel` that parts them.",
                  x_text(), quote(spec_.x), quote(name_at(y_)), quote(spec_.y.value_or("")));
    }
    taken = true;
    data_.panels[panel].cells.emplace_back(x, y, number_at(value_));
    return {};
  }

  Result<void> add_point(std::size_t panel) {
    const std::size_t index = TRY(series_names_.index_of(name_at(series_)));
    std::vector<plot::Series>& all = data_.panels[panel].series;
    if (index >= all.size()) all.resize(index + 1);
    plot::Point point{number_at(x_, data_.x_scale), number_at(y_)};
    if (is_category(data_.x_scale)) point.x = TRY(x_names_.index_in(panel, name_at(x_)));
    if (std::isnan(point.x) || std::isnan(point.y)) ++missing_;
    if (std::isnan(point.x)) return {};
    const double given_y = point.y;
    if (spec_.log_y && point.y <= 0) {
      if (spec_.kind == plot::Kind::box) {
        return fail(kCannotPlot,
                    "{} is {} where {} is {}. A log axis cannot show that, and the box would be "
                    "wrong without it. Leave out `log_y`, or add a constant in the query.",
                    quote(spec_.y.value_or("")), point.y, quote(spec_.x), x_text());
      }
      ++hidden_;
      point.y = kNotPlotted;
    }
    // A step keeps its fall to 0, without which a group that all died would seem to live on.
    all[index].points.emplace_back(point.x, spec_.kind == plot::Kind::step ? given_y : point.y);
    if (lower_) all[index].intervals.push_back(TRY(interval_of(point)));
    if (at_risk_) {
      all[index].risks.emplace_back(point.x, number_at(at_risk_), number_at(events_),
                                    number_at(censored_));
    }
    return {};
  }

  Result<plot::Interval> interval_of(plot::Point point) {
    const plot::Interval interval{point.x, number_at(lower_), number_at(upper_)};
    if (interval.low > interval.high) {
      return fail(kCannotPlot, "Where {} is {}, `lower` ({}) is above `upper` ({}).",
                  quote(spec_.x), x_text(), interval.low, interval.high);
    }
    const bool is_whole = !std::isnan(interval.low) && !std::isnan(interval.high);
    if (!is_whole && !std::isnan(point.y)) ++without_interval_;
    if (!is_whole || std::isnan(point.y)) return plot::Interval{point.x, kNotPlotted, kNotPlotted};
    if (point.y < interval.low || point.y > interval.high) ++outside_interval_;
    if (spec_.log_y && interval.low <= 0) ++cut_intervals_;
    return interval;
  }

  void describe(plot::Summary& summary) const {
    const auto say = [&](std::size_t count, std::string_view text) {
      if (count > 0) summary.lines.push_back(fmt::format("{} {}", count, text));
    };
    const bool is_heat_map = spec_.kind == plot::Kind::heatmap;
    summary.lines.push_back(
        fmt::format("A {} plot of {} rows.", enum_name(spec_.kind), count_ - missing_ - hidden_));
    say(missing_, fmt::format("more rows are not drawn, as {} is NULL or not finite.",
                              is_heat_map ? "x, y or value" : "x or y"));
    if (spec_.series)
      summary.lines.push_back(fmt::format("Series: {}.", join(data_.series_names, ", ")));
    if (spec_.panel) {
      std::vector<std::string> names(data_.panels.size());
      std::ranges::transform(data_.panels, names.begin(), &plot::Panel::name);
      summary.lines.push_back(fmt::format("Panels: {}.", join(names, ", ")));
    }
    describe_names(spec_.x, data_.x_names, data_.x_scale, summary);
    describe_names(spec_.y.value_or(""), data_.y_names, data_.y_scale, summary);
    if (!spec_.lower || !spec_.upper) return;
    const bool is_band = spec_.kind == plot::Kind::line || spec_.kind == plot::Kind::step;
    summary.lines.push_back(fmt::format("{} run from {} to {}.", is_band ? "Bands" : "Error bars",
                                        *spec_.lower, *spec_.upper));
    say(without_interval_, "rows have none, as a limit is NULL or not finite.");
    say(outside_interval_,
        "rows have a y outside their limits. `lower` and `upper` are values, not distances from "
        "y.");
    say(cut_intervals_, "lower limits are 0 or less, and run off the bottom of the log axis.");
  }

  static void describe_names(std::string_view column, const std::vector<std::string>& names,
                             plot::Scale scale, plot::Summary& summary) {
    if (!is_category(scale)) return;
    summary.lines.push_back(
        fmt::format("{} has {} values, evenly spaced in {} order.", column, names.size(),
                    scale == plot::Scale::category ? "the query's" : "ascending"));
  }

  const plot::Spec& spec_;
  bool sorts_panels_;
  std::vector<std::string> selected_;
  Place x_, y_, series_, panel_, value_, lower_, upper_, at_risk_, events_, censored_;
  CategoryNumbers series_names_;
  CategoryNumbers panel_names_;
  AxisNames x_names_;
  AxisNames y_names_;
  plot::Data data_;
  std::vector<std::vector<bool>> taken_;  // The cells of each panel that a row has named.
  std::span<const Cell> row_;
  std::size_t count_ = 0;
  std::size_t missing_ = 0;
  std::size_t hidden_ = 0;
  std::size_t without_interval_ = 0;
  std::size_t outside_interval_ = 0;
  std::size_t cut_intervals_ = 0;
};

// Says so if a line has several points at one x, as when the query mixes rows that belong apart.
void note_repeated_x(const plot::Data& data, const plot::Spec& spec, plot::Summary& summary) {
  std::size_t repeats = 0;
  for (const plot::Panel& panel : data.panels) {
    for (const plot::Series& series : panel.series) {
      std::vector<double> xs;
      for (const plot::Point& point : series.points) {
        if (!std::isnan(point.y)) xs.push_back(point.x);
      }
      std::ranges::sort(xs);
      repeats += std::ranges::unique(xs).size();
    }
  }
  if (repeats == 0) return;
  summary.lines.push_back(fmt::format(
      "{} rows repeat a value of {} within their line, which runs through them all. Aggregate "
      "them, or name a `series` that parts them.",
      repeats, spec.x));
}

// Without y, rows are counted. With it, a second bar in one place would hide the first.
Result<void> merge_bars(plot::Panel& panel, const plot::Spec& spec) {
  for (plot::Series& series : panel.series) {
    std::map<double, double> heights;
    for (const plot::Point& point : series.points) {
      if (spec.y && heights.contains(point.x)) {
        return fail(kCannotPlot, "Several rows have {} as {}. Aggregate them, or name a `series`.",
                    quote(panel.x_names[static_cast<std::size_t>(point.x)]), quote(spec.x));
      }
      heights[point.x] += point.y;
    }
    if (spec.y) continue;
    series.points.clear();
    for (const auto& [x, y] : heights) series.points.emplace_back(x, y);
  }
  return {};
}

}  // namespace

Result<PlotRows> read_plot_rows(Engine& engine, const BoundQuery& plan, const plot::Spec& spec,
                                const PlotColumns& columns, std::int64_t max_rows,
                                plot::Summary& summary) {
  PlotRowReader reader(spec, columns);
  db::Rows rows = TRY(
      engine.database().query(fmt::format("SELECT {} FROM {}", reader.select_list(), plan.source)));
  for (std::int64_t count = 1; TRY(rows.next()); ++count) {
    if (count > max_rows) return fail(kPlotTooLarge, "The query has more than {} rows.", max_rows);
    TRY(reader.add(rows.row()));
  }
  PlotRows read = TRY(std::move(reader).finish(summary));
  if (spec.kind == plot::Kind::line || spec.kind == plot::Kind::step)
    note_repeated_x(read.data, spec, summary);
  plot::arrange_categories(spec, read.data);
  std::size_t cells = 0;
  for (plot::Panel& panel : read.data.panels) {
    cells += panel.x_names.size() * panel.y_names.size();
    if (spec.kind == plot::Kind::bar) TRY(merge_bars(panel, spec));
  }
  if (cells > plot::kMostCells) {
    return fail(kCannotPlot,
                "The panels would have {} cells, and a picture can show {}. Draw fewer.", cells,
                plot::kMostCells);
  }
  return read;
}

}  // namespace labport::workspace
