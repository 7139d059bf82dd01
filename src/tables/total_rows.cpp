#include "tables/total_rows.h"

#include <algorithm>
#include <cmath>

#include "tables/cell_shape.h"
#include "tables/summary_words.h"

namespace labport::tables {
namespace {

// With fewer rows above it, a label differs from theirs, or a number is their sum, too easily.
constexpr std::size_t kRowsForAPattern = 3;

enum class LabelLikeness : std::uint8_t {
  like,            // Of the others' scheme, or the same as one of them.
  word,            // A word among words.
  word_with_gaps,  // The same, in a row that lacks other text that every sample has.
  unlike,
  mentions_summary,
  summary_word,
};

bool is_label(std::string_view text) { return kind_of(text) >= TextKind::date; }

// chrX among chr1 and chr2, X among 1 and 2, or KRAS among TP53 and BRCA1.
bool fits_among_numbered(std::string_view label, std::span<const std::string_view> others) {
  const std::string_view first = others.front();
  const std::string_view stem = first.substr(0, first.find_first_of("0123456789"));
  const auto is_symbol = [](std::string_view text) {
    return has_upper_case(text.substr(0, 1)) && has_upper_case(text.substr(1, 1)) &&
           !has_lower_case(text) && text.find_first_of(" _:") == std::string_view::npos;
  };
  const auto has_stem = [&](std::string_view text) { return text.starts_with(stem); };
  if (label.size() <= 2 || (stem.size() > 2 && has_stem(label))) return true;
  return is_symbol(label) && std::ranges::all_of(others, is_symbol) &&
         !std::ranges::all_of(others, has_stem);
}

LabelLikeness compare_label(std::string_view label, std::span<const std::string_view> others) {
  if (std::ranges::contains(others, label)) return LabelLikeness::like;
  if (is_summary_label(label)) return LabelLikeness::summary_word;
  if (mentions_summary(label) && std::ranges::none_of(others, mentions_summary)) {
    return LabelLikeness::mentions_summary;
  }
  if (mentions_control(label)) return LabelLikeness::like;
  const auto all = [&](auto has) { return std::ranges::all_of(others, has); };
  const auto differs_in = [&](auto has) {
    return std::ranges::all_of(others, [&](auto other) { return has(other) != has(label); });
  };
  const auto is_numbered = [](std::string_view text) {
    return has_digit(text.substr(0, text.find('(')));  // Not by a count, as in "All (n=12)".
  };
  const auto has_space = [](std::string_view text) { return text.contains(' '); };
  if (label.empty() || differs_in([](std::string_view text) { return text.ends_with(':'); })) {
    return LabelLikeness::unlike;
  }
  if (all(is_numbered) && (!is_numbered(label) || (has_space(label) && differs_in(has_space)))) {
    return fits_among_numbered(label, others) ? LabelLikeness::word : LabelLikeness::unlike;
  }
  const auto is_code = [](std::string_view text) { return text.size() <= 2; };
  if (is_numbered(label) || is_code(label)) {
    return all(is_numbered) || all(is_code) ? LabelLikeness::like : LabelLikeness::word;
  }
  const auto is_letter = [](std::string_view text) { return text.size() == 1; };
  const bool spelled_otherwise =
      all(is_code) || differs_in(has_lower_case) || differs_in(has_upper_case);
  return all(is_letter) || (spelled_otherwise && others.size() >= kRowsForAPattern)
             ? LabelLikeness::unlike
             : LabelLikeness::word;
}

LabelLikeness compare_cell(std::string_view label, std::size_t column,
                           std::span<const SampledRow> above) {
  std::vector<std::string_view> others(above.size());
  std::ranges::transform(above, others.begin(), [&](const auto& one) { return one.text(column); });
  return compare_label(label, others);
}

// A row's label is the text before its numbers. If there is none, it may lack one that others have.
LabelLikeness leading_label_likeness(const SampledRow& row, std::span<const SampledRow> above) {
  const auto first_value = [](const SampledRow& one) {
    const auto is_blank = [](std::string_view text) { return kind_of(text) == TextKind::blank; };
    return static_cast<std::size_t>(std::ranges::find_if_not(one.texts, is_blank) -
                                    one.texts.begin());
  };
  const std::size_t column = first_value(row);
  if (is_label(row.text(column))) return compare_cell(row.text(column), column, above);
  const std::size_t usual = first_value(above.front());
  return usual < column && is_empty_or_dash(row.text(usual)) ? compare_cell("", usual, above)
                                                             : LabelLikeness::like;
}

LabelLikeness label_likeness(const SampledRow& row, std::span<const SampledRow> above) {
  LabelLikeness likeness = leading_label_likeness(row, above);
  // The label may also follow a group's name or a row number, or be the only text, at the end.
  const auto labels = std::ranges::count_if(row.texts, is_label);
  for (std::size_t i = 1; i < row.texts.size(); ++i) {
    if (is_summary_label(row.texts[i]) &&
        compare_cell(row.texts[i], i, above) != LabelLikeness::like) {
      likeness = std::max(likeness, LabelLikeness::mentions_summary);
    } else if (labels == 1 && i + 1 == row.texts.size() && is_label(row.texts[i]) &&
               compare_cell(row.texts[i], i, above) == LabelLikeness::unlike) {
      likeness = std::max(likeness, LabelLikeness::word);
    }
  }
  if (likeness != LabelLikeness::word || above.size() < kRowsForAPattern) return likeness;
  for (std::size_t i = 0; i < above.front().texts.size(); ++i) {
    const auto has_text = [&](const SampledRow& other) { return is_label(other.text(i)); };
    if (row.text(i).empty() && std::ranges::all_of(above, has_text)) {
      return LabelLikeness::word_with_gaps;
    }
  }
  return likeness;
}

// How a row's numbers compare with the columns above them.
struct SumMatches {
  int sums = 0;
  int means = 0;
  int rounded = 0;  // A sum or mean to the decimals that are written.
  int weak = 0;     // Could well be chance: a coarse score, a count, or a constant column's value.
  int misses = 0;
  double odds = 1;  // Roughly, of how many samples one would match as well by chance.

  [[nodiscard]] int exact() const { return sums + means; }
  [[nodiscard]] bool most_match() const { return exact() + rounded > misses; }
};

struct CellMatch {
  int SumMatches::* kind = &SumMatches::misses;
  double odds = 1;
};

std::size_t decimals_of(std::string_view text, DecimalMark mark) {
  const std::size_t at = text.find(mark == DecimalMark::point ? '.' : ',');
  return at == std::string_view::npos ? 0 : text.size() - at - 1;
}

// The step between numbers that are as round as this one: 10 for 60, and 0.1 for 6.5.
double step_of(double value, std::size_t decimals) {
  double step = std::pow(10.0, -static_cast<double>(decimals));
  while (decimals == 0 && value != 0 && std::fmod(value, step * 10) == 0) step *= 10;
  return step;
}

CellMatch match_of(const RawCell& cell, const ColumnSurvey& column, std::string_view cell_above) {
  constexpr double kFineSteps = 10;  // More than a score or a dosage has.
  CellMatch match;
  for (const DecimalMark mark : {DecimalMark::point, DecimalMark::comma}) {
    const std::optional<ParsedNumber> number = number_in(cell, mark);
    const NumberSums& sums = column.sums(mark);
    if (!number || sums.count == 0) continue;
    const auto count = static_cast<double>(sums.count);
    const std::size_t decimals = decimals_of(cell.text, mark);
    const double rounding = 0.5 * std::pow(10.0, -static_cast<double>(decimals));
    const auto is_near = [&](double value, double tolerance) {
      return std::abs(number->real - value) <= tolerance + (1e-11 * std::abs(value));
    };
    const double step = step_of(number->real, decimals);
    const double range = sums.most - sums.least;
    if (is_near(sums.sum, 0) && sums.sum != sums.most) {
      // In an even series such as 11, 22, 33, the third is always the sum of the first two.
      const bool in_series = sums.count == 2 && is_near(sums.most + range, 0);
      return {&SumMatches::sums, in_series ? 1 : count * std::abs(sums.sum) / step};
    }
    // A sample is likely to be at the mean if the others crowd there, or at one end as counts do.
    const double mean = sums.sum / count;
    const double spread = 2 * std::min(mean - sums.least, sums.most - mean) / step;
    const bool more_precise = decimals > decimals_of(cell_above, mark);
    if (range > 0 && is_near(mean, more_precise ? rounding : 0)) {
      return {&SumMatches::means, (more_precise ? 1 : count) * spread};
    }
    // The values above may be rounded too, and their errors add up.
    const double drift = decimals > 0 ? 2 * rounding * std::sqrt(count) : rounding;
    const auto if_fine = [&](double odds) {
      return odds >= kFineSteps ? CellMatch{&SumMatches::rounded, odds}
                                : CellMatch{&SumMatches::weak};
    };
    if (is_near(mean, rounding)) {
      match = if_fine(spread);
    } else if (is_near(sums.sum, drift)) {
      match = if_fine((sums.sum - sums.most) / (2 * drift));
    } else if (is_near(count, 0)) {
      match = {&SumMatches::weak};
    }
  }
  return match;
}

SumMatches matches_of(const SampledRow& row, const SampledRow& row_above,
                      std::span<const ColumnSurvey> columns) {
  SumMatches matches;
  const std::vector<RawCell> cells = row.cells();
  for (std::size_t i = 0; i < std::min(cells.size(), columns.size()); ++i) {
    if (kind_of(cells[i].text) != TextKind::number) continue;
    const CellMatch match = match_of(cells[i], columns[i], row_above.text(i));
    ++(matches.*match.kind);
    matches.odds *= std::max(match.odds, 1.0);
  }
  return matches;
}

// After a total may come another statistic or a note, but a row of data makes it a subtotal.
bool may_follow_total(const SampledRow& row, std::span<const SampledRow> above,
                      std::span<const ColumnSurvey> columns) {
  const LabelLikeness label = label_likeness(row, above);
  if (label > LabelLikeness::word || mentions_statistic(row.text(0))) return true;
  const SumMatches matches = matches_of(row, above.back(), columns);
  return label == LabelLikeness::word && (row.filled_count() == 1 || matches.most_match());
}

// The less the label says, the more the numbers must.
ClosingRows weigh(LabelLikeness label, const SumMatches& matches, std::size_t rows_above) {
  constexpr double kUnlikely = 100;
  constexpr double kBeyondChance = 1000;
  const bool unlikely = matches.odds >= kUnlikely;
  if (label == LabelLikeness::summary_word) {
    const bool holds =
        matches.exact() > 0 || unlikely || matches.rounded + matches.weak > matches.misses;
    return holds ? ClosingRows::totals : ClosingRows::data;
  }
  if (label == LabelLikeness::mentions_summary && matches.sums > 0 && unlikely) {
    return ClosingRows::totals;
  }
  if (!matches.most_match() || (matches.exact() == 0 && !unlikely)) return ClosingRows::data;
  const bool has_pattern = rows_above >= kRowsForAPattern;
  if (label == LabelLikeness::mentions_summary) return ClosingRows::totals;
  if (label != LabelLikeness::word) {
    const int others = matches.weak + matches.misses;
    const bool evident =
        has_pattern &&
        (matches.sums > 0 ? matches.sums >= others : label == LabelLikeness::unlike && others == 0);
    return evident || unlikely ? ClosingRows::totals : ClosingRows::unclear;
  }
  if (has_pattern && matches.sums > 0) {
    const bool evident = unlikely || matches.sums > 1 || rows_above >= 2 * kRowsForAPattern;
    return evident && matches.misses == 0 ? ClosingRows::totals : ClosingRows::unclear;
  }
  // Any row may be the middle one of three, or the sum of two.
  if (matches.misses > 0 || (!has_pattern && matches.sums < 2)) return ClosingRows::data;
  if (matches.odds >= kBeyondChance) return ClosingRows::totals;
  return unlikely ? ClosingRows::unclear : ClosingRows::data;
}

}  // namespace

ClosingRows judge_closing_rows(std::span<const SampledRow> closing,
                               std::span<const SampledRow> above,
                               std::span<const ColumnSurvey> columns) {
  if (above.empty()) return ClosingRows::data;
  const LabelLikeness label = label_likeness(closing.front(), above);
  if (label == LabelLikeness::like) return ClosingRows::data;
  // Formulas that were never calculated leave a total only its label.
  const bool is_bare_total = label == LabelLikeness::summary_word &&
                             closing.front().filled_count() == 1 && above.back().filled_count() > 1;
  const ClosingRows verdict =
      is_bare_total
          ? ClosingRows::totals
          : weigh(label, matches_of(closing.front(), above.back(), columns), above.size());
  const auto follows = [&](const SampledRow& row) { return may_follow_total(row, above, columns); };
  return verdict != ClosingRows::data && std::ranges::all_of(closing.subspan(1), follows)
             ? verdict
             : ClosingRows::data;
}

}  // namespace labport::tables
