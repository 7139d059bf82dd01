#include "tables/first_row.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "tables/cell_shape.h"

namespace labport::tables {
namespace {

// How a cell compares with the column below it.
enum class Likeness : std::uint8_t {
  stands_out,
  unknown,
  like_words,  // It recurs below, or it has a digit, as few headers do.
  like_numbers,
  like_ids,  // Or dates.
};

// `gene` above TP53, or `File Name` above blank.
bool is_spelled_as_header(std::string_view cell, std::span<const std::string_view> below) {
  const auto only_cell = [&](auto has) { return has(cell) && std::ranges::none_of(below, has); };
  return !has_digit(cell) &&
         (only_cell(has_lower_case) ||
          only_cell([](std::string_view text) { return !has_upper_case(text); }) ||
          only_cell([](std::string_view text) { return text.contains('_'); }));
}

// Such as MYC, BRCA1 and Trp53.
bool resembles_symbol(std::string_view text) {
  constexpr std::size_t kLongestSymbol = 10;
  return text.size() > 2 && text.size() <= kLongestSymbol && has_upper_case(text.substr(0, 1)) &&
         !has_digit(text.substr(0, 2)) && text.find_first_of(" _") == std::string_view::npos;
}

Likeness likeness_of(std::string_view cell, std::span<const std::string_view> below) {
  const auto most = [&](auto is_like) {
    return std::ranges::count_if(below, is_like) * 2 > std::ssize(below);
  };
  const auto most_are = [&](TextKind kind) {
    return most([&](std::string_view text) { return kind_of(text) == kind; });
  };
  const TextKind kind = kind_of(cell);
  if (below.empty() || kind == TextKind::blank) return Likeness::unknown;
  if (kind != TextKind::text) {
    if (!most_are(kind)) return most_are(TextKind::text) ? Likeness::like_words : Likeness::unknown;
    if (kind == TextKind::date) return Likeness::like_ids;
    // A year, a dose or a wavelength above measurements differs in length from them.
    const bool usual_length = std::ranges::any_of(below, [&](std::string_view text) {
      return std::abs(std::ssize(text) - std::ssize(cell)) <= 1;
    });
    return usual_length ? Likeness::like_numbers : Likeness::like_words;
  }
  if (most_are(TextKind::number) || most_are(TextKind::date)) return Likeness::stands_out;
  if (most([&](std::string_view text) { return same_id_shape(cell, text); })) {
    return Likeness::like_ids;
  }
  const std::string_view middle = below[below.size() / 2];
  const bool above_ids = most([&](std::string_view text) { return same_id_shape(middle, text); });
  // Gene symbols can share a shape by chance, so one that differs from the others proves nothing.
  const bool could_be_symbol = resembles_symbol(cell) && most(resembles_symbol) &&
                               has_lower_case(cell) == has_lower_case(middle);
  if ((above_ids && !could_be_symbol) || is_spelled_as_header(cell, below)) {
    return Likeness::stands_out;
  }
  return has_digit(cell) || std::ranges::contains(below, cell) ? Likeness::like_words
                                                               : Likeness::unknown;
}

// Whether the row's numbers could name columns: years, or a rising series such as doses or days.
bool could_name_columns(const SampledRow& row, bool has_words) {
  std::vector<double> numbers;
  for (const std::string& text : row.texts) {
    if (const std::optional<double> number = parse_finite(text)) numbers.push_back(*number);
  }
  const auto is_year = [](double n) { return n >= 1900 && n <= 2100 && n == std::floor(n); };
  if (!numbers.empty() && std::ranges::all_of(numbers, is_year)) return true;
  return numbers.size() >= (has_words ? 2U : 3U) &&
         std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end();
}

}  // namespace

FirstRow judge_first_row(const SampledRow& first, std::span<const SampledRow> rest) {
  Likeness best = Likeness::unknown;
  bool has_words = false;
  std::vector<std::string_view> below;
  for (std::size_t column = 0; column < first.texts.size(); ++column) {
    below.clear();
    for (const SampledRow& row : rest) {
      // A copy of the first row may be a repeated header.
      if (kind_of(row.text(column)) != TextKind::blank && row.texts != first.texts) {
        below.push_back(row.text(column));
      }
    }
    const Likeness likeness = likeness_of(first.texts[column], below);
    if (likeness == Likeness::stands_out) return FirstRow::header;
    best = std::max(best, likeness);
    has_words = has_words || kind_of(first.texts[column]) == TextKind::text;
  }
  if (best == Likeness::like_ids) return FirstRow::data;
  // A matrix leaves the corner above its row names empty.
  const bool has_corner = first.text(0).empty() && !rest.empty() && !rest.front().text(0).empty();
  if (best == Likeness::like_numbers && !has_corner && !could_name_columns(first, has_words)) {
    return FirstRow::data;
  }
  const bool is_list = first.filled_count() == 1 && !rest.empty();
  const bool has_values = std::ranges::contains(first.texts, TextKind::number, kind_of);
  return is_list || has_values || best != Likeness::unknown ? FirstRow::unclear : FirstRow::header;
}

}  // namespace labport::tables
