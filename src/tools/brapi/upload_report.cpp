#include "tools/brapi/upload_report.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/phenotypes/phenotype_matrix.h"
#include "brapi/row_fields.h"
#include "brapi/uploads/observation_time.h"
#include "runtime/fit_result.h"

namespace labport::tools::breeding {
namespace {

using brapi::RowAction;
using brapi::RowNote;
using brapi::RowOutcome;
using brapi::text_or_null;
using brapi::UploadRow;

template <class Enum>
std::string_view upload_word(Enum value) {
  return boost::describe::enum_to_string(value, "");
}

// The stored observation that a row changes, is the same as, or has become.
const std::string& observation_id_of(const UploadRow& row) {
  if (!row.stored_id.empty()) return row.stored_id;
  return row.before ? row.before->id : row.id;
}

template <class Test>
std::vector<WrittenRow> written_rows(const brapi::Upload& upload, const Test& passes) {
  constexpr std::size_t kLongestValue = 500;
  std::vector<WrittenRow> rows;
  for (std::int64_t index = 0; const UploadRow& row : upload.rows) {
    if (passes(row)) {
      rows.emplace_back(index, brapi::unless_blank(observation_id_of(row)), row.unit_id,
                        row.variable_id, shorten(row.value, kLongestValue));
      if (row.before) rows.back().previousValue = shorten(row.before->value, kLongestValue);
    }
    ++index;
  }
  return rows;
}

// The most urgent first, and then by row.
std::vector<RowWarning> row_warnings_of(const brapi::Upload& upload) {
  constexpr std::size_t kLongestId = 200;
  std::vector<RowWarning> warnings;
  for (const auto level :
       {RowNote::Level::error, RowNote::Level::warning, RowNote::Level::remark}) {
    for (std::int64_t index = 0; const UploadRow& row : upload.rows) {
      for (const RowNote& note : row.notes) {
        if (note.level != level) continue;
        warnings.emplace_back(
            index, shorten(row.variable_id, kLongestId), shorten(row.unit_id, kLongestId),
            brapi::unless_blank(note.observation_id), note.text, level == RowNote::Level::error);
      }
      ++index;
    }
  }
  return warnings;
}

std::optional<std::string> latest_stored_time(const brapi::Upload& upload) {
  std::optional<std::pair<std::chrono::sys_seconds, std::string>> latest;
  for (const UploadRow& row : upload.rows) {
    if (row.outcome != RowOutcome::stored) continue;
    if (const auto time = brapi::ObservationTime::parse(row.time))
      latest = std::max(latest, std::optional(std::pair(time->utc(), row.time)));
  }
  return latest.transform([](const auto& pair) { return pair.second; });
}

AppliedUpload applied_upload(const brapi::Upload& upload, const brapi::UploadReceipt& receipt) {
  constexpr std::size_t kBytesOfIndexes = 1000;
  const auto stored_by = [](RowAction action) {
    return [action](const UploadRow& row) {
      return row.action == action && row.outcome == RowOutcome::stored;
    };
  };
  AppliedUpload applied{.outcome = receipt.outcome,
                        .sentCount = receipt.sent,
                        .acknowledgedCount = receipt.acknowledged,
                        .storedCount = upload.count(RowOutcome::stored),
                        .posted = written_rows(upload, stored_by(RowAction::add)),
                        .updated = written_rows(upload, stored_by(RowAction::change)),
                        .latestObservationTimestamp = latest_stored_time(upload)};
  for (const UploadRow& first : upload.rows) {
    if (!first.outcome) continue;
    std::string& indexes = applied.rowsByOutcome[std::string(upload_word(*first.outcome))];
    if (!indexes.empty()) continue;
    indexes = upload.indexes_of([&](const UploadRow& row) { return row.outcome == first.outcome; },
                                kBytesOfIndexes);
  }
  return applied;
}

}  // namespace

UploadReport report_upload(const brapi::Upload& upload, const brapi::UploadReview& review,
                           const std::optional<brapi::UploadReceipt>& receipt) {
  UploadReport report{.studyDbId = upload.study,
                      .studyName = review.study_name,
                      .alreadyStoredCount = upload.count(RowAction::already_stored),
                      .noValueCount = upload.count(RowAction::no_value),
                      .perRowWarnings = row_warnings_of(upload)};
  if (receipt) {
    report.applied.fields = applied_upload(upload, *receipt);
    return report;
  }
  const std::int64_t invalid = upload.count(RowAction::invalid);
  report.preview.fields = {
      .valid = std::ranges::count_if(upload.rows, &UploadRow::scored) - invalid,
      .invalid = invalid,
      .routing = {.postCount = upload.count(RowAction::add),
                  .putCount = upload.count(RowAction::change)},
      .knownVariableCount = review.known_variables,
      .changes = written_rows(
          upload, [](const UploadRow& row) { return row.action == RowAction::change; })};
  return report;
}

bool fit_upload_report(UploadReport& report, std::optional<std::size_t> budget) {
  // For the caveats, the row indexes, the handle and the counts.
  constexpr std::size_t kOtherBytes = Caveats::kMostBytesShown + 10'000;
  constexpr std::size_t kBytesOfColumnNames = 1000;
  // Without a budget, there is room for every row of the largest list of `observations`.
  constexpr std::size_t kBytesWithoutBudget = 4'000'000;
  const std::size_t total = budget.value_or(kBytesWithoutBudget);
  const std::size_t room = total - std::min(total, kOtherBytes);
  bool cut = false;
  const auto fit = [&](auto& items, std::size_t bytes) {
    const std::size_t before = items.size();
    runtime::keep_items_that_fit(items, bytes);
    cut = cut || items.size() < before;
  };
  fit(report.perRowWarnings, room / 2);
  if (report.ignoredColumns) fit(*report.ignoredColumns, kBytesOfColumnNames);
  if (std::optional<UploadPreview>& preview = report.preview.fields)
    fit(preview->changes, room / 2);
  if (std::optional<AppliedUpload>& applied = report.applied.fields) {
    const bool both = !applied->posted.empty() && !applied->updated.empty();
    fit(applied->posted, room / (both ? 4 : 2));
    fit(applied->updated, room / (both ? 4 : 2));
  }
  return cut;
}

Result<void> write_upload_table(const brapi::Upload& upload, RowSink& sink) {
  std::vector<Column> columns{{.name = "rowIndex", .type = ColumnType::integer}};
  for (const std::string_view name : words_of(
           "action outcome observationDbId observationUnitDbId observationUnitName "
           "observationVariableDbId observationVariableName value observationTimeStamp collector "
           "previousValue warning")) {
    columns.push_back({.name = std::string(name)});
  }
  sink.set_columns(std::move(columns));
  for (std::int64_t index = 0; const UploadRow& row : upload.rows) {
    std::string warning;
    for (const RowNote& note : row.notes) warning += (warning.empty() ? "" : " ") + note.text;
    TRY(sink.add_row(std::to_array<Cell>(
        {index++, upload_word(row.action), row.outcome ? Cell(upload_word(*row.outcome)) : Cell(),
         text_or_null(observation_id_of(row)), text_or_null(row.unit_id),
         text_or_null(row.unit_name), text_or_null(row.variable_id),
         text_or_null(row.variable_name), text_or_null(row.value), text_or_null(row.time),
         text_or_null(row.collector), row.before ? text_or_null(row.before->value) : Cell(),
         text_or_null(warning)})));
  }
  return {};
}

}  // namespace labport::tools::breeding
