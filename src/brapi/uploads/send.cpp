#include "brapi/uploads/send.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <thread>

#include "base/text.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"
#include "brapi/uploads/read_back.h"
#include "brapi/uploads/upload_lookups.h"
#include "net/reasons.h"

namespace labport::brapi {
namespace {

// Breedbase runs several queries for each row, and must answer within the request timeout.
constexpr std::size_t kUploadBatchRows = 250;

// How long a cancelled upload still waits for the reply to a request that is under way.
constexpr std::chrono::milliseconds kReplyGrace{2000};

// Work that is stopped only some time after the work that it is part of.
class DelayedStop {
 public:
  DelayedStop(const Work& outer, std::chrono::milliseconds delay)
      : work_{.stop = source_.get_token(), .account = outer.account, .span = outer.span},
        on_stop_(outer.stop, [this, delay] {
          timer_ = std::jthread([this, delay](const std::stop_token& no_longer_needed) {
            if (Work{.stop = no_longer_needed}.pause(delay)) source_.request_stop();
          });
        }) {}

  [[nodiscard]] const Work& work() const { return work_; }

 private:
  std::stop_source source_;
  Work work_;
  std::jthread timer_;
  std::stop_callback<std::function<void()>> on_stop_;  // Last, as it uses the rest.
};

// The rows of one request: all additions, or all changes.
using UploadBatch = std::vector<UploadRow*>;

std::vector<UploadBatch> batches_of(Upload& upload, const Dialect& dialect) {
  // If the server refuses a variable, it should do so before it has stored anything.
  UploadBatch additions_of_unknown_variables;
  UploadBatch additions;
  // A server that picks by cell may miss every observation of a trait, and add a copy of each. One
  // change of each trait goes ahead, so that the upload stops after one such copy.
  UploadBatch first_changes;
  UploadBatch changes;
  std::set<std::string_view> changed_variables;
  for (UploadRow& row : upload.rows) {
    if (!row.is_to_be_sent()) continue;
    row.outcome = RowOutcome::not_sent;
    if (row.action == RowAction::add) {
      (row.variable_is_unknown ? additions_of_unknown_variables : additions).push_back(&row);
    } else {
      const bool first =
          dialect.changes_by_cell && changed_variables.insert(row.variable_id).second;
      (first ? first_changes : changes).push_back(&row);
    }
  }
  std::vector<UploadBatch> batches;
  for (const UploadBatch* rows :
       {&additions_of_unknown_variables, &additions, &first_changes, &changes}) {
    for (const auto batch : *rows | std::views::chunk(kUploadBatchRows))
      batches.emplace_back(batch.begin(), batch.end());
  }
  return batches;
}

Request write_request(const UploadBatch& batch, const std::string& study) {
  const bool adds = batch.front()->action == RowAction::add;
  json::value body = adds ? json::value(json::array()) : json::value(json::object());
  for (const UploadRow* row : batch) {
    json::object record = row->record();
    record["studyDbId"] = study;
    if (adds) {
      body.get_array().emplace_back(std::move(record));
    } else {
      body.get_object()[row->id] = std::move(record);
    }
  }
  return {.path = "/observations",
          .method = adds ? "POST" : "PUT",
          .body = std::move(body),
          .kind = RequestKind::write};
}

// Whether the server may have stored a write that failed with this error.
bool may_have_arrived(const Error& error) {
  const int status = status_of(error);
  return status == 0 ? error.is(net::kOutcomeUnknown)
                     : status < 400 || status >= 500 || status == 408;
}

// Fails if the reply to a batch of changes names an observation that was not to be changed.
Result<void> check_changed_ids(const UploadBatch& batch, std::span<const json::value> echoes) {
  std::set<std::string_view> sent;
  for (const UploadRow* row : batch) sent.insert(row->id);
  std::map<TrialCell, std::string> strangers;
  for (const json::value& echo : echoes) {
    if (!echo.is_object()) continue;
    const WritableObservation one = WritableObservation::of(echo.get_object());
    if (!one.id.empty() && !sent.contains(one.id)) strangers[one.cell()] = one.id;
  }
  if (strangers.empty()) return {};
  for (UploadRow* row : batch) {
    const auto stranger = strangers.find(row->cell());
    if (stranger == strangers.end()) continue;
    row->warn(fmt::format("The server answered the change of {} with the observation {}, which it "
                          "may have added or overwritten. Check both before sending it again.",
                          quote(row->id), quote(stranger->second)),
              stranger->second);
  }
  return fail(kBadEnvelope,
              "The server answered with {} observations that were not to be changed, such as {}. "
              "It may have added or overwritten them.",
              strangers.size(), quote(strangers.begin()->second));
}

// Gives each row the outcome that it has unless reading back finds it.
Result<void> send_batch(const Connection& connection, const std::string& study,
                        const UploadBatch& batch, UploadReceipt& receipt, const Work& work) {
  TRY(work.check());
  const Result<Reply> reply =
      connection.endpoint->send(write_request(batch, study), DelayedStop(work, kReplyGrace).work());
  const bool refused = !reply && !may_have_arrived(reply.error());
  if (refused && status_of(reply.error()) == 0) return std::unexpected(reply.error());
  receipt.sent += std::ssize(batch);
  for (UploadRow* row : batch) {
    row->outcome =
        refused || (reply && row->may_be_skipped) ? RowOutcome::not_stored : RowOutcome::unknown;
  }
  if (!reply) return std::unexpected(reply.error());
  const std::span<const json::value> echoes = as_list(member(reply->result(), {"data"}));
  receipt.acknowledged += std::ssize(echoes);
  if (batch.front()->action == RowAction::add) return {};
  return check_changed_ids(batch, echoes);
}

// Fails if it cannot be told what the server holds.
Result<void> read_upload_back(const Connection& connection, Upload& upload,
                              const UploadReview& review, Caveats& caveats, const Work& work) {
  std::set<TrialCell> cells;
  for (const UploadRow& row : upload.rows) {
    if (row.outcome && row.outcome != RowOutcome::not_sent) cells.insert(row.cell());
  }
  if (!review.stored) return fail(kNoFindRoute, "The server lists no way to read observations.");
  const DelayedStop patient(work, connection.limits().best_effort_timeout);
  const std::vector<WritableObservation> after =
      TRY(read_stored_observations(connection, upload.study, cells, {}, patient.work()));
  compare_read_back(upload, *review.stored, after, caveats);
  return {};
}

UploadOutcome overall_outcome(const Upload& upload) {
  const std::int64_t stored = upload.count(RowOutcome::stored);
  if (stored == upload.count(RowAction::add) + upload.count(RowAction::change))
    return UploadOutcome::stored;
  if (stored + upload.count(RowOutcome::altered) > 0) return UploadOutcome::partial;
  return upload.count(RowOutcome::unknown) > 0 ? UploadOutcome::unknown : UploadOutcome::not_stored;
}

void explain_shortfall(const Upload& upload, Caveats& caveats) {
  constexpr std::size_t kBytesOfIndexes = 200;
  const auto explain = [&](RowOutcome outcome, std::string_view rows, std::string_view advice) {
    const std::string indexes = upload.indexes_of(
        [&](const UploadRow& row) { return row.outcome == outcome; }, kBytesOfIndexes);
    if (indexes.empty()) return;
    caveats.warn(fmt::format("Rows {}, counting from 0: {} ({} in all). {}", rows, indexes,
                             upload.count(outcome), advice));
  };
  explain(RowOutcome::stored, "that were read back, and are stored",
          "The same call again leaves them out.");
  explain(RowOutcome::altered, "that are on the server, but not as they were sent",
          "See perRowWarnings, and do not add them again.");
  explain(RowOutcome::not_stored, "that the server refused or skipped", "They are not stored.");
  explain(RowOutcome::unknown, "that were sent, but not found",
          "The server may have dropped them, be at work on them still, or hold them for review. "
          "Wait, and check any review queue. The same call then sends those that it cannot find.");
  explain(RowOutcome::not_sent, "that were not sent", "The same call again sends them.");
}

}  // namespace

Result<UploadReceipt> send_upload(const Connection& connection, Upload& upload,
                                  const UploadReview& review, const Work& work) {
  UploadReceipt receipt;
  const std::vector<UploadBatch> batches = batches_of(upload, connection.dialect());
  const auto total = static_cast<std::uint64_t>(upload.count(RowOutcome::not_sent));
  std::optional<Error> failure;
  bool refused_at_once = false;
  for (const UploadBatch& batch : batches) {
    const Result<void> sent = send_batch(connection, upload.study, batch, receipt, work);
    if (!sent) {
      failure = sent.error();
      refused_at_once = &batch == &batches.front() && !may_have_arrived(sent.error()) &&
                        receipt.acknowledged == 0;
      break;
    }
    work.report(
        {.stage = "rows sent", .done = static_cast<std::uint64_t>(receipt.sent), .total = total});
  }
  if (receipt.sent == 0) return failure ? Result<UploadReceipt>(std::unexpect, *failure) : receipt;

  // Even a refused request is read back: a server may store the rows before the one that it
  // refuses.
  const Result<void> read = read_upload_back(connection, upload, review, receipt.caveats, work);
  const std::int64_t found = upload.count(RowOutcome::stored) + upload.count(RowOutcome::altered);
  if (failure && refused_at_once && found == 0) return std::unexpected(*failure);
  if (failure) {
    receipt.caveats.warn("The upload stopped, and no request was repeated. " + failure->message);
  }
  if (!read) {
    receipt.caveats.warn("The rows could not be read back. " + read.error().message);
    for (UploadRow& row : upload.rows) {
      if (row.outcome == RowOutcome::not_stored) row.outcome = RowOutcome::unknown;
    }
  }
  receipt.acknowledged = std::max(receipt.acknowledged, found);
  receipt.outcome = overall_outcome(upload);
  if (receipt.outcome != UploadOutcome::stored) explain_shortfall(upload, receipt.caveats);
  return receipt;
}

}  // namespace labport::brapi
