#include "tables/total_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.h"
#include "tables/cell_shape.h"

namespace labport::tables {
namespace {

// With fewer rows above it, a label differs from theirs, or a number is their sum, too easily.
constexpr std::size_t kRowsForAPattern = 3;

enum class LabelLikeness : std::uint8_t {
  like,  // Of the others' scheme, or the same as one of them.
  word,  // A word among words.
  unlike,
  summary_word,
};

LabelLikeness compare_label(std::string_view label, std::span<const std::string_view> others) {
  if (std::ranges::contains(others, label)) return LabelLikeness::like;
  if (is_summary_label(label)) return LabelLikeness::summary_word;
  const auto all = [&](auto has) { return std::ranges::all_of(others, has); };
  const auto differs_in = [&](auto has) {
    return std::ranges::all_of(others, [&](auto other) { return has(other) != has(label); });
  };
  const auto is_numbered = [](std::string_view text) {
    return has_digit(text.substr(0, text.find('(')));  // Not by a count, as in "All (n=12)".
  };
  const auto has_space = [](std::string_view text) { return text.contains(' '); };
  if (label.empty() || differs_in([](std::string_view text) { return text.ends_with(':'); }) ||
      (all(is_numbered) && (!is_numbered(label) || (has_space(label) && differs_in(has_space))))) {
    return LabelLikeness::unlike;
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

// A row's label is the text before its numbers. If there is none, it may lack one that others have.
LabelLikeness label_likeness(const SampledRow& row, std::span<const SampledRow> above) {
  const auto is_label = [](std::string_view text) { return kind_of(text) >= TextKind::date; };
  const auto first_value = [](const SampledRow& one) {
    const auto is_blank = [](std::string_view text) { return kind_of(text) == TextKind::blank; };
    return static_cast<std::size_t>(std::ranges::find_if_not(one.texts, is_blank) -
                                    one.texts.begin());
  };
  std::size_t column = first_value(row);
  if (!is_label(row.text(column))) {
    if (first_value(above.front()) >= column) return LabelLikeness::like;
    column = first_value(above.front());
    if (!row.text(column).empty()) return LabelLikeness::like;
  }
  std::vector<std::string_view> others(above.size());
  std::ranges::transform(above, others.begin(), [&](const auto& one) { return one.text(column); });
  const LabelLikeness likeness = compare_label(row.text(column), others);
  if (likeness != LabelLikeness::word) return likeness;
  // A total also leaves empty the other columns of text, which every sample fills.
  for (std::size_t i = 0; above.size() >= kRowsForAPattern && i < above.front().texts.size(); ++i) {
    const auto has_text = [&](const SampledRow& other) { return is_label(other.text(i)); };
    if (row.text(i).empty() && std::ranges::all_of(above, has_text)) return LabelLikeness::unlike;
  }
  return likeness;
}

// After a total may come another statistic or a note, but a row of data makes it a subtotal.
bool may_follow_total(const SampledRow& row, std::span<const SampledRow> above) {
  constexpr std::array<std::string_view, 11> kStatistics{
      "sd", "se", "sem", "std", "stdev", "cv", "median", "min", "max", "n", "count"};
  const LabelLikeness label = label_likeness(row, above);
  return label >= LabelLikeness::unlike ||
         std::ranges::contains(kStatistics, to_lower(row.text(0))) ||
         (label == LabelLikeness::word && row.filled_count() == 1);
}

// How a row's numbers compare with the columns above them.
struct SumMatches {
  int sums = 0;
  int means = 0;
  int weak = 0;  // Could well be chance: a rounded value, or that of a constant column.
  int misses = 0;
};

std::size_t decimals_of(std::string_view text, DecimalMark mark) {
  const std::size_t at = text.find(mark == DecimalMark::point ? '.' : ',');
  return at == std::string_view::npos ? 0 : text.size() - at - 1;
}

int SumMatches::* match_of(const RawCell& cell, const ColumnSurvey& column,
                           std::string_view cell_above) {
  int SumMatches::* match = &SumMatches::misses;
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
    const bool varies = sums.least != sums.most;
    if (is_near(sums.sum, 0) && sums.sum != sums.most) return &SumMatches::sums;
    const bool more_precise = decimals > decimals_of(cell_above, mark);
    if (varies && is_near(sums.sum / count, more_precise ? rounding : 0)) return &SumMatches::means;
    // The values above may be rounded too, and their errors add up.
    const double drift = decimals > 0 ? 2 * rounding * std::sqrt(count) : rounding;
    if (is_near(sums.sum, drift) || is_near(sums.sum / count, rounding)) match = &SumMatches::weak;
  }
  return match;
}

SumMatches matches_of(const SampledRow& row, const SampledRow& row_above,
                      std::span<const ColumnSurvey> columns) {
  SumMatches matches;
  const std::vector<RawCell> cells = row.cells();
  for (std::size_t i = 0; i < std::min(cells.size(), columns.size()); ++i) {
    if (kind_of(cells[i].text) != TextKind::number) continue;
    ++(matches.*match_of(cells[i], columns[i], row_above.text(i)));
  }
  return matches;
}

}  // namespace

bool is_summary_label(std::string_view label) {
  static const std::set<std::string_view> words{
      "total",      "totals",       "subtotal", "sum",      "mean",      "average",
      "avg",        "overall",      "gesamt",   "summe",    "insgesamt", "gesamtergebnis",
      "mittelwert", "durchschnitt", "totaux",   "somme",    "moyenne",   "totale",
      "somma",      "totales",      "suma",     "promedio", "soma",      "média",
      "totaal",     "gemiddelde",   "totalt",   "summa",    "yhteensä",  "razem",
      "celkem",     "összesen",     "toplam",   "jumlah",   "итого",     "Итого",
      "ИТОГО",      "всего",        "Всего",    "сумма",    "Сумма",     "среднее",
      "Среднее",    "Σύνολο",       "合计",     "总计",     "合計",      "総計",
      "總計",       "平均",         "합계",     "평균",     "المجموع",   "कुल"};
  constexpr std::size_t kLongestLabel = 24;
  // This runs for every row, and most labels are ids.
  if (label.empty() || label.size() > kLongestLabel ||
      (label.back() >= '0' && label.back() <= '9')) {
    return false;
  }
  const std::string lower = to_lower(label);
  std::string_view word = trim(std::string_view(lower).substr(0, lower.find_first_of(":(")));
  if (word.starts_with("grand ")) word.remove_prefix(6);
  return words.contains(word);
}

ClosingRows judge_closing_rows(std::span<const SampledRow> closing,
                               std::span<const SampledRow> above,
                               std::span<const ColumnSurvey> columns) {
  if (above.empty()) return ClosingRows::data;
  const LabelLikeness label = label_likeness(closing.front(), above);
  if (label == LabelLikeness::like) return ClosingRows::data;
  const SumMatches matches = matches_of(closing.front(), above.back(), columns);
  const int exact = matches.sums + matches.means;
  const bool holds_totals = label == LabelLikeness::summary_word
                                ? exact + matches.weak > 0
                                : exact > 0 && exact + matches.weak > matches.misses;
  const auto follows_total = [&](const SampledRow& row) { return may_follow_total(row, above); };
  if (!holds_totals || !std::ranges::all_of(closing.subspan(1), follows_total)) {
    return ClosingRows::data;
  }
  if (label != LabelLikeness::word) return ClosingRows::totals;
  if (matches.sums == 0 || closing.size() > 1 || above.size() < kRowsForAPattern) {
    return ClosingRows::data;
  }
  const bool beyond_chance = matches.sums > 1 || above.size() >= 2 * kRowsForAPattern;
  return beyond_chance && matches.misses == 0 ? ClosingRows::totals : ClosingRows::unclear;
}

}  // namespace labport::tables
