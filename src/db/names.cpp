#include "db/names.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.h"

namespace labport::db {
namespace {

// What duckdb_keywords() calls reserved or type_function, less those that work as a column's name.
constexpr std::string_view kReserved =
    " all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by"
    " case cast check collate collation column concurrently constraint create cross default"
    " deferrable desc describe distinct do else end except false fetch for foreign freeze from full"
    " glob group having ilike in initially inner intersect into is isnull join lambda lateral"
    " leading left like limit natural not notnull null offset on only or order outer overlaps pivot"
    " pivot_longer pivot_wider placing positional primary qualify references returning right select"
    " semi show similar some summarize symmetric table tablesample then to trailing true union"
    " unique unpack unpivot using variadic verbose when where window with ";

bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

std::string quoted(std::string_view text, char mark) {
  std::string out(1, mark);
  for (const char c : text) out.append(c == mark ? 2 : 1, c);
  return out + mark;
}

std::string safe_name(std::string_view name) {
  std::string safe;
  for (const char c : name) {
    const bool continues_character = (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
    if (!continues_character) safe += is_name_character(c) ? c : '_';
  }
  if (safe.empty()) safe = "_";
  if (is_digit(safe.front())) safe.insert(0, "v_");
  safe.resize(std::min(safe.size(), kLongestName));
  return is_reserved(safe) ? safe + '_' : safe;
}

// A name that `wanted` leaves as it was given has the first claim, so that no renamed column can
// pass for it.
std::vector<std::string> without_clashes(std::span<const std::string> given,
                                         std::vector<std::string> wanted, std::size_t longest) {
  std::set<std::string> taken;
  std::vector<std::size_t> later;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i] != given[i] || !taken.insert(to_lower(wanted[i])).second) later.push_back(i);
  }
  std::map<std::string, int> repeats;
  for (const std::size_t i : later) {
    const std::string stem = wanted[i];
    while (!taken.insert(to_lower(wanted[i])).second) {
      const std::string suffix = fmt::format("_{}", 1 + ++repeats[to_lower(stem)]);
      wanted[i] = stem.substr(0, longest - suffix.size()) + suffix;
    }
  }
  return wanted;
}

}  // namespace

std::string sql_name(std::string_view name) { return quoted(name, '"'); }

std::string sql_text(std::string_view text) { return quoted(text, '\''); }

std::string_view sql_type(ColumnType type) {
  constexpr std::array kNames{
      "VARCHAR", "BOOLEAN", "BIGINT", "DOUBLE", "DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE",
      "JSON"};
  return kNames.at(std::to_underlying(type));
}

bool is_identifier(std::string_view name) {
  return !name.empty() && name.size() <= kLongestName && !is_digit(name.front()) &&
         std::ranges::all_of(name, is_name_character);
}

bool is_reserved(std::string_view word) { return has_word(kReserved, to_lower(word)); }

std::vector<std::string> safe_names(std::span<const std::string> names) {
  std::vector<std::string> safe(names.size());
  std::ranges::transform(names, safe.begin(), safe_name);
  return without_clashes(names, std::move(safe), kLongestName);
}

std::vector<std::string> distinct_names(std::span<const std::string> names) {
  return without_clashes(names, {names.begin(), names.end()}, std::string::npos);
}

}  // namespace labport::db
