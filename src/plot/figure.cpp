#include "plot/figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plot/survival_curves.h"

namespace labport::plot {
namespace {

constexpr double kUsualWidth = 1280;
constexpr double kTitleSize = 26;
constexpr double kSmallestSize = 12;
constexpr double kLeastPitch = kSmallestSize + 2;  // From one name to the next.
constexpr double kFootnoteSize = 16;
constexpr double kRowLeading = 26;  // Of footnotes and of the numbers at risk.
// A panel grows up to these, if every name then has room.
constexpr double kWidestPanel = 3200;
constexpr double kLargestHeatMap = 1500;

struct AxisLabels {
  std::vector<Tick> ticks;
  double size = kTickSize;
  double widest = 0;
  bool upright = false;
};

// Works from the inside out: the size of a panel, then its labels, and then the picture's size.
class FigureLayout {
 public:
  FigureLayout(Canvas& canvas, const Spec& spec, const Data& data, FigurePlan plan)
      : canvas_(canvas), spec_(spec), data_(data), plan_(std::move(plan)) {
    for (const Panel& panel : data.panels) {
      most_across_ = std::max(most_across_, static_cast<double>(panel.x_names.size()));
      most_down_ = std::max(most_down_, static_cast<double>(panel.y_names.size()));
    }
  }

  std::vector<Frame> draw(Summary& summary) && {
    choose_grid();
    label_y_axes();
    label_x_axes();
    if (omits_names_) {
      plan_.footnotes.emplace_back("Only some of the names along an axis are written.");
      summary.lines.push_back(plan_.footnotes.back() + " Filter the query to read them all.");
    }
    place_frames();
    for (std::size_t i = 0; i < plan_.frames.size(); ++i) draw_frame(i);
    draw_surroundings();
    return std::move(plan_.frames);
  }

 private:
  [[nodiscard]] bool is_heat_map() const { return spec_.kind == Kind::heatmap; }
  [[nodiscard]] double columns() const { return static_cast<double>(columns_); }
  [[nodiscard]] double counts_room() const { return spec_.kind == Kind::box ? 22 : 0; }
  [[nodiscard]] bool is_square() const {
    return is_heat_map() && std::ranges::all_of(data_.panels, [](const Panel& panel) {
             return panel.x_names == panel.y_names;
           });
  }

  // A cell is never less than a pixel.
  static double heat_map_side(double usual, double cells, Scale scale, double largest) {
    const double named = cells * kLeastPitch;
    return std::max({usual, cells, scale == Scale::category && named <= largest ? named : 0});
  }

  // Traces and long rankings are stacked, so that each has the whole width.
  void choose_grid() {
    const std::size_t count = data_.panels.size();
    const bool is_wide = spec_.kind == Kind::line || spec_.kind == Kind::stick ||
                         (!is_heat_map() && most_across_ > 24);
    columns_ = count <= 3 ? count : static_cast<std::size_t>(std::ceil(std::sqrt(count)));
    if (is_wide) columns_ = std::min((count + 3) / 4, 3UZ);
    rows_ = (count + columns_ - 1) / columns_;
    height_ = rows_ == 1 ? 640 - (70 * (columns() - 1)) : (rows_ == 2 ? 300 : 220);
    if (!is_heat_map()) return;
    if (columns_ > 1) height_ = std::min(height_, is_square() ? 1000 / columns() : 420);
    height_ = heat_map_side(height_, most_down_, data_.y_scale,
                            kLargestHeatMap / static_cast<double>(rows_));
  }

  void measure(AxisLabels& labels) const {
    labels.widest = 0;
    for (const Tick& tick : labels.ticks)
      labels.widest = std::max(labels.widest, canvas_.width_of(tick.label, labels.size));
  }

  // Every `stride`th name. Numbers are labelled at their round values.
  [[nodiscard]] AxisLabels every(std::size_t stride, const std::vector<std::string>& names,
                                 double size) const {
    const bool counts_from_one = stride > 1 && names.front() == "1" && names[1] == "2";
    const std::size_t first = counts_from_one && stride <= names.size() ? stride - 1 : 0;
    std::vector<std::string> shown;
    for (std::size_t i = first; i < names.size(); i += stride) shown.push_back(names[i]);
    AxisLabels labels{.size = size};
    for (std::string& label : canvas_.fitted(std::move(shown), size, kLongestLabel)) {
      labels.ticks.emplace_back(static_cast<double>(first + (labels.ticks.size() * stride)),
                                std::move(label));
    }
    measure(labels);
    return labels;
  }

  // Names along `length` pixels, which run `across` or down.
  AxisLabels name_labels(const std::vector<std::string>& names, Scale scale, double length,
                         bool across) {
    if (names.empty()) return {};
    const double pitch = length / static_cast<double>(names.size());
    if (is_heat_map() && scale == Scale::sorted_category) {
      const double widest = every(1, names, kTickSize).widest;
      const bool upright = across && widest > 60 && widest + 12 > pitch;
      const double room = across && !upright ? widest + 12 : kTickSize + 6;
      const auto stride = static_cast<std::size_t>(round_step(std::max(room / pitch, 1.0)));
      AxisLabels labels = every(names.size() > 1 ? stride : 1, names, kTickSize);
      labels.upright = upright;
      return labels;
    }
    if (AxisLabels level = every(1, names, kTickSize); across && level.widest + 6 <= pitch)
      return level;
    const auto stride = static_cast<std::size_t>(std::ceil((kLeastPitch / pitch) - 0.02));
    const double size = (pitch * static_cast<double>(std::max(stride, 1UZ))) - 2;
    AxisLabels labels =
        every(std::max(stride, 1UZ), names, std::clamp(size, kSmallestSize, kTickSize));
    labels.upright = across;
    omits_names_ = omits_names_ || stride > 1;
    return labels;
  }

  void label_y_axes() {
    const int most = height_ > 350 ? 8 : 5;
    for (std::size_t i = 0; i < plan_.frames.size(); ++i) {
      const Range y = plan_.frames[i].y;
      AxisLabels& labels = y_labels_.emplace_back(
          is_heat_map() ? name_labels(data_.panels[i].y_names, data_.y_scale, height_, false)
                        : AxisLabels{.ticks = spec_.log_y ? log_ticks(y, most)
                                                          : ticks_for(y, data_.y_scale, most)});
      measure(labels);
      y_room_ = std::max(y_room_, labels.widest);
    }
    left_ = 62 + y_room_;
    gap_ = plan_.has_own_y_axes ? y_room_ + 36 : 30;
    if (!plan_.has_risk_table) return;
    risk_names_ = canvas_.fitted(data_.series_names, kTickSize, 200);
    for (const std::string& name : risk_names_)
      left_ = std::max(left_, canvas_.width_of(name, kTickSize) + 66);
  }

  [[nodiscard]] AxisLabels number_labels(Range x) const {
    AxisLabels labels;
    for (int most = 12; most > 1; --most) {
      labels.ticks = ticks_for(x, data_.x_scale, most);
      measure(labels);
      labels.upright = labels.ticks.size() > 1 &&
                       (labels.ticks[1].value - labels.ticks[0].value) / x.span() * width_ <
                           labels.widest + (plan_.has_risk_table ? 40 : 14);
      if (!labels.upright) break;
    }
    return labels;
  }

  void label_x_axes() {
    right_ = plan_.legend.width() > 0 ? plan_.legend.width() + 46 : 50;
    const double usual = (kUsualWidth - left_ - right_ - ((columns() - 1) * gap_)) / columns();
    width_ = std::max(usual, 230.0);
    if (is_square()) {
      width_ = height_;
    } else if (is_heat_map()) {
      // Cells are square where that leaves a panel of a fair shape.
      const double square = height_ * most_across_ / most_down_;
      width_ = heat_map_side(std::clamp(square, width_ / 2, width_), most_across_, data_.x_scale,
                             kWidestPanel / columns());
    } else if (most_across_ * kLeastPitch * columns() <= kWidestPanel) {
      width_ = std::max(width_, most_across_ * kLeastPitch);
    }
    for (std::size_t i = 0; i < plan_.frames.size(); ++i) {
      const AxisLabels& labels = x_labels_.emplace_back(
          is_category(data_.x_scale)
              ? name_labels(data_.panels[i].x_names, data_.x_scale, width_, true)
              : number_labels(plan_.frames[i].x));
      x_room_ = std::max(x_room_, labels.upright ? labels.widest + 16 : 36);
    }
  }

  void place_frames() {
    const double heading = spec_.panel ? 34 + counts_room() : 0;
    const double top = spec_.title ? 70 : 36;
    const double row_pitch = heading + height_ + x_room_ + 16;
    for (std::size_t i = 0; i < plan_.frames.size(); ++i) {
      const std::size_t row = i / columns_;
      const double left = std::round(left_ + (static_cast<double>(i % columns_) * (width_ + gap_)));
      const double upper = std::round(top + heading + (static_cast<double>(row) * row_pitch));
      plan_.frames[i].area = {left, upper, left + std::round(width_), upper + std::round(height_)};
    }
    all_ = plan_.frames.front().area;
    all_.right = plan_.frames[columns_ - 1].area.right;
    all_.bottom = plan_.frames.back().area.bottom;
    if (!spec_.panel) return;
    for (const Panel& panel : data_.panels) headings_.push_back(panel.name);
    // A bare number or truth value would not say what it is of.
    for (std::string& name : headings_) {
      if (name == "true" || name == "false" ||
          name.find_first_not_of("0123456789.-") == std::string::npos)
        name = fmt::format("{} {}", *spec_.panel, name);
    }
    headings_ = canvas_.fitted(std::move(headings_), kTickSize + 1, width_ + 20);
  }

  void draw_y_axis(const Frame& frame, const AxisLabels& labels, bool with_text) {
    const Box& area = frame.area;
    for (const Tick& tick : labels.ticks) {
      const double level = sharp(frame.place({.y = tick.value}).y);
      canvas_.set_colour(tick.value == 0 ? 0x999999 : 0xE6E6E6);
      if (!is_heat_map()) canvas_.line({area.left, level}, {area.right, level}, 1);
      canvas_.set_colour(kInk);
      canvas_.line({area.left - kTickLength, level}, {area.left, level}, 1);
      if (!with_text) continue;
      canvas_.text(tick.label, {area.left - kTickLength - 5, level},
                   {.size = labels.size, .anchor = 1});
    }
  }

  void draw_x_axis(const Frame& frame, const AxisLabels& labels) {
    const double end = frame.area.bottom + kTickLength;
    for (const Tick& tick : labels.ticks) {
      const double across = sharp(frame.place({.x = tick.value}).x);
      canvas_.line({across, frame.area.bottom}, {across, end}, 1);
      if (labels.upright) {
        canvas_.text(tick.label, {across, end + 5},
                     {.size = labels.size, .anchor = 1, .degrees = 90});
        continue;
      }
      // A label at either end must not run into the next panel's, or off the picture.
      const double half = canvas_.width_of(tick.label, labels.size) / 2;
      const double spare = columns_ > 1 ? (gap_ / 2) - 2 : 46;
      canvas_.text(tick.label,
                   {std::min(std::max(across, frame.area.left - spare + half),
                             frame.area.right + spare - half),
                    end + 15},
                   {.size = labels.size, .anchor = 0.5});
    }
  }

  void draw_frame(std::size_t i) {
    const Frame& frame = plan_.frames[i];
    const Box& area = frame.area;
    draw_y_axis(frame, y_labels_[i], plan_.has_own_y_axes || i % columns_ == 0);
    canvas_.set_colour(kInk);
    draw_x_axis(frame, x_labels_[i]);
    const Point corner{area.left - 0.5, area.bottom + 0.5};
    canvas_.line({{corner.x, area.top}, corner, {area.right, corner.y}}, 1);
    if (!spec_.panel) return;
    canvas_.text(headings_[i], {area.left + (area.width() / 2), area.top - 16 - counts_room()},
                 {.size = kTickSize + 1, .anchor = 0.5});
  }

  // Returns the level of its last row.
  double draw_risk_table(double level) {
    const Frame& frame = plan_.frames.front();
    level += kRowLeading;
    canvas_.text("Number at risk", {16, level}, {.size = kTickSize});
    for (std::size_t i = 0; i < risk_names_.size(); ++i) {
      level += kRowLeading;
      canvas_.set_colour(SeriesStyle(i, risk_names_.size()).colour());
      canvas_.line({16, level}, {34, level}, 4);
      canvas_.set_colour(kInk);
      canvas_.text(risk_names_[i], {42, level}, {.size = kTickSize});
      for (const Tick& tick : x_labels_.front().ticks) {
        const std::optional<double> count = number_at_risk(data_.panels[0].series[i], tick.value);
        if (!count) continue;
        canvas_.text(fmt::format("{:.0f}", *count), {frame.place({.x = tick.value}).x, level},
                     {.size = kTickSize, .anchor = 0.5});
      }
    }
    return level;
  }

  void draw_surroundings() {
    double width = all_.right + right_;
    const double middle = all_.left + (all_.width() / 2);
    const std::string_view log_note = spec_.log_y ? " (log scale)" : "";
    const double y_room = all_.height() + 60 - canvas_.width_of(log_note, kLabelSize);
    double level = all_.bottom + x_room_ + 20;
    canvas_.set_colour(kInk);
    canvas_.text(canvas_.fitted(spec_.x, kLabelSize, all_.width()), {middle, level},
                 {.size = kLabelSize, .anchor = 0.5});
    canvas_.text(canvas_.fitted(spec_.y.value_or("count"), kLabelSize, y_room).append(log_note),
                 {left_ - y_room_ - 36, all_.top + (all_.height() / 2)},
                 {.size = kLabelSize, .anchor = 0.5, .degrees = 90});
    if (spec_.title) {
      const std::string title =
          canvas_.fitted(*spec_.title, kTitleSize, std::max(width, kUsualWidth) - 32);
      const double half = (canvas_.width_of(title, kTitleSize) / 2) + 16;
      width = std::max(width, 2 * half);
      canvas_.text(title, {std::max(std::min(middle, width - half), half), 34},
                   {.size = kTitleSize, .anchor = 0.5});
    }
    if (plan_.has_risk_table) level = draw_risk_table(level);
    level = std::max(level, all_.top + plan_.legend.height()) + (plan_.footnotes.empty() ? 0 : 8);
    for (const std::string& note : plan_.footnotes) {
      level += kRowLeading;
      width = std::max(width, canvas_.width_of(note, kFootnoteSize) + 32);
      canvas_.text(note, {16, level}, {.size = kFootnoteSize});
    }
    plan_.legend.draw(canvas_, {all_.right + 30, all_.top});
    canvas_.set_size(width, level + 28);
  }

  Canvas& canvas_;
  const Spec& spec_;
  const Data& data_;
  FigurePlan plan_;
  double most_across_ = 0;  // The most names that a panel has along x, and along y.
  double most_down_ = 0;
  std::size_t columns_ = 1;
  std::size_t rows_ = 1;
  double width_ = 0;  // Of one panel.
  double height_ = 0;
  double left_ = 0;  // The margins beside the panels, and the gap between them.
  double right_ = 0;
  double gap_ = 0;
  double x_room_ = 0;  // What the labels of the ticks take.
  double y_room_ = 0;
  Box all_;  // Around all panels.
  std::vector<AxisLabels> x_labels_;
  std::vector<AxisLabels> y_labels_;
  std::vector<std::string> headings_;
  std::vector<std::string> risk_names_;
  bool omits_names_ = false;
};

}  // namespace

Point Frame::place(Point point) const {
  if (log_y) point.y = point.y > 0 ? std::log10(point.y) : y.low;
  return {.x = std::lerp(area.left, area.right, (point.x - x.low) / x.span()),
          .y = std::lerp(area.bottom, area.top, (point.y - y.low) / y.span())};
}

std::vector<Frame> draw_figure(Canvas& canvas, const Spec& spec, const Data& data, FigurePlan plan,
                               Summary& summary) {
  return FigureLayout(canvas, spec, data, std::move(plan)).draw(summary);
}

}  // namespace labport::plot
