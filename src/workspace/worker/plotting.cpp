// The request that turns a query's rows into a picture.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/scratch_file.h"
#include "base/text.h"
#include "workspace/reasons.h"
#include "workspace/worker/cell_text.h"
#include "workspace/worker/handlers.h"

namespace labport::workspace {
namespace {

using plot::Kind;
using plot::Scale;

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// One column's part in the plot.
struct PlotColumn {
  std::string sql;
  Scale scale = Scale::whole;
};

Result<PlotColumn> plot_column(const BoundQuery& plan, const std::string& name, bool as_category) {
  const auto found = std::ranges::find(
      plan.columns, to_lower(name), [](const SqlColumn& column) { return to_lower(column.name); });
  if (found == plan.columns.end()) {
    return fail(kCannotPlot, "The query has no column {}. It has: {}.", quote(name),
                join(names_of(plan.columns), ", "));
  }
  const std::string cell = fmt::format("c{}", found - plan.columns.begin());
  const TypeFamily family = family_of(found->type);
  if (!as_category && is_numeric(family)) {
    return PlotColumn{cell + "::DOUBLE",
                      found->type.ends_with("INT") || found->type.ends_with("INTEGER")
                          ? Scale::whole
                          : Scale::real};
  }
  if (!as_category && family == TypeFamily::text &&
      (found->type == "DATE" || found->type.starts_with("TIMESTAMP"))) {
    return PlotColumn{fmt::format("epoch({})::DOUBLE", cell), Scale::time};
  }
  return PlotColumn{cell + "::VARCHAR", Scale::category};
}

std::unexpected<Error> not_numeric(const std::string& name) {
  return fail(kCannotPlot, "The column {} is not numeric. CAST it in the query.", quote(name));
}

Result<PlotColumn> y_role(const BoundQuery& plan, const plot::Spec& spec) {
  if (spec.kind == Kind::histogram && spec.y) {
    return fail(kCannotPlot, "A histogram counts the rows of `x`, and takes no `y`.");
  }
  if (!spec.y && spec.kind != Kind::histogram && spec.kind != Kind::bar) {
    return fail(kCannotPlot, "A {} plot needs `y`.", enum_name(spec.kind));
  }
  if (!spec.y) return PlotColumn{"1::DOUBLE"};
  PlotColumn role = TRY(plot_column(plan, *spec.y, false));
  if (role.scale == Scale::category || role.scale == Scale::time) return not_numeric(*spec.y);
  return role;
}

// NaN for what no axis can hold. Times end with the year 9999.
double number_in(const Cell& cell, Scale scale) {
  const double* value = std::get_if<double>(&cell);
  const double largest = scale == Scale::time ? 2.5e11 : 1e300;
  return value != nullptr && std::abs(*value) < largest ? *value : kMissing;
}

// Numbers the distinct values of a column, in the order in which they first come.
class CategoryNumbers {
 public:
  CategoryNumbers(std::string column, std::size_t most) : column_(std::move(column)), most_(most) {}

  Result<std::size_t> index_of(const Cell& cell) {
    const auto* text = std::get_if<std::string_view>(&cell);
    const std::string_view name = text != nullptr ? *text : "(missing)";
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

// Where the query has a column `name` that varies within a series, it becomes part of the series.
Result<void> split_series_by(const std::string& name, Engine& engine, const BoundQuery& plan,
                             plot::Spec& spec, PlotColumn& series) {
  const Result<PlotColumn> part = plot_column(plan, name, true);
  if (!part || to_lower(spec.x) == name || to_lower(spec.y.value_or("")) == name) return {};
  db::Rows mixed = TRY(engine.database().query(
      fmt::format("SELECT 1 FROM {} GROUP BY {} HAVING count(DISTINCT {}) > 1 LIMIT 1", plan.source,
                  series.sql, part->sql)));
  if (!TRY(mixed.next())) return {};
  series.sql =
      spec.series ? fmt::format("concat_ws(', ', {}, {})", series.sql, part->sql) : part->sql;
  spec.series = spec.series ? *spec.series + ", " + name : name;
  return {};
}

// A line through ion chromatograms must not join runs, targets, polarities, FAIMS voltages or scan
// groups. Over anything but the scans' time, a line across runs or targets may well be meant.
Result<void> split_chromatograms(Engine& engine, const BoundQuery& plan, plot::Spec& spec,
                                 PlotColumn& series) {
  if (to_lower(spec.x) == "retention_time_seconds") {
    for (const char* name : {"file", "target", "target_mz"})
      TRY(split_series_by(name, engine, plan, spec, series));
  }
  return split_series_by("trace", engine, plan, spec, series);
}

// Says so if a line has several points at one x, as when the query mixes rows that belong apart.
void note_repeated_x(const plot::Data& data, const plot::Spec& spec, plot::Summary& summary) {
  std::size_t repeats = 0;
  for (const plot::Series& series : data.series) {
    std::vector<double> xs;
    for (const plot::Point& point : series.points) {
      if (!std::isnan(point.y)) xs.push_back(point.x);
    }
    std::ranges::sort(xs);
    repeats += std::ranges::unique(xs).size();
  }
  if (repeats == 0) return;
  summary.lines.push_back(fmt::format(
      "{} rows repeat a value of {} within their line, which runs through them all. Aggregate "
      "them, or name a `series` that parts them.",
      repeats, spec.x));
}

// Reads rows of x, y and series into `data`, whose scales are set.
Result<void> gather(db::Rows rows, const plot::Spec& spec, std::int64_t max_points,
                    plot::Data& data, plot::Summary& summary) {
  CategoryNumbers categories(spec.x, plot::kMostCategories);
  CategoryNumbers groups(spec.series.value_or(""), plot::kMostSeries);
  std::int64_t count = 0;
  std::int64_t missing = 0;
  while (TRY(rows.next())) {
    if (++count > max_points) {
      return fail(kPlotTooLarge, "The query has more than {} rows.", max_points);
    }
    const std::span<const Cell> row = rows.row();
    const std::size_t group = TRY(groups.index_of(row[2]));
    if (group == data.series.size()) data.series.push_back({.name = groups.names.back()});
    plot::Point point{number_in(row[0], data.x_scale), number_in(row[1], data.y_scale)};
    if (data.x_scale == Scale::category) {
      point.x = static_cast<double>(TRY(categories.index_of(row[0])));
    }
    if (std::isnan(point.x) || std::isnan(point.y)) ++missing;
    if (!std::isnan(point.x)) data.series[group].points.push_back(point);
  }
  if (count == missing) {
    return fail(kCannotPlot, "There is nothing to plot: of the query's {} rows, none has values.",
                count);
  }
  data.categories = std::move(categories.names);
  summary.lines.push_back(
      fmt::format("A {} plot of {} rows.", enum_name(spec.kind), count - missing));
  if (missing > 0) {
    summary.lines.push_back(
        fmt::format("{} more rows are not drawn, as x or y is NULL or not finite.", missing));
  }
  if (spec.series) summary.lines.push_back(fmt::format("Series: {}.", join(groups.names, ", ")));
  if (data.x_scale == Scale::category) {
    summary.lines.push_back(fmt::format("{} has {} values, evenly spaced in the query's order.",
                                        spec.x, data.categories.size()));
  }
  return {};
}

// Without y, rows are counted. With it, a second bar in one place would hide the first.
Result<void> merge_bars(plot::Data& data, const plot::Spec& spec) {
  for (plot::Series& series : data.series) {
    std::map<double, double> heights;
    for (const plot::Point& point : series.points) {
      if (spec.y && heights.contains(point.x)) {
        return fail(kCannotPlot, "Several rows have {} as {}. Aggregate them, or name a `series`.",
                    quote(data.categories[static_cast<std::size_t>(point.x)]), quote(spec.x));
      }
      heights[point.x] += point.y;
    }
    series.points.clear();
    for (const auto& [x, y] : heights) series.points.emplace_back(x, y);
  }
  return {};
}

}  // namespace

Result<plot::Summary> handle(Engine& engine, const Draw& request) {
  plot::Spec spec = request.spec;
  const BoundQuery plan = TRY(engine.plan(request.query));
  const PlotColumn x = TRY(plot_column(plan, spec.x, spec.kind == Kind::bar));
  const PlotColumn y = TRY(y_role(plan, spec));
  PlotColumn series =
      TRY(spec.series ? plot_column(plan, *spec.series, true) : PlotColumn{"''::VARCHAR"});
  if (spec.kind == Kind::histogram && (x.scale == Scale::category || x.scale == Scale::time)) {
    return not_numeric(spec.x);
  }
  if (spec.kind == Kind::line) TRY(split_chromatograms(engine, plan, spec, series));
  plot::Data data{.x_scale = x.scale, .y_scale = y.scale};
  plot::Summary summary;
  db::Rows rows = TRY(engine.database().query(
      fmt::format("SELECT {}, {}, {} FROM {}", x.sql, y.sql, series.sql, plan.source)));
  TRY(gather(std::move(rows), spec, request.max_points, data, summary));
  if (spec.kind == Kind::line) note_repeated_x(data, spec, summary);
  if (spec.kind == Kind::bar) TRY(merge_bars(data, spec));
  const std::string png = TRY(plot::draw_png(spec, std::move(data), summary));
  const ScratchFile out = TRY(ScratchFile::create(request.output.path));
  TRY(out.append(png));
  return summary;
}

}  // namespace labport::workspace
