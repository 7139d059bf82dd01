#include "tables/ragged_rows.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "tables/cell_shape.h"

namespace labport::tables {
namespace {

// The score of a cell that is not of its column's kind. No number of good cells outweighs it.
constexpr std::int64_t kMisfit = -(std::int64_t{1} << 32);

std::size_t median_size(std::span<const SampledRow> rows) {
  std::vector<std::size_t> sizes(rows.size());
  std::ranges::transform(rows, sizes.begin(), [](const auto& row) { return row.texts.size(); });
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

bool is_headed_as_note(std::string_view name) {
  constexpr std::array<std::string_view, 8> kStems{"note",  "nota",    "comment", "coment",
                                                   "remar", "komment", "bemerk",  "anmerk"};
  const std::string lower = to_lower(name);
  return std::ranges::any_of(kStems, [&](auto stem) { return lower.starts_with(stem); });
}

}  // namespace

RaggedRowCheck::RaggedRowCheck(const TableHead& head, const Options& options)
    : fewest_cells_(head.names.size()), keep_all_(options.keep_ragged_rows) {
  constexpr std::size_t kMostWords = 16;
  constexpr std::size_t kShortRowsOfAHabit = 3;
  const std::vector<SampledRow>& rows = head.first_data_rows;
  while (fewest_cells_ > 0 && head.names[fewest_cells_ - 1].empty()) --fewest_cells_;
  if (head.names.empty() && !rows.empty()) {
    fewest_cells_ = std::min(rows.front().texts.size(), median_size(rows) + 1);
  }
  most_cells_ = std::max(fewest_cells_, head.names.size());
  if (rows.size() >= kShortRowsOfAHabit) most_cells_ = std::max(most_cells_, median_size(rows));
  columns_.resize(most_cells_);
  std::size_t short_rows = 0;
  bool writes_empty_ends = false;
  for (const SampledRow& row : rows) {
    if (is_short(row.texts.size())) ++short_rows;
    if (is_short(row.texts.size()) || row.texts.size() > most_cells_) continue;
    writes_empty_ends = writes_empty_ends || row.texts.back().empty();
    for (std::size_t i = 0; i < row.texts.size(); ++i) {
      const TextKind kind = kind_of(row.texts[i]);
      ColumnSample& column = columns_[i];
      if (kind != TextKind::blank) column.kinds.set(std::to_underlying(kind));
      if (kind == TextKind::text && column.words.size() < kMostWords &&
          !std::ranges::contains(column.words, row.texts[i])) {
        column.words.push_back(row.texts[i]);
      }
    }
  }
  omits_empty_ends_ =
      short_rows == rows.size() || (!writes_empty_ends && short_rows >= kShortRowsOfAHabit);
  first_optional_ = fewest_cells_;
  if (writes_empty_ends) return;
  if (short_rows > 1) first_optional_ = 0;
  while (first_optional_ > 0 && !head.names.empty() &&
         is_headed_as_note(head.names[first_optional_ - 1])) {
    --first_optional_;
  }
}

// 1 for a word that the column is known to hold, and 0 for any other cell that suits it.
std::int64_t RaggedRowCheck::score(std::string_view cell, std::size_t column) const {
  const TextKind kind = kind_of(cell);
  const ColumnSample& sample = columns_[column];
  if (kind == TextKind::blank || sample.kinds.none()) return 0;
  if (!sample.kinds.test(std::to_underlying(kind))) return kMisfit;
  return std::ranges::contains(sample.words, cell) ? 1 : 0;
}

RowFit RaggedRowCheck::fit_of_ragged(RawRow row) const {
  const bool too_few = is_short(row.size());
  const RowFit kept = too_few ? RowFit::padded : RowFit::whole;
  if (keep_all_) return kept;
  const std::size_t width = too_few ? fewest_cells_ : most_cells_;
  const std::size_t placed = std::min(row.size(), width);
  std::int64_t from_left = 0;
  for (std::size_t i = 0; i < placed; ++i) from_left += score(row[i].text, i);
  if (!too_few && is_empty(row.subspan(width))) return from_left >= 0 ? kept : RowFit::misaligned;

  // The best score with the last few cells in the last columns. The first cell stays the first.
  std::int64_t shifted = from_left;
  std::int64_t best_shifted = kMisfit;
  bool moves_any = false;
  for (std::size_t moved = 1; moved < placed; ++moved) {
    const std::string_view cell = row[row.size() - moved].text;
    shifted += score(cell, width - moved) - score(row[placed - moved].text, placed - moved);
    moves_any = moves_any || !cell.empty() || !too_few;
    if (moves_any) best_shifted = std::max(best_shifted, shifted);
  }
  if (too_few && omits_empty_ends_) {
    return from_left >= 0 || best_shifted < 0 ? kept : RowFit::misaligned;
  }
  const bool wins_tie = too_few && row.size() >= first_optional_ && from_left == best_shifted;
  return from_left >= 0 && (from_left > best_shifted || wins_tie) ? kept : RowFit::misaligned;
}

}  // namespace labport::tables
