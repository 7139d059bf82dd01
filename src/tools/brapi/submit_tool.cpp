// brapi_submit_observations: review, consent, and one attempt at writing.
#include <algorithm>

#include "base/crypto.h"
#include "base/text.h"
#include "brapi/query/count_rows.h"
#include "brapi/row_fields.h"
#include "brapi/uploads/send.h"
#include "runtime/reasons.h"
#include "tools/brapi/common.h"
#include "tools/brapi/result_budget.h"
#include "tools/brapi/result_table.h"
#include "tools/brapi/upload_query.h"
#include "tools/brapi/upload_report.h"
#include "tools/common/transaction.h"

namespace labport::tools::breeding {
namespace {

struct SeasonArgs {
  TextArg seasonDbId{"Its id."};
  TextArg year{"Such as 2024."};
  TextArg season{"Its name."};
};

struct RowArgs {
  TextArg observationDbId{"Changes that observation. Leave out to add one.", {.min = 1}};
  Arg<std::string> observationUnitDbId{"The plot.", {.min = 1}};
  Arg<std::string> observationVariableDbId{"The trait.", {.min = 1}};
  Arg<std::string> value{"As text."};
  TextArg collector{"Who."};
  TextArg observationTimeStamp{"ISO 8601."};
  Arg<std::optional<SeasonArgs>> season{"When."};
  ObjectArg geoCoordinates{"A GeoJSON Feature with a Point."};
};

struct SubmitArgs {
  TextArg alias = alias_arg();
  Arg<std::string> studyDbId{"The study.", {.min = 1}};
  Arg<std::optional<std::vector<RowArgs>>> observations{"The rows.", {.min = 1, .max = 5000}};
  TextArg sql{
      "Instead of observations: a query with those columns. observationUnitName and "
      "observationVariableName may stand for the ids. A NULL value is left out."};
  Arg<std::string> mode{"preview writes nothing.", "preview", {.choices = {"preview", "apply"}}};
  Arg<bool> force{"Do not ask. Only if the user has agreed to these rows.", false};
};

struct SubmitResult {
  std::string alias;
  UploadReport result;
};

Result<brapi::UploadRow> upload_row_of(const RowArgs& given, std::size_t index) {
  json::object row = arguments_of(given);
  if (const std::optional<SeasonArgs>& season = *given.season; season && *season->year) {
    const std::optional<std::int64_t> year = parse_integer(**season->year);
    if (!year) return fail(kInvalidArguments, "observations[{}].season.year is not a year.", index);
    row.at("season").at("year") = *year;
  }
  if (const json::value& place = member(row, "geoCoordinates"); !place.is_null()) {
    const auto point = as_list(member(place, {"geometry", "coordinates"}));
    if (member(place, {"geometry", "type"}) != "Point" || point.size() != 2 ||
        !std::ranges::all_of(point, &json::value::is_number)) {
      return fail(kInvalidArguments,
                  "observations[{}].geoCoordinates needs a Point of two numbers as its geometry.",
                  index);
    }
  }
  return brapi::UploadRow{brapi::WritableObservation::of(row)};
}

Result<QueriedRows> rows_to_upload(BrapiTools& tools, const SubmitArgs& args, Call& call) {
  if (args.sql->has_value() == args.observations->has_value())
    return fail(kInvalidArguments, "Give either observations or sql.");
  if (const std::optional<std::string>& sql = *args.sql) {
    workspace::Transaction& transaction = transaction_of(tools.workspace, call);
    if (tools.source_tables) transaction.set_source_tables(tools.source_tables(call));
    return query_upload_rows(transaction, *sql);
  }
  QueriedRows given;
  for (const RowArgs& row : args.observations->value_or(std::vector<RowArgs>()))
    given.rows.push_back(TRY(upload_row_of(row, given.rows.size())));
  return given;
}

// The user's answer holds for this exact question, and the call is run again once it has come. A
// digest in the question ties the answer to what is sent and what it replaces, in any order of
// rows.
std::string consent_question(const brapi::Connection& connection, const brapi::Upload& upload,
                             const brapi::UploadReview& review, const Caveats& caveats) {
  constexpr std::size_t kDigestDigits = 16;
  constexpr std::size_t kChangesShown = 3;
  std::vector<std::string> records;
  std::vector<std::string> changes;
  std::size_t warnings = caveats.warnings().size();
  for (const brapi::UploadRow& row : upload.rows) {
    warnings += static_cast<std::size_t>(
        std::ranges::count(row.notes, brapi::RowNote::Level::warning, &brapi::RowNote::level));
    if (!row.is_to_be_sent()) continue;
    records.push_back(
        to_text(json::array{row.id, row.record(), row.before ? row.before->value : ""}));
    if (!row.before) continue;
    changes.push_back(
        fmt::format("{} of {} from {} to {}",
                    quote(brapi::unless_blank(row.variable_name).value_or(row.variable_id)),
                    quote(brapi::unless_blank(row.unit_name).value_or(row.unit_id)),
                    quote(row.before->value), quote(row.value)));
  }
  std::ranges::sort(records);
  std::ranges::sort(changes);
  changes.resize(std::min(changes.size(), kChangesShown));
  return fmt::format(
      "Add {} observations and change {} in the study {} at {}?{}{} There are {} warnings. labport "
      "cannot undo this. (Rows {})",
      upload.count(brapi::RowAction::add), upload.count(brapi::RowAction::change),
      quote(review.study_name.value_or(upload.study)), connection.endpoint->target().base.text,
      changes.empty() ? "" : fmt::format(" The changes include {}.", join(changes, "; ")),
      caveats.incomplete() ? " The rows come from an incomplete table, so some may be missing."
                           : "",
      warnings, sha256(upload.study + join(records, "\n")).substr(0, kDigestDigits));
}

Result<void> ask_to_upload(const std::string& question, Call& call) {
  const Result<void> answer = call.confirm(question);
  if (answer || !answer.error().is(runtime::kCannotAsk)) return answer;
  return fail(
      runtime::kUserDeclined,
      "This client cannot ask the user. If they agree to the preview in the chat, pass force.");
}

// Commits the dataframe itself. A commit by the runner could fail the call after it has written.
Result<workspace::Handle> store_upload_table(BrapiTools& tools, const brapi::Connection& connection,
                                             const brapi::Upload& upload, const Caveats& caveats,
                                             Call& call) {
  ResultTable table(tools, connection, call);
  TRY(write_upload_table(upload, *TRY(table.begin())));
  workspace::Handle handle = TRY(table.finish(caveats));
  handle.caveats.fields.warnings.reset();  // The result has them already.
  TRY(transaction_of(tools.workspace, call).commit());
  return handle;
}

Result<SubmitResult> submit_observations(BrapiTools& tools, const SubmitArgs& args, Call& call) {
  const bool applies = *args.mode == "apply";
  const bool from_query = args.sql->has_value();
  auto [rows, ignored_columns, caveats] = TRY(rows_to_upload(tools, args, call));
  brapi::Upload upload{
      .study = *args.studyDbId, .rows = std::move(rows), .allows_unknown_variables = !from_query};
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  brapi::StudyLocks::Lock lock;
  if (applies) {
    lock = TRY(tools.study_locks.acquire(connection->endpoint->target().base.text, upload.study,
                                         call.work()));
  }
  const brapi::UploadReview review = TRY(review_upload(*connection, upload, call.work()));
  caveats.append(review.caveats);

  std::optional<brapi::UploadReceipt> receipt;
  if (applies) {
    TRY(check_sendable(upload, review));
    if (!*args.force && std::ranges::any_of(upload.rows, &brapi::UploadRow::is_to_be_sent))
      TRY(ask_to_upload(consent_question(*connection, upload, review, caveats), call));
    receipt = TRY(send_upload(*connection, upload, review, call.work()));
    // What became of the rows comes first, as only the first warnings may fit.
    receipt->caveats.append(caveats);
    caveats = receipt->caveats;
  } else if (review.obstacle) {
    caveats.warn("These rows cannot be applied. " + review.obstacle->message);
  }
  lock.reset();

  // Nothing may fail from here on: the caller has to learn what was written.
  UploadReport report = report_upload(upload, review, receipt);
  report.mode = *args.mode;
  if (from_query) report.ignoredColumns = std::move(ignored_columns);
  if (std::optional<AppliedUpload>& applied = report.applied.fields) {
    applied->studyObservationCount =
        count_rows(*connection, "observations", {{"studyDbIds", upload.study}}, caveats,
                   call.work())
            .value_or(std::nullopt);
  }
  const bool cut = fit_upload_report(report, brapi_result_budget(tools, call));
  if (cut) report.notice = "The lists show only their first rows. The dataframe has every row.";
  if (cut || from_query) {
    Result<workspace::Handle> table = store_upload_table(tools, *connection, upload, caveats, call);
    if (table) {
      report.dataframe = *std::move(table);
    } else if (cut) {
      report.notice =
          "The lists show only their first rows, and no dataframe could be made of the "
          "rest. " +
          table.error().message;
    }
  }
  call.set_changes(nullptr);
  report.caveats = caveats.keys();
  return SubmitResult{.alias = connection->alias(), .result = std::move(report)};
}

}  // namespace

void add_submit_tool(runtime::Registry& registry, BrapiTools& tools) {
  registry.add(within_budget(
      tools,
      runtime::make_tool(
          {.name = "brapi_submit_observations",
           .description =
               "Add or change observations on the server. Preview first, show the user the "
               "warnings, then apply, which asks them. Only the outcome `stored` means that all "
               "were read back.",
           .effect = runtime::Effect::creates,
           .scopes = {"brapi:write:observations"},
           .open_world = true},
          tools, submit_observations),
      // A receipt has sized itself. Cutting it here could fail, after the rows were written.
      [](const json::object& arguments) { return member(arguments, "mode") == "apply"; }));
}

}  // namespace labport::tools::breeding
