#include "workspace/analysis/comparison_variables.h"

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.h"
#include "stats/reasons.h"
#include "workspace/analysis/subject_ids.h"
#include "workspace/sql/text_numbers.h"
#include "workspace/store/dataframe.h"
#include "workspace/worker/cell_text.h"

namespace labport::workspace {
namespace {

// More distinct values than this are seldom grades or stages.
constexpr std::size_t kMostGrades = 10;

// The columns that were not compared, by cause.
struct LeftOut {
  std::vector<std::string> ids;
  std::vector<std::string> other_types;
};

bool is_comparable(const SqlColumn& column) {
  const TypeFamily family = family_of(column.type);
  return is_numeric(family) || family == TypeFamily::boolean || holds_text(column);
}

Result<std::vector<SqlColumn>> choose_variables(const ColumnReader& reader,
                                                const ComparisonSpec& spec, LeftOut& left_out) {
  std::vector<SqlColumn> chosen;
  if (!spec.variables) {
    for (const SqlColumn& column : reader.columns()) {
      if (to_lower(column.name) == to_lower(spec.group)) continue;
      if (is_comparable(column)) {
        chosen.push_back(column);
      } else {
        left_out.other_types.push_back(column.name);
      }
    }
    return chosen;
  }
  std::set<std::string> seen;
  for (const std::string& name : *spec.variables) {
    SqlColumn column = TRY(reader.column("variables", name));
    if (to_lower(name) == to_lower(spec.group)) {
      return fail(stats::kCannotAnalyze, "{} is the group, so it cannot be among `variables`.",
                  quote(name));
    }
    if (!is_comparable(column)) {
      return fail(stats::kCannotAnalyze,
                  "The variable {} is {}, and only numbers, text and booleans can be compared. "
                  "Convert it in the query, as with year(), epoch() or len().",
                  quote(name), shorten(column.type, 100));
    }
    if (seen.insert(column.name).second) chosen.push_back(std::move(column));
  }
  return chosen;
}

void drop_rows_without_group(const Labels& groups, ComparedVariable& variable) {
  for (std::size_t row = 0; row < groups.codes.size(); ++row) {
    if (groups.codes[row] != Labels::kMissing) continue;
    if (variable.is_numeric) {
      variable.numbers[row] = std::numeric_limits<double>::quiet_NaN();
    } else {
      variable.levels.codes[row] = Labels::kMissing;
    }
  }
  variable.levels.drop_unused_names();
}

// site_id, "Plot ID" and studyDbId, but not lipid or COVID.
bool names_any_id(const std::string& column) {
  if (names_subject_id(column)) return true;
  const std::string lower = to_lower(column);
  if (lower.ends_with("uuid") || lower.ends_with("barcode")) return true;
  if (column.size() < 3 || !lower.ends_with("id")) return false;
  const char before = column[column.size() - 3];
  const bool begins_word = column[column.size() - 2] == 'I' && before >= 'a' && before <= 'z';
  return begins_word || std::string_view("_ .-").contains(before);
}

// A column of text whose name says id may still be a category, such as a site.
bool holds_ids(const ComparedVariable& variable) {
  if (variable.is_numeric) return names_any_id(variable.name);
  const std::vector<std::uint32_t>& codes = variable.levels.codes;
  const std::size_t distinct = variable.levels.names.size();
  const std::size_t values =
      codes.size() - static_cast<std::size_t>(std::ranges::count(codes, Labels::kMissing));
  if (names_any_id(variable.name)) return distinct > kMostGrades || 2 * distinct > values;
  return distinct >= kMostGrades && distinct == values;
}

// Makes text that is all numbers numeric. Fails for a measurement with text among its values, such
// as ages with "> 89", whose every value would otherwise be a category.
Result<void> convert_text_numbers(ComparedVariable& variable, bool has_decimal_commas,
                                  Caveats& caveats) {
  std::vector<double> numbers;
  std::vector<std::string> words;
  for (const std::string& level : variable.levels.names) {
    const std::optional<double> number = parse_finite(level);
    numbers.push_back(number.value_or(0));
    if (!number) words.push_back(level);
  }
  if (has_decimal_commas) {
    return misused_text_numbers(
        "compares", column_sql(variable.name),
        {.source = fmt::format("The column {}", quote(variable.name)), .decimal_comma = true});
  }
  if (words.empty()) {
    for (const std::uint32_t code : std::exchange(variable.levels, {}).codes) {
      variable.numbers.push_back(code == Labels::kMissing ? std::numeric_limits<double>::quiet_NaN()
                                                          : numbers[code]);
    }
    variable.is_numeric = true;
    return {};
  }
  if (2 * words.size() > numbers.size()) return {};
  const std::string cause = fmt::format(
      "{} has text among its numbers: {}. To compare it as numbers, give those cells a value with "
      "CASE, or make them missing with TRY_CAST({} AS DOUBLE).",
      quote(variable.name), quote_first_few(words), column_sql(variable.name));
  if (numbers.size() - words.size() > kMostGrades) return fail(stats::kCannotAnalyze, "{}", cause);
  caveats.add({.kind = "numbers_as_categories", .text = cause + " It was compared as categories."});
  return {};
}

void warn_of_left_out(const LeftOut& left_out, Caveats& caveats) {
  if (!left_out.ids.empty()) {
    caveats.warn(fmt::format("Left out as ids: {}. To compare one, name it in `variables`.",
                             quote_first_few(left_out.ids)));
  }
  if (!left_out.other_types.empty()) {
    caveats.warn(fmt::format("Left out, as they are not numbers, text or booleans: {}.",
                             quote_first_few(left_out.other_types)));
  }
}

}  // namespace

Result<ComparisonData> read_comparison(AnalysisContext& context, const ComparisonSpec& spec) {
  ColumnReader reader = TRY(ColumnReader::open(context));
  ComparisonData data;
  LeftOut left_out;
  RepeatedSubjectCheck repeats;
  TRY(reader.bind("group", spec.group, data.groups));
  TRY(repeats.bind(reader, spec.group));
  const std::vector<SqlColumn> columns = TRY(choose_variables(reader, spec, left_out));
  std::vector<ComparedVariable> variables(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    ComparedVariable& variable = variables[i];
    variable.name = columns[i].name;
    variable.is_numeric = is_numeric(family_of(columns[i].type));
    TRY(variable.is_numeric ? reader.bind("variables", variable.name, variable.numbers)
                            : reader.bind("variables", variable.name, variable.levels));
  }
  const std::size_t rows = TRY(reader.read());
  const auto ungrouped = std::ranges::count(data.groups.codes, Labels::kMissing);
  TRY(context.report_dropped(rows, rows - static_cast<std::size_t>(ungrouped), "a group"));
  Caveats& caveats = context.caveats();
  repeats.warn(data.groups, caveats);
  for (ComparedVariable& variable : variables) {
    drop_rows_without_group(data.groups, variable);
    const Result<void> converted =
        variable.is_numeric
            ? Result<void>()
            : convert_text_numbers(variable, reader.has_decimal_commas(variable.name), caveats);
    if (spec.variables) TRY(converted);
    if (!converted) {
      caveats.add({.kind = "text_among_numbers",
                   .text = fmt::format("{} It was left out.", converted.error().message)});
    } else if (!spec.variables && holds_ids(variable)) {
      left_out.ids.push_back(variable.name);
    } else {
      data.variables.push_back(std::move(variable));
    }
  }
  warn_of_left_out(left_out, caveats);
  if (data.variables.empty()) {
    return fail(stats::kCannotAnalyze, "The query has no column to compare beside {}.{}{}",
                quote(spec.group), caveats.empty() ? "" : " ", join(caveats.warnings(), " "));
  }
  return data;
}

}  // namespace labport::workspace
