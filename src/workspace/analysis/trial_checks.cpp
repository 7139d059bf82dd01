#include "workspace/analysis/trial_checks.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "stats/reasons.h"
#include "workspace/analysis/context.h"
#include "workspace/sql/text_numbers.h"

namespace labport::workspace {
namespace {

using stats::combine_codes;

std::vector<std::string> distinct_texts(const TrialColumn& column, const RowNumbers& rows) {
  std::set<std::uint32_t> codes;
  for (const std::uint32_t row : rows) {
    if (column.has(row)) codes.insert(column.labels.codes[row]);
  }
  std::vector<std::string> texts;
  texts.reserve(codes.size());
  for (const std::uint32_t code : codes) texts.push_back(column.labels.names[code]);
  return texts;
}

// Drops the rows that lack `column` where another row of their scope has it.
void drop_unplaced(RowNumbers& rows, const TrialColumn& column, const stats::ModelTerm& scopes,
                   Caveats& caveats) {
  std::vector<bool> scope_has_it(scopes.effects);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (column.has(rows[i])) scope_has_it[scopes.effect_of[i]] = true;
  }
  RowNumbers kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (column.has(rows[i]) || !scope_has_it[scopes.effect_of[i]]) kept.push_back(rows[i]);
  }
  if (kept.size() < rows.size()) {
    caveats.add({.kind = "unplaced_plots",
                 .text = fmt::format("{} plots with a value were left out, as they lack {} and the "
                                     "plots around them have it.",
                                     rows.size() - kept.size(), quote(column.name))});
  }
  rows = std::move(kept);
}

// Whether each level of `factor` has two different codes. A missing code is not counted.
std::vector<bool> varying_levels(const stats::Codes& codes, const stats::ModelTerm& factor) {
  stats::Codes seen(factor.effects, Labels::kMissing);
  std::vector<bool> varies(factor.effects);
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] == Labels::kMissing) continue;
    const std::uint32_t earlier = std::exchange(seen[factor.effect_of[i]], codes[i]);
    if (earlier != Labels::kMissing && earlier != codes[i]) varies[factor.effect_of[i]] = true;
  }
  return varies;
}

bool varies_within(const stats::Codes& codes, const stats::ModelTerm& factor) {
  return std::ranges::contains(varying_levels(codes, factor), true);
}

class FitChecker {
 public:
  FitChecker(const TrialTable& table, const RowNumbers& rows, const stats::TrialLayout& layout,
             Caveats& caveats)
      : table_(table),
        rows_(rows),
        layout_(layout),
        caveats_(caveats),
        cells_(combine_codes({layout.environment, layout.replicate})),
        entries_(combine_codes({cells_.effect_of, layout.block, layout.genotype})) {}

  Result<void> check(const WatchedColumn& watched) {
    using enum WatchedColumn::Role;
    const TrialColumn& column = watched.column;
    const stats::Codes codes = column.codes_of(rows_);
    if (watched.role == unit) {
      if (to_lower(column.name) == "observationunitdbid") warn_of_repeated_measures(codes);
      return check_each_plot_is_there_once(codes, quote(column.name));
    }
    if (watched.role == treatment) return check_treatments(column, codes);
    if (distinct_texts(column, rows_).size() < 2) return {};
    if (watched.role == trait || watched.role == level) {
      return fail(stats::kCannotAnalyze, "{} would be in one fit: {}. {}.",
                  watched.role == trait ? "Several traits" : "Units of several levels",
                  values_of(column), how_to_keep_apart(column));
    }
    if (watched.role == time) {
      is_scored_again_ = is_scored_again_ || varies_within(codes, entries_);
      return {};
    }
    if (!varies_within(codes, cells_)) return {};
    if (watched.role == site_or_year) {
      return fail(
          stats::kCannotAnalyze,
          "Several sites or years would be fitted as one environment, and a line would gain "
          "from being in a good one: {}. {} If the plots were one field in one season, "
          "leave that column out of the query.",
          values_of(column), how_to_part_environments(column));
    }
    if (watched.role == design || (watched.role == environment && table_.environment.name.empty()))
      unnamed_.push_back(fmt::format("{} as `{}`", quote(column.name), watched.argument));
    if (watched.role == design || pooled_ != nullptr) return {};
    pooled_ = &column;
    if (watched.role == study) {
      warn(
          fmt::format("Different studies were fitted as one environment: {}. Unless they were one "
                      "field with one layout, pass environment={}.",
                      values_of(column), quote(column.name)));
    } else if (!table_.environment.name.empty()) {
      warn(fmt::format(
          "{} within one environment, and the means are not adjusted for it: a line gains from "
          "being in a good one. {}",
          values_of(column), how_to_part_environments(column)));
    }
    return {};
  }

  Result<void> finish() {
    stats::Codes places = combine_codes({layout_.row, layout_.column}).effect_of;
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (layout_.row[i] == Labels::kMissing || layout_.column[i] == Labels::kMissing)
        places[i] = Labels::kMissing;
    }
    TRY(check_each_plot_is_there_once(places, "row and column"));
    warn_of_likely_repeats();
    warn_of_incomplete_replicates();
    if (!unnamed_.empty()) {
      warn(
          fmt::format("The means are not adjusted for columns that the call did not name. If they "
                      "are part of the design, pass {}.",
                      join(unnamed_, ", ")));
    }
    return {};
  }

 private:
  void warn(std::string text) { caveats_.add({.kind = "trial_rows", .text = std::move(text)}); }

  [[nodiscard]] std::string values_of(const TrialColumn& column) const {
    return fmt::format("{} has {}", quote(column.name),
                       quote_first_few(distinct_texts(column, rows_)));
  }

  [[nodiscard]] std::string how_to_keep_apart(const TrialColumn& column) const {
    if (!table_.by.name.empty())
      return "Keep one with WHERE, or join both columns into one for `by`";
    return fmt::format("Keep one with WHERE, or pass by={} for a fit of each", quote(column.name));
  }

  [[nodiscard]] std::string how_to_part_environments(const TrialColumn& column) const {
    if (table_.environment.name.empty())
      return fmt::format("Pass environment={}.", quote(column.name));
    return fmt::format("Select concat_ws(' ', {}, {}), and pass that as `environment`.",
                       column_sql(table_.environment.name), column_sql(column.name));
  }

  Result<void> check_treatments(const TrialColumn& column, stats::Codes codes) {
    // Beside treated plots, those without a treatment are the control.
    const bool has_control = std::ranges::contains(codes, Labels::kMissing);
    std::ranges::replace(codes, Labels::kMissing, Labels::kMissing - 1);
    if (!varies_within(codes, combine_codes({layout_.environment}))) return {};
    const std::string values = values_of(column) + (has_control ? ", and plots with none" : "");
    if (!varies_within(codes, cells_)) {
      warn(fmt::format(
          "Each replicate had one treatment, so the means are averaged over treatments: {}.",
          values));
    } else if (!varies_within(codes, combine_codes({layout_.genotype}))) {
      warn(
          fmt::format("Each genotype had one treatment only, so its estimates include that "
                      "treatment's effect: {}.",
                      values));
    } else {
      return fail(
          stats::kCannotAnalyze,
          "Several treatments would be taken for replicates in one fit: {}. {}, or make the "
          "treatment part of `environment`. To pool them, leave that column out of the query.",
          values, how_to_keep_apart(column));
    }
    return {};
  }

  // Unlike a plot's number, its BrAPI id is the same only for the same plot.
  void warn_of_repeated_measures(const stats::Codes& ids) {
    stats::Codes cells = cells_.effect_of;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == Labels::kMissing) cells[i] = Labels::kMissing;
    }
    if (!varies_within(cells, combine_codes({layout_.genotype, ids}))) return;
    warn(
        "Repeated scorings of one unit are in different environments or replicates, and were taken "
        "as independent. A plot that is good one year is often good the next, so the errors may be "
        "too small and the heritability too high.");
  }

  // In augmented and partly replicated designs, a field book's replicate often counts a line's
  // plots.
  void warn_of_incomplete_replicates() {
    const stats::ModelTerm environments = combine_codes({layout_.environment});
    const stats::ModelTerm pairs = combine_codes({layout_.environment, layout_.genotype});
    const std::vector<bool> has_replicates = varying_levels(cells_.effect_of, environments);
    const std::vector<bool> is_replicated = varying_levels(cells_.effect_of, pairs);
    std::vector<bool> could_be(pairs.effects);
    for (std::size_t i = 0; i < rows_.size(); ++i)
      could_be[pairs.effect_of[i]] = has_replicates[environments.effect_of[i]];
    if (2 * std::ranges::count(is_replicated, true) >= std::ranges::count(could_be, true)) return;
    warn(
        fmt::format("Most genotypes have a value in only one replicate, so the levels of {} are "
                    "not complete blocks. If they only count each genotype's plots, as in an "
                    "augmented design, name the other design columns and leave out `replicate`.",
                    quote(table_.replicate.name)));
  }

  Result<void> check_each_plot_is_there_once(const stats::Codes& ids,
                                             std::string_view told_by) const {
    const stats::ModelTerm plots = combine_codes({entries_.effect_of, ids});
    std::vector<bool> seen(plots.effects);
    RowNumbers repeats;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == Labels::kMissing) continue;
      if (seen[plots.effect_of[i]]) repeats.push_back(rows_[i]);
      seen[plots.effect_of[i]] = true;
    }
    if (repeats.empty()) return {};
    return fail(stats::kCannotAnalyze,
                "There are repeated scorings of one unit, which are not replicates: {} rows repeat "
                "the {} of another, as for the genotype {}. In the query, keep one scoring (by "
                "observed_at, say) or average them for each plot; or pass the time as `by`.{}",
                repeats.size(), told_by, quote(table_.genotype.text(repeats.front())),
                pooled_ == nullptr
                    ? ""
                    : fmt::format(" Or are they different trials? {}. {}", values_of(*pooled_),
                                  how_to_part_environments(*pooled_)));
  }

  // Without a column that names the plots, these patterns are the only signs.
  void warn_of_likely_repeats() {
    const stats::ModelTerm places =
        combine_codes({entries_.effect_of, layout_.row, layout_.column});
    std::vector<std::vector<double>> values(places.effects);
    for (std::size_t i = 0; i < rows_.size(); ++i)
      values[places.effect_of[i]].push_back(table_.values[rows_[i]]);
    std::size_t repeated = 0;
    std::size_t copied = 0;
    for (std::vector<double>& of_place : values) {
      std::ranges::sort(of_place);
      if (of_place.size() > 1) ++repeated;
      if (std::ranges::adjacent_find(of_place) != of_place.end()) ++copied;
    }
    const auto is_given = [](std::uint32_t code) { return code != Labels::kMissing; };
    const bool has_layout = std::ranges::all_of(layout_.replicate, is_given) ||
                            std::ranges::all_of(layout_.block, is_given);
    if (copied == values.size()) {
      warn(
          "Every genotype has the same value twice in one place, so rows look duplicated, as by a "
          "join. They were taken as replicates, which makes every error too small.");
    } else if ((has_layout || is_scored_again_) && 2 * repeated > values.size()) {
      warn(
          "Most genotypes have several rows in one replicate or block, which were taken as "
          "separate plots. If they are repeated scorings, plants of one plot, or several traits or "
          "environments, the fit is wrong: keep them apart, or average them in the query.");
    }
  }

  const TrialTable& table_;
  const RowNumbers& rows_;
  const stats::TrialLayout& layout_;
  Caveats& caveats_;
  stats::ModelTerm cells_;    // Each replicate of each environment.
  stats::ModelTerm entries_;  // Each genotype in each block of those.
  std::vector<std::string> unnamed_;
  const TrialColumn* pooled_ = nullptr;  // A study or trial that varies within a cell.
  bool is_scored_again_ = false;         // Some entry has rows of two dates.
};

}  // namespace

RowNumbers usable_plots(const TrialTable& table, const RowNumbers& rows, Caveats& caveats) {
  RowNumbers usable = rows;
  std::erase_if(usable, [&](std::uint32_t row) { return std::isnan(table.values[row]); });
  if (usable.empty()) return usable;
  const auto cells = [&] {
    return combine_codes({table.environment.codes_of(usable), table.replicate.codes_of(usable)});
  };
  drop_unplaced(usable, table.environment, combine_codes({stats::Codes(usable.size())}), caveats);
  drop_unplaced(usable, table.replicate, combine_codes({table.environment.codes_of(usable)}),
                caveats);
  for (const TrialColumn* column : {&table.block, &table.row, &table.column}) {
    if (!column->labels.names.empty()) drop_unplaced(usable, *column, cells(), caveats);
  }

  std::vector<std::string> unscored;
  std::ranges::set_difference(distinct_texts(table.genotype, rows),
                              distinct_texts(table.genotype, usable), std::back_inserter(unscored));
  if (!unscored.empty()) {
    caveats.add({.kind = "unscored_lines",
                 .text = fmt::format("These genotypes have no usable plot, and are not listed: {}.",
                                     quote_first_few(unscored))});
  }
  return usable;
}

Result<void> check_one_fit(const TrialTable& table, const RowNumbers& rows,
                           const stats::TrialLayout& layout, Caveats& caveats) {
  FitChecker checker(table, rows, layout, caveats);
  for (const WatchedColumn& watched : table.watched) TRY(checker.check(watched));
  return checker.finish();
}

}  // namespace labport::workspace
