#include "tables/text_dialect.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"

namespace labport::tables {
namespace {

constexpr std::size_t kSampleRecords = 200;

using SeparatorCounts = std::array<std::size_t, kSeparators.size()>;

// Counts each possible separator, outside quotes, in each of the first records.
std::vector<SeparatorCounts> count_separators(std::string_view text) {
  constexpr std::size_t kMostBytes = std::size_t{32} << 20U;
  std::vector<SeparatorCounts> records;
  SeparatorCounts current{};
  bool quoted = false;
  bool may_open = true;
  bool blank = true;
  for (const char c : text.substr(0, kMostBytes)) {
    if (c == '"' && (quoted || may_open)) {
      quoted = !quoted;
      may_open = true;
    } else if (!quoted) {
      const std::size_t i = kSeparators.find(c);
      if (i != std::string_view::npos) ++current.at(i);
      may_open = i != std::string_view::npos || c == '\n' || (c == ' ' && may_open);
      blank = blank && (c == ' ' || c == '\n');
      if (c != '\n') continue;
      if (!std::exchange(blank, true)) records.push_back(current);
      current = {};
      if (records.size() == kSampleRecords) break;
    }
  }
  // A last line without an end may have been cut before its first separator.
  if (current != SeparatorCounts{} || (!blank && records.empty())) records.push_back(current);
  return records;
}

}  // namespace

// The separator that divides the most records alike.
char likeliest_separator(std::string_view text) {
  const std::vector<SeparatorCounts> records = count_separators(text);
  char best = kNoSeparator;
  std::size_t best_votes = 0;
  for (std::size_t i = 0; i < kSeparators.size(); ++i) {
    std::map<std::size_t, std::size_t> votes;
    for (const SeparatorCounts& record : records) ++votes[record.at(i)];
    // Titles come first, so a separator that is rare and absent at the end is only punctuation.
    if (votes[0] * 2 >= records.size() && (records.empty() || records.back().at(i) == 0)) continue;
    for (const auto& [count, alike] : votes) {
      if (count > 0 && alike > best_votes) {
        best = kSeparators[i];
        best_votes = alike;
      }
    }
  }
  return best;
}

TextDialect dialect_of(std::string_view text, char separator, const Options& options) {
  TextDialect dialect{.separator = separator, .max_cells = options.max_columns};
  std::map<std::size_t, std::size_t> votes;
  std::size_t before_quotes = 0;  // The width of the last line above the first quote.
  bool seen_quote = false;
  for (std::size_t at = 0, lines = 0; at < text.size() && lines < kSampleRecords;) {
    const std::string_view line = line_at(text, at);
    at += line.size() + 1;
    if (trim(line).empty()) continue;
    ++lines;
    const auto width = 1 + static_cast<std::size_t>(std::ranges::count(line, separator));
    ++votes[width];
    if (!seen_quote && line.contains('"')) {
      seen_quote = true;
      dialect.quotes_header = before_quotes < 2 && line.starts_with('"');
    }
    if (!seen_quote) before_quotes = width;
  }
  const auto usual = std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; });
  // Where most rows span lines, the usual line is only a piece of a row.
  if (usual != votes.end()) dialect.width = std::max(usual->first, before_quotes);
  return dialect;
}

}  // namespace labport::tables
