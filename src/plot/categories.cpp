#include "plot/categories.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"

namespace labport::plot {
namespace {

using Names = std::vector<std::string>;

// Sorted whole numbers with those between them added, if at least half are there. Others, such as
// doses or ids, are no grid.
Names with_gaps(Names names) {
  std::vector<std::int64_t> numbers;
  for (const std::string& name : names) {
    const std::optional<std::int64_t> number = parse_integer(name);
    if (!number || *number > INT32_MAX || *number < INT32_MIN) return names;
    numbers.push_back(*number);
  }
  if (numbers.empty() || numbers.back() - numbers.front() >= 2 * std::ssize(numbers) ||
      std::cmp_greater_equal(numbers.back() - numbers.front(), kMostCategories)) {
    return names;
  }
  Names grid;
  for (std::int64_t number = numbers.front(); number <= numbers.back(); ++number)
    grid.push_back(std::to_string(number));
  const auto is_kept = [&](const std::string& name) { return std::ranges::contains(grid, name); };
  return std::ranges::all_of(names, is_kept) ? grid : names;
}

// The names that `panel` is to have along one axis, of which `all` are those of every panel.
Names names_for(const Spec& spec, const Data& data, const Panel& panel, Names Panel::* axis,
                const Names& all, Scale scale) {
  std::size_t places = 0;
  for (const Panel& each : data.panels) places += (each.*axis).size();
  const bool is_grid = spec.kind == Kind::heatmap && scale == Scale::sorted_category;
  const bool shares_places = spec.kind == Kind::heatmap || spec.kind == Kind::box || !spec.y;
  Names names = shares_places && !is_grid && places > all.size() ? all : panel.*axis;
  if (scale == Scale::sorted_category) std::ranges::sort(names, sorts_before);
  return is_grid ? with_gaps(std::move(names)) : names;
}

// Replaces `names`, and returns the new place of each old one.
std::vector<std::uint32_t> rename(Names& names, Names wanted) {
  std::map<std::string_view, std::uint32_t> places;
  for (const std::string& name : wanted)
    places.emplace(name, static_cast<std::uint32_t>(places.size()));
  std::vector<std::uint32_t> moved;
  for (const std::string& name : names) moved.push_back(places.at(name));
  names = std::move(wanted);
  return moved;
}

}  // namespace

bool sorts_before(const std::string& left, const std::string& right) {
  const double first = parse_finite(left).value_or(INFINITY);
  const double second = parse_finite(right).value_or(INFINITY);
  return first != second ? first < second : left < right;
}

void arrange_categories(const Spec& spec, Data& data) {
  if (!is_category(data.x_scale)) return;
  std::vector<std::pair<Names, Names>> wanted;
  for (const Panel& panel : data.panels) {
    auto& [across, down] = wanted.emplace_back(
        names_for(spec, data, panel, &Panel::x_names, data.x_names, data.x_scale),
        names_for(spec, data, panel, &Panel::y_names, data.y_names, data.y_scale));
    if (data.x_scale == data.y_scale &&
        std::set(across.begin(), across.end()) == std::set(down.begin(), down.end())) {
      down = across;
    }
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    Panel& panel = data.panels[i];
    const std::vector<std::uint32_t> across = rename(panel.x_names, std::move(wanted[i].first));
    const std::vector<std::uint32_t> down = rename(panel.y_names, std::move(wanted[i].second));
    const auto renumber = [&](double& x) { x = across.at(static_cast<std::size_t>(x)); };
    for (Series& series : panel.series) {
      for (Point& point : series.points) renumber(point.x);
      for (Interval& interval : series.intervals) renumber(interval.x);
    }
    for (HeatCell& cell : panel.cells) cell = {across.at(cell.x), down.at(cell.y), cell.value};
  }
}

}  // namespace labport::plot
