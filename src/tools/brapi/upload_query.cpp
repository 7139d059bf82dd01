#include "tools/brapi/upload_query.h"

#include <algorithm>
#include <charconv>

#include "base/dates.h"
#include "base/file.h"
#include "base/reasons.h"
#include "base/text.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"
#include "workspace/reasons.h"
#include "workspace/sql/queries.h"

namespace labport::tools::breeding {
namespace {

using workspace::SqlColumn;

// Of the rows as JSON, with the columns that are ignored.
constexpr std::int64_t kMostQueryBytes = 256 * workspace::kMebibyte;

struct UploadField {
  std::string brapi::UploadRow::* member;
  std::string_view columns;  // Of these, the first that the query has is used.
};

constexpr auto kUploadFields = std::to_array<UploadField>({
    {&brapi::UploadRow::id, "observationDbId"},
    {&brapi::UploadRow::unit_id, "observationUnitDbId"},
    {&brapi::UploadRow::unit_name, "observationUnitName plot_name plot"},
    {&brapi::UploadRow::variable_id, "observationVariableDbId"},
    {&brapi::UploadRow::variable_name, "observationVariableName variable trait_name trait"},
    {&brapi::UploadRow::value, "value"},
    {&brapi::UploadRow::time, "observationTimeStamp observed_at timestamp date"},
    {&brapi::UploadRow::collector, "collector"},
    {&brapi::UploadRow::study_id, "studyDbId"},
});

struct UsedColumn {
  std::string brapi::UploadRow::* member;
  const SqlColumn* column;
};

// "Plot name", "plot_name" and "plotName" are one column name.
std::string folded_column_name(std::string_view name) {
  std::string folded = to_lower(name);
  std::erase_if(folded, [](char c) { return std::string_view(" _.-").contains(c); });
  return folded;
}

bool holds_times(const SqlColumn& column) {
  return column.type == "DATE" || column.type.starts_with("TIMESTAMP");
}

// Fails if two columns have the name. The second has then been given "_2", or "_1" in a subquery.
Result<const SqlColumn*> column_named(std::span<const SqlColumn> columns, std::string_view name) {
  const std::string wanted = folded_column_name(name);
  const SqlColumn* found = nullptr;
  for (const SqlColumn& column : columns) {
    const std::string folded = folded_column_name(column.name);
    if (found != nullptr &&
        (folded == wanted || folded == wanted + '1' || folded == wanted + '2')) {
      return fail(kInvalidArguments,
                  "The query has both {} and {}, and it is not clear which to upload. Select one; "
                  "SELECT * REPLACE (… AS {}) changes a column.",
                  quote(found->name), quote(column.name), name);
    }
    if (folded == wanted) found = &column;
  }
  return found;
}

Result<std::vector<UsedColumn>> choose_upload_columns(std::span<const SqlColumn> columns) {
  constexpr std::size_t kBytesOfNames = 500;
  using brapi::UploadRow;
  std::vector<UsedColumn> used;
  for (const UploadField& field : kUploadFields) {
    for (const std::string_view name : words_of(field.columns)) {
      const SqlColumn* column = TRY(column_named(columns, name));
      if (column == nullptr) continue;
      used.emplace_back(field.member, column);
      break;
    }
  }
  const auto has = [&](std::string UploadRow::* member) {
    return std::ranges::contains(used, member, &UsedColumn::member);
  };
  const bool has_cell = (has(&UploadRow::unit_id) || has(&UploadRow::unit_name)) &&
                        (has(&UploadRow::variable_id) || has(&UploadRow::variable_name));
  if (has(&UploadRow::value) && (has_cell || has(&UploadRow::id))) return used;
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &SqlColumn::name);
  return fail(
      kInvalidArguments,
      "sql must give the columns value, observationUnitDbId or observationUnitName, and "
      "observationVariableDbId or observationVariableName. It gives {}. For a sheet with a "
      "column for each trait: UNPIVOT sheet ON trait1::TEXT, trait2::TEXT INTO NAME variable VALUE "
      "value.",
      shorten(join(names, ", "), kBytesOfNames));
}

// To the 15 digits that a spreadsheet keeps, and with no exponent: 2.3 * 100 gives "230".
std::string plain_decimal(double number) {
  const double rounded = parse_finite(fmt::format("{:.15g}", number + 0.0)).value_or(number);
  std::array<char, 400> digits{};  // The longest has 309 digits before its point, or 338 after.
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), rounded,
                                       std::chars_format::fixed)
                             .ptr};
}

// An exported sheet has an apostrophe before text that a spreadsheet would take for a formula.
std::string_view without_formula_guard(std::string_view text) {
  const bool guarded =
      text.size() > 1 && text.front() == '\'' && std::string_view("=+-@").contains(text[1]);
  return text.substr(guarded ? 1 : 0);
}

// A TIMESTAMP has seconds even if its sheet had none, and would then miss the stored time that the
// sheet shows. So the seconds go if they are 0 in every row, and the clock if all are at midnight.
void drop_unstated_precision(std::vector<brapi::UploadRow>& rows) {
  constexpr std::size_t kToMinutes = std::string_view("2024-07-31 09:30").size();
  constexpr std::string_view kNoSeconds = ":00";
  bool has_clocks = false;
  for (const brapi::UploadRow& row : rows) {
    if (row.time.size() <= kToMinutes) continue;
    if (!row.time.substr(kToMinutes).starts_with(kNoSeconds) || row.time.contains('.')) return;
    has_clocks = has_clocks || row.time.substr(kDayLength + 1) != "00:00:00";
  }
  for (brapi::UploadRow& row : rows) {
    if (row.time.size() <= kToMinutes) continue;
    row.time.erase(kToMinutes, kNoSeconds.size());
    if (!has_clocks) row.time.resize(kDayLength);
  }
}

// A typed cell as a breeder would write it: 24 for 24.0, and 2024-07-31 for that day's midnight.
Result<std::string> upload_text_of(const json::value& cell, const UsedColumn& used,
                                   std::size_t index) {
  const SqlColumn& column = *used.column;
  std::string text(without_formula_guard(trim(brapi::text_of(cell))));
  const bool infinite = text.ends_with("Infinity") && column.type != "VARCHAR";
  if (cell.is_structured() || infinite) {
    return fail(brapi::kInvalidObservations, "Row {}: the column {} holds {}.", index,
                quote(column.name), infinite ? "an infinite number" : "a list or a structure");
  }
  // "NA" as a value is for the review to judge, and as a name it may be real.
  const bool optional =
      used.member == &brapi::UploadRow::id || used.member == &brapi::UploadRow::time;
  if (optional && brapi::is_missing(text)) return "";
  if (used.member != &brapi::UploadRow::value) return text;
  if (cell.is_double()) return plain_decimal(cell.get_double());
  if (!holds_times(column)) return text;
  constexpr std::string_view kMidnight = " 00:00:00";
  std::string time = text.ends_with(kMidnight) ? text.substr(0, text.find(' ')) : text;
  std::ranges::replace(time, ' ', 'T');
  return time;
}

Result<void> read_upload_rows(const workspace::ResultFile& result, std::span<const UsedColumn> used,
                              std::vector<brapi::UploadRow>& rows, const Work& work) {
  std::string pending;
  const auto take = [&](std::string_view bytes) -> Result<void> {
    for (std::size_t end = bytes.find('\n'); end != std::string_view::npos;
         end = bytes.find('\n')) {
      const json::value cells = TRY(parse_json(pending.append(bytes.substr(0, end))));
      brapi::UploadRow row;
      for (const UsedColumn& one : used)
        row.*one.member = TRY(upload_text_of(member(cells, {one.column->name}), one, rows.size()));
      row.scored = !row.value.empty();
      rows.push_back(std::move(row));
      pending.clear();
      bytes.remove_prefix(end + 1);
    }
    pending += bytes;
    return {};
  };
  rows.reserve(static_cast<std::size_t>(result.row_count));
  return copy_bytes(TRY(SourceFile::open(result.file.path(), "the query's rows")), work, take);
}

}  // namespace

Result<QueriedRows> query_upload_rows(workspace::Transaction& transaction, const std::string& sql) {
  const Result<workspace::ResultFile> result =
      write_query(transaction, sql, workspace::FileFormat::json,
                  {.rows = kMostQueryRows + 1, .bytes = kMostQueryBytes});
  if (result ? result->row_count > kMostQueryRows : result.error().is(workspace::kWorkspaceFull)) {
    return fail(kInvalidArguments,
                "sql gives more than an upload takes, which is {} rows and {} MiB. Upload it in "
                "parts, such as one trait at a time.",
                kMostQueryRows, kMostQueryBytes / workspace::kMebibyte);
  }
  if (!result) return std::unexpected(result.error());
  const std::vector<UsedColumn> used = TRY(choose_upload_columns(result->columns));
  if (result->row_count == 0) return fail(kInvalidArguments, "sql gives no rows.");

  QueriedRows queried{.caveats = result->caveats};
  const auto time = std::ranges::find(used, &brapi::UploadRow::time, &UsedColumn::member);
  const bool has_time = time != used.end();
  for (const SqlColumn& column : result->columns) {
    if (std::ranges::contains(used, &column, &UsedColumn::column)) continue;
    queried.ignored_columns.push_back(column.name);
    if (has_time || !holds_times(column)) continue;
    queried.caveats.add({.kind = "ignored_time",
                         .text = fmt::format("The column {} is not sent. If it is when the plots "
                                             "were scored, name it observationTimeStamp.",
                                             quote(column.name))});
  }
  TRY(read_upload_rows(*result, used, queried.rows, transaction.context().work));
  if (has_time && holds_times(*time->column)) drop_unstated_precision(queried.rows);
  return queried;
}

}  // namespace labport::tools::breeding
