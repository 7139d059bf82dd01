#include "tables/summary_words.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <string>

#include "base/text.h"

namespace labport::tables {
namespace {

using WordSet = std::set<std::string_view>;

WordSet word_set(std::string_view words) {
  WordSet set;
  for (const auto word : std::views::split(words, ' ')) set.emplace(word);
  return set;
}

// Only ASCII letters are put in lower case, so other scripts are listed in each spelling.
const WordSet& summary_words() {
  static const WordSet words = word_set(
      "total totals subtotal sum sums mean means average avg overall gesamt summe insgesamt "
      "gesamtsumme gesamtergebnis mittelwert durchschnitt totaux somme moyenne totale somma "
      "totales suma promedio soma média totaal gemiddelde totalt summa medelvärde gennemsnit "
      "gjennomsnitt samtals yhteensä keskiarvo kokku keskmine kopā razem ogółem średnia Średnia "
      "celkem součet průměr priemer ukupno skupaj prosjek összesen átlag Átlag toplam ortalama "
      "jumlah rata-rata jumla tổng итого Итого ИТОГО всего Всего ВСЕГО сумма Сумма среднее Среднее "
      "разом Разом всього Всього усього Усього общо Общо укупно Укупно σύνολο Σύνολο ΣΥΝΟΛΟ "
      "合计 总计 总和 共计 合計 総計 總計 總和 平均 平均值 平均値 均值 합계 총계 평균 "
      "المجموع مجموع الإجمالي المتوسط جمع میانگین ממוצע कुल औसत মোট รวม");
  return words;
}

bool mentions_one_of(std::string_view label, const WordSet& words) {
  std::string lower = to_lower(label);
  std::ranges::replace_if(
      lower, [](char c) { return std::string_view("_.:()*").contains(c); }, ' ');
  return std::ranges::any_of(std::views::split(lower, ' '),
                             [&](auto word) { return words.contains(std::string_view(word)); });
}

}  // namespace

bool is_summary_label(std::string_view label) {
  constexpr std::size_t kLongestLabel = 28;
  // This runs for every row, and most labels are ids.
  if (label.empty() || label.size() > kLongestLabel ||
      (label.back() >= '0' && label.back() <= '9')) {
    return false;
  }
  const std::string lower = to_lower(label);
  std::string_view word = trim(std::string_view(lower).substr(0, lower.find_first_of(":(")));
  if (word.starts_with("grand ")) word.remove_prefix(6);
  return summary_words().contains(word);
}

bool mentions_summary(std::string_view label) {
  static const WordSet with_other_meanings =
      word_set("all alle alt tous todos tutti viso spolu media medie mittel tot Σ ∑ Ø 計 计");
  // ALL is a leukaemia.
  return mentions_one_of(label, summary_words()) ||
         (label != "ALL" && mentions_one_of(label, with_other_meanings));
}

bool mentions_statistic(std::string_view label) {
  static const WordSet words = word_set(
      "sd se sem std stdev stddev deviation error variance cv cv% %cv rsd %rsd lsd median min max "
      "minimum maximum range n count standardabweichung stabw écart-type desviación");
  return mentions_one_of(label, words);
}

bool mentions_control(std::string_view label) {
  static const WordSet words = word_set(
      "control controls ctrl ctl kontrolle contrôle témoin controllo controle blank blanco ntc "
      "vehicle dmso placebo mock sham untreated wt wildtype standard reference ref check qc "
      "negative positive neg pos water other others unknown");
  return mentions_one_of(label, words);
}

}  // namespace labport::tables
