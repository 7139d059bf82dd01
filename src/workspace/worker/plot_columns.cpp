#include "workspace/worker/plot_columns.h"

#include <algorithm>

#include "base/text.h"
#include "workspace/reasons.h"
#include "workspace/worker/cell_text.h"

namespace labport::workspace {
namespace {

// How a column's values are wanted.
enum class PlotReading : std::uint8_t {
  as_typed,      // Numbers and times are measured along an axis, and the rest are names.
  names,         // In the query's order.
  sorted_names,  // The same, but numbers and times ascend.
};

Result<PlotColumn> plot_column(const BoundQuery& plan, const std::string& name,
                               PlotReading reading) {
  using plot::Scale;
  const auto found = std::ranges::find(
      plan.columns, to_lower(name), [](const SqlColumn& column) { return to_lower(column.name); });
  if (found == plan.columns.end()) {
    return fail(kCannotPlot, "The query has no column {}. It has: {}.", quote(name),
                join(names_of(plan.columns), ", "));
  }
  const std::string cell = fmt::format("c{}", found - plan.columns.begin());
  const TypeFamily family = family_of(found->type);
  const bool is_whole = found->type.ends_with("INT") || found->type.ends_with("INTEGER");
  const bool is_time =
      family == TypeFamily::text && (found->type == "DATE" || found->type.starts_with("TIMESTAMP"));
  if (reading == PlotReading::names || (!is_numeric(family) && !is_time))
    return PlotColumn{cell + "::VARCHAR", Scale::category};
  if (reading == PlotReading::sorted_names) {
    return PlotColumn{is_whole || is_time
                          ? cell + "::VARCHAR"
                          : fmt::format(R"(regexp_replace({}::VARCHAR, '\.0+$', ''))", cell),
                      Scale::sorted_category};
  }
  if (is_time) return PlotColumn{fmt::format("epoch({})::DOUBLE", cell), Scale::time};
  return PlotColumn{cell + "::DOUBLE", is_whole ? Scale::whole : Scale::real};
}

Result<PlotColumn> numeric_plot_column(const BoundQuery& plan, const std::string& name,
                                       std::string_view advice = "") {
  PlotColumn column = TRY(plot_column(plan, name, PlotReading::as_typed));
  if (column.scale == plot::Scale::real || column.scale == plot::Scale::whole) return column;
  return fail(kCannotPlot, "The column {} is not numeric. CAST it in the query{}.", quote(name),
              advice);
}

Result<void> check_plot_options(const plot::Spec& spec) {
  using enum plot::Kind;
  const std::string_view kind = enum_name(spec.kind);
  if (spec.kind == histogram && spec.y)
    return fail(kCannotPlot, "A histogram counts the rows of `x`, and takes no `y`.");
  if (!spec.y && spec.kind != histogram && (spec.kind != bar || spec.lower))
    return fail(kCannotPlot, "A {} plot needs `y`.", kind);
  if (spec.kind == heatmap && !spec.value)
    return fail(kCannotPlot, "A heatmap needs `value`, the column that colours its cells.");
  if (spec.kind != heatmap && spec.value)
    return fail(kCannotPlot, "Only a heatmap takes `value`. `series` colours a {} plot.", kind);
  if (spec.kind == heatmap && spec.series)
    return fail(kCannotPlot, "A heatmap takes no `series`. `panel` draws one for each value.");
  if (spec.kind == heatmap && spec.log_y)
    return fail(kCannotPlot, "A heatmap takes no `log_y`. Take log10() of `value` in the query.");
  if (spec.lower.has_value() != spec.upper.has_value())
    return fail(kCannotPlot, "`lower` and `upper` go together. For one side, give y as the other.");
  if (spec.lower && !std::ranges::contains(std::array{line, step, scatter, bar}, spec.kind)) {
    return fail(kCannotPlot,
                "A {} plot takes no `lower` and `upper`. They are a band around a line or step, "
                "and error bars on a scatter or bar.",
                kind);
  }
  return {};
}

// Where the query has a column `name` that varies within a series, it becomes part of the series.
Result<void> split_series_by(const std::string& name, Engine& engine, const BoundQuery& plan,
                             plot::Spec& spec, PlotColumns& columns) {
  const Result<PlotColumn> part = plot_column(plan, name, PlotReading::names);
  if (!part || to_lower(spec.x) == name || to_lower(spec.y.value_or("")) == name) return {};
  const PlotColumn nothing{"''::VARCHAR"};
  const std::string series = columns.series.value_or(nothing).sql;
  db::Rows mixed = TRY(engine.database().query(
      fmt::format("SELECT 1 FROM {} GROUP BY {}, {} HAVING count(DISTINCT {}) > 1 LIMIT 1",
                  plan.source, series, columns.panel.value_or(nothing).sql, part->sql)));
  if (!TRY(mixed.next())) return {};
  columns.series = PlotColumn{
      spec.series ? fmt::format("concat_ws(', ', {}, {})", series, part->sql) : part->sql,
      plot::Scale::category};
  spec.series = spec.series ? *spec.series + ", " + name : name;
  return {};
}

// A line through ion chromatograms must not join runs, targets, polarities, FAIMS voltages or scan
// groups. Over anything but the scans' time, a line across runs or targets may well be meant.
// Steps must not join the groups of survival curves either.
Result<void> split_lines(Engine& engine, const BoundQuery& plan, plot::Spec& spec,
                         PlotColumns& columns) {
  if (to_lower(spec.x) == "retention_time_seconds") {
    for (const char* name : {"file", "target", "target_mz"})
      TRY(split_series_by(name, engine, plan, spec, columns));
  }
  if (spec.kind == plot::Kind::step) TRY(split_series_by("group", engine, plan, spec, columns));
  return split_series_by("trace", engine, plan, spec, columns);
}

Result<PlotColumn> x_plot_column(const BoundQuery& plan, const plot::Spec& spec) {
  using enum plot::Kind;
  if (spec.kind == histogram) return numeric_plot_column(plan, spec.x);
  if (spec.kind == box || spec.kind == heatmap)
    return plot_column(plan, spec.x, PlotReading::sorted_names);
  return plot_column(plan, spec.x, spec.kind == bar ? PlotReading::names : PlotReading::as_typed);
}

Result<PlotColumn> y_plot_column(const BoundQuery& plan, const plot::Spec& spec) {
  if (!spec.y) return PlotColumn{"1::DOUBLE"};
  if (spec.kind == plot::Kind::heatmap)
    return plot_column(plan, *spec.y, PlotReading::sorted_names);
  return numeric_plot_column(plan, *spec.y, ", or if it holds names, make it `x`");
}

}  // namespace

Result<PlotColumns> choose_plot_columns(Engine& engine, const BoundQuery& plan, plot::Spec& spec) {
  TRY(check_plot_options(spec));
  PlotColumns columns;
  columns.x = TRY(x_plot_column(plan, spec));
  columns.y = TRY(y_plot_column(plan, spec));
  if (spec.series) columns.series = TRY(plot_column(plan, *spec.series, PlotReading::names));
  if (spec.panel) columns.panel = TRY(plot_column(plan, *spec.panel, PlotReading::sorted_names));
  if (spec.value) columns.value = TRY(numeric_plot_column(plan, *spec.value));
  if (spec.lower) columns.lower = TRY(numeric_plot_column(plan, *spec.lower));
  if (spec.upper) columns.upper = TRY(numeric_plot_column(plan, *spec.upper));
  if (spec.kind == plot::Kind::line || spec.kind == plot::Kind::step)
    TRY(split_lines(engine, plan, spec, columns));
  const Result<PlotColumn> at_risk = numeric_plot_column(plan, "at_risk");
  const Result<PlotColumn> events = numeric_plot_column(plan, "events");
  const Result<PlotColumn> censored = numeric_plot_column(plan, "censored");
  if (spec.kind == plot::Kind::step && at_risk && events && censored) {
    columns.at_risk = *at_risk;
    columns.events = *events;
    columns.censored = *censored;
  }
  return columns;
}

}  // namespace labport::workspace
