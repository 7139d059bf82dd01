#include "chat/own_numbers.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/json.h"
#include "base/text.h"

namespace labport::chat {
namespace {

bool is_in_sql_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

// The length of the word, number, quoted text, comment or single mark that `sql` begins with.
std::size_t sql_token_length(std::string_view sql) {
  const auto through = [&](std::string_view end, std::size_t from) {
    return std::min(sql.find(end, from), sql.size() - end.size()) + end.size();
  };
  if (sql.starts_with("--")) return through("\n", 2);
  if (sql.starts_with("/*")) return through("*/", 2);
  if (sql.front() == '\'' || sql.front() == '"') return through(sql.substr(0, 1), 1);
  const auto word_end = [&](std::size_t from) {
    while (from < sql.size() && is_in_sql_word(sql[from])) ++from;
    return from;
  };
  const std::size_t end = word_end(0);
  const bool has_exponent = end > 1 && std::isdigit(static_cast<unsigned char>(sql.front())) != 0 &&
                            (sql.substr(end - 1, 2) == "e-" || sql.substr(end - 1, 2) == "e+");
  return has_exponent ? word_end(end + 1) : std::max<std::size_t>(end, 1);
}

// The item of a select list that `sql` begins with, if it only combines numbers, as `6 * 7` does.
std::string_view leading_calculation(std::string_view sql) {
  int depth = 0;
  int numbers = 0;
  std::size_t end = 0;
  std::string_view last;
  while (end < sql.size()) {
    const std::string_view token = sql.substr(end, sql_token_length(sql.substr(end)));
    const bool is_number = parse_finite(token).has_value();
    const bool ends_item = depth == 0 && (token == "," || token == ")");
    const bool is_mark = token.size() == 1 && std::string_view("+-*/%^(),").contains(token);
    if (ends_item || !(is_number || is_mark || token == "round" || trim(token).empty())) break;
    if (token == "(") ++depth;
    if (token == ")") --depth;
    if (is_number && last != ",") ++numbers;
    if (!trim(token).empty()) last = token;
    end += token.size();
  }
  const bool is_whole = depth == 0 && (last == ")" || parse_finite(last));
  return is_whole && numbers > 1 ? sql.substr(0, end) : "";
}

struct SqlOutline {
  std::string values;        // The parts that could become values, without conditions and limits.
  std::string calculations;  // The selected items that are worked out from numbers alone.
  bool reads_table = false;
};

// `sql` is in lower case.
SqlOutline outline_of(std::string_view sql) {
  constexpr auto kBeforeValues =
      std::to_array<std::string_view>({"select", "values", "from", "join", "then", "else", "end"});
  constexpr auto kBeforeConditions = std::to_array<std::string_view>(
      {"where", "having", "qualify", "on", "when", "by", "limit", "offset"});
  constexpr auto kBeforeTables = std::to_array<std::string_view>(
      {"from", "join", "pivot", "unpivot", "summarize", "describe", "table"});
  struct Bracket {
    bool gives_values = true;
    bool is_rounding = false;
    bool is_in_condition = false;
    bool is_select_list = false;
  };
  std::vector<Bracket> open(1);
  SqlOutline outline;
  for (std::string_view before; !sql.empty();) {
    const std::string_view token = sql.substr(0, sql_token_length(sql));
    sql.remove_prefix(token.size());
    if (trim(token).empty() || token.starts_with("--") || token.starts_with("/*")) continue;
    if (std::ranges::contains(kBeforeTables, before) && token != "(") outline.reads_table = true;
    Bracket& inner = open.back();
    if (token == "select" || token == "from") inner.is_select_list = token == "select";
    if (inner.is_select_list && !inner.is_in_condition && (token == "select" || token == ","))
      outline.calculations += fmt::format("; {} ", leading_calculation(sql));
    if (token == "(") {
      const bool is_in_condition = inner.is_in_condition || !inner.gives_values;
      open.push_back({.is_rounding = before == "round", .is_in_condition = is_in_condition});
    } else if (token == ")") {
      if (open.size() > 1) open.pop_back();
    } else if (std::ranges::contains(kBeforeValues, token)) {
      inner.gives_values = true;
    } else if (std::ranges::contains(kBeforeConditions, token) ||
               (token == "," && inner.is_rounding)) {
      inner.gives_values = false;
    } else if (inner.gives_values && !inner.is_in_condition) {
      outline.values += fmt::format("; {} ", token);
    }
    before = token;
  }
  return outline;
}

}  // namespace

// A share or a percentage needs these.
DataNumbers::DataNumbers() { known_so_far_.add_text("0; 1; 100"); }

KnownNumbers DataNumbers::of(const Turn& turn) {
  known_so_far_.add_text(turn.question);
  KnownNumbers numbers;
  for (const Round& round : turn.rounds) {
    for (const MadeCall& call : round.calls) {
      const KnownNumbers of_call = of(call);
      numbers.add(of_call);
      known_so_far_.add(of_call);
    }
  }
  return numbers;
}

KnownNumbers DataNumbers::of(const MadeCall& call) {
  KnownNumbers numbers;
  numbers.add_result(call.result);
  KnownNumbers written;
  if (const auto sql = string_at(call.arguments, "sql")) {
    const SqlOutline outline = outline_of(to_lower(*sql));
    written.add_text(outline.values);
    const std::string& calculated_from =
        outline.reads_table ? outline.calculations : outline.values;
    if (!known_so_far_.unknown_in(calculated_from).empty()) written.add(numbers);
  }
  for (const char* key : {"sql", "dataframe"}) {
    const std::string text = to_lower(string_at(call.arguments, key).value_or(""));
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view token = rest.substr(0, sql_token_length(rest));
      rest.remove_prefix(token.size());
      std::string name(token);
      std::erase(name, '"');
      if (const auto table = written_into_.find(name); table != written_into_.end())
        written.add(table->second);
    }
  }
  for (const char* key : {"registerAs", "name"}) {
    if (const auto name = string_at(call.arguments, key); name && call.ok)
      written_into_[to_lower(*name)] = written;
  }
  numbers.remove(written);
  return numbers;
}

}  // namespace labport::chat
