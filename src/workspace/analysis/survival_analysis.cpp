#include "workspace/analysis/survival_analysis.h"

#include <algorithm>
#include <boost/pfr/core.hpp>

#include "base/json.h"
#include "base/json_reflection.h"
#include "base/text.h"
#include "stats/hazards.h"
#include "stats/reasons.h"
#include "workspace/analysis/subject_ids.h"
#include "workspace/sql/text_numbers.h"

namespace labport::workspace {
namespace {

using SurvivalCurves = std::vector<std::vector<stats::CurvePoint>>;

// cBioPortal writes a status as its code and a word: 1:DECEASED, 0:LIVING.
bool is_portal_status(std::string_view text) {
  return (text.starts_with("0:") || text.starts_with("1:")) && text.size() > 2 &&
         (text[2] < '0' || text[2] > '9');
}

std::optional<bool> event_coded_as(std::string_view text) {
  if (is_portal_status(text)) return text.front() == '1';
  const std::string word = to_lower(text);
  if (word == "true" || word == "false") return word == "true";
  const std::optional<double> number = parse_finite(text);
  if (number == 0.0 || number == 1.0) return number == 1.0;
  return std::nullopt;
}

// For each of the column's values, whether it means that the event happened.
Result<std::vector<bool>> decode_events(const std::string& column,
                                        const std::vector<std::string>& values, Caveats& caveats) {
  std::vector<bool> happened;
  for (const std::string& value : values) {
    const std::optional<bool> meaning = event_coded_as(trim(value));
    if (meaning) {
      happened.push_back(*meaning);
      continue;
    }
    return fail(stats::kCannotAnalyze,
                "The event column {} must be 1 or true for an event, and 0 or false for censoring, "
                "but it has {}. Say in the query which value is the event, as in `{} = {} AS "
                "had_event`.",
                quote(column), quote_first_few(values), column_sql(column),
                parse_finite(value) ? shorten(value, 40) : "'Dead'");
  }
  if (std::ranges::any_of(values, is_portal_status)) {
    caveats.warn(
        fmt::format("In {}, {} were read by their digit: 1 is an event, and 0 is censored.",
                    quote(column), quote_first_few(values)));
  }
  return happened;
}

Result<void> refuse_negative_times(const std::string& column, std::span<const double> times,
                                   const Labels& groups) {
  std::size_t count = 0;
  double lowest = 0;
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (groups.codes[row] == Labels::kMissing || times[row] >= 0) continue;
    ++count;
    lowest = std::min(lowest, times[row]);
  }
  if (count == 0) return {};
  return fail(stats::kCannotAnalyze,
              "The time column {} is negative in {} rows, down to {}. Correct them, or leave them "
              "out with WHERE {} >= 0.",
              quote(column), count, lowest, column_sql(column));
}

struct Cohort {
  std::vector<std::string> groups;
  std::vector<stats::Subject> subjects;
  std::size_t rows_dropped = 0;
};

Result<Cohort> read_cohort(AnalysisContext& context, const SurvivalSpec& spec) {
  constexpr std::size_t kMostGroups = 200;
  // A subject, their exit in two tables, and their point on a curve, in arrays that grow.
  constexpr double kBytesPerSubject = 150;
  ColumnReader reader = TRY(ColumnReader::open(context));
  std::vector<double> times;
  Labels events;
  Labels groups;
  RepeatedSubjectCheck repeats;
  TRY(reader.bind("time", spec.time, times));
  TRY(reader.bind("event", spec.event, events, LabelWarnings::none));
  if (spec.group) TRY(reader.bind("group", *spec.group, groups));
  TRY(repeats.bind(reader, spec.group.value_or("")));
  const std::size_t rows = TRY(reader.read());
  TRY(context.require_memory(kBytesPerSubject * static_cast<double>(rows),
                             fmt::format("The curves of {} rows", rows)));
  if (!spec.group) groups = {.names = {"all"}, .codes = std::vector<std::uint32_t>(rows)};
  const std::vector<bool> happened =
      TRY(decode_events(spec.event, events.names, context.caveats()));
  for (std::size_t row = 0; row < rows; ++row) {
    if (std::isnan(times[row]) || events.codes[row] == Labels::kMissing) {
      groups.codes[row] = Labels::kMissing;
    }
  }
  TRY(refuse_negative_times(spec.time, times, groups));
  const std::vector<std::string> all_groups = groups.names;
  groups.drop_unused_names();
  if (groups.names.size() > kMostGroups) {
    return fail(stats::kCannotAnalyze,
                "The group column {} has {} values, and at most {} groups can be compared. If it "
                "is a measurement, cut it into ranges with CASE or ntile().",
                quote(spec.group.value_or("")), groups.names.size(), kMostGroups);
  }
  Cohort cohort{.groups = groups.names};
  cohort.subjects.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (groups.codes[row] == Labels::kMissing) continue;
    cohort.subjects.push_back(
        {.time = times[row], .group = groups.codes[row], .had_event = happened[events.codes[row]]});
  }
  cohort.rows_dropped = rows - cohort.subjects.size();
  TRY(context.report_dropped(rows, cohort.subjects.size(),
                             spec.group ? "a time, an event or a group" : "a time or an event"));
  std::vector<std::string> emptied;
  std::ranges::set_difference(all_groups, groups.names, std::back_inserter(emptied));
  if (!emptied.empty()) {
    context.caveats().warn(fmt::format("No row of the group {} has both a time and an event.",
                                       quote_first_few(emptied)));
  }
  // As when the time is days to death, which the living do not have.
  std::size_t censored_without_time = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint32_t event = events.codes[row];
    if (std::isnan(times[row]) && event != Labels::kMissing && !happened[event]) {
      ++censored_without_time;
    }
  }
  if (censored_without_time > 0 &&
      std::ranges::all_of(cohort.subjects, &stats::Subject::had_event)) {
    context.caveats().warn(fmt::format(
        "All {} censored rows lack {}, so only subjects with the event are left, and survival is "
        "too low. Give the others their time of last follow-up, with coalesce().",
        censored_without_time, quote(spec.time)));
  }
  repeats.warn(groups, context.caveats());
  return cohort;
}

Result<std::uint32_t> reference_group(const SurvivalSpec& spec,
                                      const std::vector<std::string>& groups) {
  if (!spec.reference) return 0;
  if (!spec.group) return fail(stats::kCannotAnalyze, "`reference` needs `group`.");
  const auto found = std::ranges::find(groups, *spec.reference);
  if (found != groups.end()) return static_cast<std::uint32_t>(found - groups.begin());
  return fail(stats::kCannotAnalyze, "The `reference` {} is none of the groups: {}.{}",
              quote(*spec.reference), quote_first_few(groups),
              did_you_mean(*spec.reference, groups));
}

// Says why each hazard ratio that is null could not be had.
void explain_missing_ratios(const SurvivalSummary& summary, std::uint32_t reference, bool converged,
                            Caveats& caveats) {
  std::vector<std::string> without_events;
  std::vector<std::string> without_ratio;
  for (const SurvivalGroup& group : summary.groups) {
    if (group.events == 0) {
      without_events.push_back(group.group);
    } else if (!group.hazard_ratio && &group != &summary.groups[reference]) {
      without_ratio.push_back(group.group);
    }
  }
  if (!without_events.empty()) {
    caveats.warn(fmt::format("The group {} has no events, so it has no median or hazard ratio.",
                             quote_first_few(without_events)));
  }
  if (without_ratio.empty()) return;
  const SurvivalGroup& base = summary.groups[reference];
  if (!converged) {
    caveats.warn("The Cox model did not converge, so there are no hazard ratios.");
  } else if (base.events == 0) {
    caveats.warn(fmt::format(
        "The reference group {} has no events, so every hazard ratio against it is infinite, and "
        "given as null.{}",
        quote(base.group),
        without_ratio.size() > 1 ? " To compare the others, name one of them as `reference`."
                                 : ""));
  } else {
    caveats.warn(fmt::format(
        "The hazard ratio of {} against {} is 0 or infinite, and given as null: one group's "
        "follow-up had ended before the other's first event.",
        quote_first_few(without_ratio), quote(base.group)));
  }
}

SurvivalSummary summarize_survival(const stats::EventTable& table, const SurvivalCurves& curves,
                                   const std::vector<std::string>& names, std::uint32_t reference,
                                   Caveats& caveats) {
  const stats::LogRankTest test = stats::log_rank(table);
  const stats::CoxFit fit = stats::cox_regression(table, reference);
  SurvivalSummary summary{.method =
                              "Kaplan-Meier curves and medians, with 95% limits from Greenwood's "
                              "variance on the log scale."};
  for (std::size_t i = 0; i < names.size(); ++i) {
    SurvivalGroup group{.group = names[i],
                        .n = table.groups[i].subjects,
                        .events = table.groups[i].events,
                        .expected_events = test.expected_events[i],
                        .median = stats::median_time(curves[i], &stats::CurvePoint::survival),
                        .median_lower = stats::median_time(curves[i], &stats::CurvePoint::lower),
                        .median_upper = stats::median_time(curves[i], &stats::CurvePoint::upper)};
    if (const std::optional<stats::HazardRatio>& ratio = fit.ratios[i]) {
      group.hazard_ratio = ratio->ratio;
      group.hazard_ratio_lower = ratio->lower;
      group.hazard_ratio_upper = ratio->upper;
      group.hazard_ratio_p = ratio->p;
    }
    summary.rows_used += group.n;
    summary.groups.push_back(std::move(group));
  }
  if (names.size() > 1) {
    summary.reference = names[reference];
    summary.log_rank = LogRankSummary{
        .statistic = test.statistic, .df = static_cast<std::int64_t>(test.degrees), .p = test.p};
    summary.method += fmt::format(
        " Log-rank test. Hazard ratios against {} from one Cox model of the group alone, with "
        "Efron's method for ties and Wald limits and p.",
        quote(names[reference]));
    if (!test.p) {
      caveats.warn(
          "The log-rank test is undefined: it needs a time at which two groups are at risk, and "
          "some subjects but not all have the event.");
    }
  }
  explain_missing_ratios(summary, reference, fit.converged, caveats);
  return summary;
}

Result<void> write_curves(AnalysisContext& context, const SurvivalCurves& curves,
                          const std::vector<std::string>& names, std::size_t rows) {
  std::size_t group = 0;
  std::size_t next = 0;
  return context.write_table("curves",
                             {{.name = "group"},
                              {.name = "time", .type = ColumnType::real},
                              {.name = "at_risk", .type = ColumnType::integer},
                              {.name = "events", .type = ColumnType::integer},
                              {.name = "censored", .type = ColumnType::integer},
                              {.name = "survival", .type = ColumnType::real},
                              {.name = "lower", .type = ColumnType::real},
                              {.name = "upper", .type = ColumnType::real}},
                             rows, [&](std::size_t /*row*/, std::span<Cell> cells) {
                               for (; next == curves[group].size(); next = 0) ++group;
                               const stats::CurvePoint& point = curves[group][next++];
                               cells[0] = std::string_view(names[group]);
                               cells[1] = point.time;
                               cells[2] = count_cell(point.at_risk);
                               cells[3] = count_cell(point.events);
                               cells[4] = count_cell(point.censored);
                               cells[5] = point.survival;
                               cells[6] = number_cell(point.lower);
                               cells[7] = number_cell(point.upper);
                             });
}

// If the groups are too many for a result, keeps the first of them, and writes all as a table.
Result<void> spill_groups(AnalysisContext& context, SurvivalSummary& summary) {
  constexpr std::size_t kMostInlineBytes = 16'000;
  std::vector<SurvivalGroup>& groups = summary.groups;
  const std::size_t shown = count_fitting(groups, kMostInlineBytes);
  if (shown == groups.size()) return {};
  std::vector<Column> columns;
  boost::pfr::for_each_field_with_name(groups[0], [&]<class T>(std::string_view key, const T&) {
    constexpr ColumnType kNumber = std::integral<T> ? ColumnType::integer : ColumnType::real;
    columns.push_back({.name = std::string(key),
                       .type = std::same_as<T, std::string> ? ColumnType::text : kNumber});
  });
  const auto fill = [&](std::size_t row, std::span<Cell> cells) {
    boost::pfr::for_each_field(groups[row], [&]<class T>(const T& value, std::size_t column) {
      if constexpr (std::same_as<T, std::optional<double>>) {
        cells[column] = number_cell(value);
      } else {
        cells[column] = value;
      }
    });
  };
  TRY(context.write_table("groups", columns, groups.size(), fill));
  groups.resize(shown);
  return {};
}

}  // namespace

Result<SurvivalSummary> analyze(AnalysisContext& context, const SurvivalSpec& spec) {
  Cohort cohort = TRY(read_cohort(context, spec));
  const std::uint32_t reference = TRY(reference_group(spec, cohort.groups));
  if (spec.group && cohort.groups.size() == 1) {
    context.caveats().warn(fmt::format("{} has only the value {}, so nothing was compared.",
                                       quote(*spec.group), quote(cohort.groups.front())));
  }
  const stats::EventTable table =
      stats::tabulate_events(std::move(cohort.subjects), cohort.groups.size());
  const SurvivalCurves curves = stats::kaplan_meier(table);
  SurvivalSummary summary =
      summarize_survival(table, curves, cohort.groups, reference, context.caveats());
  summary.rows_dropped = static_cast<std::int64_t>(cohort.rows_dropped);
  TRY(write_curves(context, curves, cohort.groups, table.exits.size()));
  TRY(spill_groups(context, summary));
  return summary;
}

}  // namespace labport::workspace
