#include "workspace/analysis/comparison_analysis.h"

#include <algorithm>
#include <numeric>

#include "base/json_reflection.h"
#include "base/text.h"
#include "stats/false_discovery.h"
#include "stats/rank_tests.h"
#include "stats/table_tests.h"
#include "workspace/analysis/comparison_variables.h"

namespace labport::workspace {
namespace {

struct VariableOutcome {
  const ComparedVariable* variable = nullptr;
  std::vector<std::size_t> values;               // For each group, how many it has.
  std::vector<stats::Description> descriptions;  // For each group, of a numeric variable.
  stats::CountTable counts;                      // Of any other.
  std::optional<stats::TestResult> test;
  std::optional<double> q;

  [[nodiscard]] std::size_t rows_per_group() const {
    return variable->is_numeric ? 1 : variable->levels.names.size();
  }
};

Result<void> require_memory_to_compare(const AnalysisContext& context, const ComparisonData& data) {
  constexpr double kBytesPerSortedRow = 40;
  constexpr double kBytesPerGroup = 100;
  constexpr double kBytesPerCount = 8;
  const std::size_t groups = data.groups.names.size();
  double bytes = kBytesPerSortedRow * static_cast<double>(data.groups.codes.size());
  for (const ComparedVariable& variable : data.variables) {
    const auto levels = static_cast<double>(variable.levels.names.size());
    bytes += static_cast<double>(groups) * (kBytesPerGroup + (kBytesPerCount * levels));
  }
  return context.require_memory(
      bytes, fmt::format("Comparing {} variables among {} groups", data.variables.size(), groups));
}

VariableOutcome compare_numbers(const ComparedVariable& variable, const Labels& groups) {
  std::vector<stats::GroupedValue> sorted;
  sorted.reserve(variable.numbers.size());
  for (std::size_t row = 0; row < variable.numbers.size(); ++row) {
    if (std::isnan(variable.numbers[row])) continue;
    sorted.push_back({.value = variable.numbers[row], .group = groups.codes[row]});
  }
  std::ranges::sort(sorted, {}, &stats::GroupedValue::value);
  VariableOutcome outcome{.variable = &variable,
                          .descriptions = stats::describe_groups(sorted, groups.names.size()),
                          .test = stats::rank_test(sorted, groups.names.size())};
  for (const stats::Description& group : outcome.descriptions)
    outcome.values.push_back(group.count);
  return outcome;
}

VariableOutcome compare_categories(const ComparedVariable& variable, const Labels& groups) {
  const Labels& levels = variable.levels;
  VariableOutcome outcome{.variable = &variable};
  outcome.values.resize(groups.names.size());
  outcome.counts.resize(groups.names.size(), std::vector<std::uint32_t>(levels.names.size()));
  for (std::size_t row = 0; row < levels.codes.size(); ++row) {
    if (levels.codes[row] == Labels::kMissing) continue;
    ++outcome.counts[groups.codes[row]][levels.codes[row]];
    ++outcome.values[groups.codes[row]];
  }
  outcome.test = stats::table_test(outcome.counts);
  return outcome;
}

// Gives the variables that have a test, in order of p.
std::vector<TestedVariable> adjust_for_many_tests(std::span<VariableOutcome> outcomes) {
  std::vector<double> p;
  for (const VariableOutcome& outcome : outcomes) {
    if (outcome.test) p.push_back(outcome.test->p);
  }
  const std::vector<double> q = stats::q_values(p);
  std::vector<TestedVariable> tested;
  for (VariableOutcome& outcome : outcomes) {
    if (!outcome.test) continue;
    outcome.q = q[tested.size()];
    tested.push_back({.variable = outcome.variable->name,
                      .test = std::string(enum_name(outcome.test->kind)),
                      .p = outcome.test->p,
                      .q = q[tested.size()]});
  }
  std::ranges::stable_sort(tested, {}, &TestedVariable::p);
  return tested;
}

void warn_of_weak_tests(std::span<const VariableOutcome> outcomes, Caveats& caveats) {
  constexpr double kLeastExpected = 5;
  std::vector<std::string> untested;
  std::vector<std::string> sparse;
  for (const VariableOutcome& outcome : outcomes) {
    if (!outcome.test) {
      untested.push_back(outcome.variable->name);
    } else if (outcome.test->kind == stats::TestKind::chi_square &&
               outcome.test->min_expected < kLeastExpected) {
      sparse.push_back(outcome.variable->name);
    }
  }
  if (!untested.empty()) {
    caveats.warn(fmt::format(
        "There is no test of {}: one needs two distinct values, and two groups that have values.",
        quote_first_few(untested)));
  }
  if (!sparse.empty()) {
    caveats.warn(fmt::format(
        "The chi-square p of {} is only a rough guide, as some expected count is below 5. Merge "
        "rare levels in the query.",
        quote_first_few(sparse)));
  }
}

// Such as: "true" in "treated" over "control".
std::string odds_ratio_in_words(const VariableOutcome& outcome, const Labels& groups) {
  std::vector<std::string> compared;
  for (std::size_t group = 0; group < groups.names.size(); ++group) {
    if (outcome.values[group] > 0) compared.push_back(quote(groups.names[group]));
  }
  return fmt::format("{} in {} over {}", quote(outcome.variable->levels.names.back()),
                     compared.back(), compared.front());
}

Result<void> write_tests(AnalysisContext& context, std::span<const VariableOutcome> outcomes,
                         const Labels& groups) {
  std::string direction;
  const auto fill = [&](std::size_t row, std::span<Cell> cells) {
    const VariableOutcome& outcome = outcomes[row];
    cells[0] = std::string_view(outcome.variable->name);
    cells[1] = std::string_view(outcome.variable->is_numeric ? "numeric" : "categorical");
    cells[2] = count_cell(std::reduce(outcome.values.begin(), outcome.values.end()));
    if (!outcome.test) return;
    const stats::TestResult& test = *outcome.test;
    cells[3] = enum_name(test.kind);
    cells[4] = number_cell(test.statistic);
    if (test.degrees) cells[5] = count_cell(*test.degrees);
    cells[6] = test.p;
    cells[7] = number_cell(outcome.q);
    cells[8] = number_cell(test.odds_ratio);
    if (test.odds_ratio) {
      direction = odds_ratio_in_words(outcome, groups);
      cells[9] = std::string_view(direction);
    }
    cells[10] = number_cell(test.min_expected);
  };
  return context.write_table("tests",
                             {{.name = "variable"},
                              {.name = "type"},
                              {.name = "n", .type = ColumnType::integer},
                              {.name = "test"},
                              {.name = "statistic", .type = ColumnType::real},
                              {.name = "df", .type = ColumnType::integer},
                              {.name = "p", .type = ColumnType::real},
                              {.name = "q", .type = ColumnType::real},
                              {.name = "odds_ratio", .type = ColumnType::real},
                              {.name = "odds_ratio_of"},
                              {.name = "min_expected", .type = ColumnType::real}},
                             outcomes.size(), fill);
}

// A row for each variable and group, and for a category one for each level too.
Result<void> write_summaries(AnalysisContext& context, std::span<const VariableOutcome> outcomes,
                             std::span<const GroupSize> groups) {
  std::vector<std::size_t> first_rows{0};
  for (const VariableOutcome& outcome : outcomes) {
    first_rows.push_back(first_rows.back() + (groups.size() * outcome.rows_per_group()));
  }
  const auto fill = [&](std::size_t row, std::span<Cell> cells) {
    const auto index = std::ranges::upper_bound(first_rows, row) - first_rows.begin() - 1;
    const VariableOutcome& outcome = outcomes[index];
    const std::size_t group = (row - first_rows[index]) / outcome.rows_per_group();
    const std::size_t level = (row - first_rows[index]) % outcome.rows_per_group();
    const auto values = static_cast<std::int64_t>(outcome.values[group]);
    cells[0] = std::string_view(outcome.variable->name);
    cells[1] = std::string_view(groups[group].group);
    cells[2] = values;
    cells[3] = groups[group].n - values;
    if (outcome.variable->is_numeric) {
      const stats::Description& described = outcome.descriptions[group];
      cells[4] = number_cell(described.median);
      cells[5] = number_cell(described.lower_quartile);
      cells[6] = number_cell(described.upper_quartile);
      cells[7] = number_cell(described.mean);
      cells[8] = number_cell(described.standard_deviation);
    } else {
      const std::uint32_t count = outcome.counts[group][level];
      cells[9] = std::string_view(outcome.variable->levels.names[level]);
      cells[10] = count_cell(count);
      if (values > 0) cells[11] = 100.0 * count / static_cast<double>(values);
    }
  };
  return context.write_table("summaries",
                             {{.name = "variable"},
                              {.name = "group"},
                              {.name = "n", .type = ColumnType::integer},
                              {.name = "missing", .type = ColumnType::integer},
                              {.name = "median", .type = ColumnType::real},
                              {.name = "lower_quartile", .type = ColumnType::real},
                              {.name = "upper_quartile", .type = ColumnType::real},
                              {.name = "mean", .type = ColumnType::real},
                              {.name = "sd", .type = ColumnType::real},
                              {.name = "level"},
                              {.name = "count", .type = ColumnType::integer},
                              {.name = "percent", .type = ColumnType::real}},
                             first_rows.back(), fill);
}

std::vector<GroupSize> sizes_of_groups(const Labels& groups) {
  std::vector<GroupSize> sizes;
  sizes.reserve(groups.names.size());
  for (const std::string& name : groups.names) sizes.push_back({.group = name});
  for (const std::uint32_t code : groups.codes) {
    if (code != Labels::kMissing) ++sizes[code].n;
  }
  return sizes;
}

}  // namespace

Result<ComparisonSummary> analyze(AnalysisContext& context, const ComparisonSpec& spec) {
  constexpr std::size_t kMostGroupsShown = 100;
  constexpr std::size_t kMostVariablesShown = 20;
  const ComparisonData data = TRY(read_comparison(context, spec));
  TRY(require_memory_to_compare(context, data));
  std::vector<VariableOutcome> outcomes;
  outcomes.reserve(data.variables.size());
  for (const ComparedVariable& variable : data.variables) {
    context.work().report(
        {.stage = "testing", .done = outcomes.size(), .total = data.variables.size()});
    outcomes.push_back(variable.is_numeric ? compare_numbers(variable, data.groups)
                                           : compare_categories(variable, data.groups));
  }
  ComparisonSummary summary{
      .method =
          "Two-sided tests. Numbers: Mann-Whitney for two groups (exact below 50 a group without "
          "ties, else normal with continuity correction), or Kruskal-Wallis. Categories: Fisher's "
          "exact test for 2 by 2, with the conditional odds ratio, or Pearson's chi-square. q is "
          "Benjamini-Hochberg over the variables tested. A missing value is dropped for its "
          "variable alone.",
      .group_count = std::ssize(data.groups.names),
      .groups = sizes_of_groups(data.groups),
      .strongest = adjust_for_many_tests(outcomes)};
  for (const GroupSize& group : summary.groups) summary.rows_used += group.n;
  summary.rows_dropped = std::ssize(data.groups.codes) - summary.rows_used;
  summary.variables_tested = std::ssize(summary.strongest);
  if (summary.group_count == 1) {
    context.caveats().warn(fmt::format("{} has only the value {}, so nothing was compared.",
                                       quote(spec.group), quote(data.groups.names.front())));
  } else if (summary.group_count == summary.rows_used) {
    context.caveats().warn(fmt::format(
        "Each value of {} is in one row only, so no test can tell groups apart. If it is a "
        "measurement, cut it into ranges with CASE or ntile().",
        quote(spec.group)));
  }
  warn_of_weak_tests(outcomes, context.caveats());
  TRY(write_tests(context, outcomes, data.groups));
  TRY(write_summaries(context, outcomes, summary.groups));
  summary.groups.resize(std::min(summary.groups.size(), kMostGroupsShown));
  summary.strongest.resize(std::min(summary.strongest.size(), kMostVariablesShown));
  return summary;
}

}  // namespace labport::workspace
