// The result of brapi_submit_observations: counts, and as many of the rows as fit.
#pragma once

#include <map>

#include "brapi/uploads/send.h"
#include "tools/brapi/common.h"

namespace labport::tools::breeding {

struct RowWarning {
  std::int64_t rowIndex = 0;
  std::string observationVariableDbId;
  std::string observationUnitDbId;
  Omittable<std::string> observationDbId;  // The stored observation that the warning names.
  std::string warning;
  bool invalid = false;
};

struct WrittenRow {
  std::int64_t rowIndex = 0;
  Omittable<std::string> observationDbId;
  std::string observationUnitDbId;
  std::string observationVariableDbId;
  std::string value;
  Omittable<std::string> previousValue;
};

struct Routing {
  std::int64_t postCount = 0;
  std::int64_t putCount = 0;
};

struct UploadPreview {
  std::int64_t valid = 0;
  std::int64_t invalid = 0;
  Routing routing;
  std::int64_t knownVariableCount = 0;
  std::vector<WrittenRow> changes;
};

struct AppliedUpload {
  brapi::UploadOutcome outcome{};
  std::int64_t sentCount = 0;
  std::int64_t acknowledgedCount = 0;
  std::int64_t storedCount = 0;
  std::map<std::string, std::string> rowsByOutcome;  // Such as {"stored": "0-249, 300"}.
  std::vector<WrittenRow> posted;                    // These two have only what was read back.
  std::vector<WrittenRow> updated;
  Omittable<std::int64_t> studyObservationCount;
  Omittable<std::string> latestObservationTimestamp;
};

struct UploadReport {
  std::string mode;
  std::string studyDbId;
  Omittable<std::string> studyName;
  Inline<std::optional<UploadPreview>> preview;
  Inline<std::optional<AppliedUpload>> applied;
  std::int64_t alreadyStoredCount = 0;
  std::int64_t noValueCount = 0;
  std::vector<RowWarning> perRowWarnings;
  Omittable<std::vector<std::string>> ignoredColumns;
  Omittable<workspace::Handle> dataframe;
  Omittable<std::string> notice;
  Inline<CaveatKeys> caveats;
};

// All but the mode, the caveats, and what the server says afterwards. Without a receipt it is a
// preview.
[[nodiscard]] UploadReport report_upload(const brapi::Upload& upload,
                                         const brapi::UploadReview& review,
                                         const std::optional<brapi::UploadReceipt>& receipt);

// Shortens the report's lists so that it fits `budget` with its caveats and a dataframe's handle.
// Errors are the last warnings to go. Returns whether it left anything out.
[[nodiscard]] bool fit_upload_report(UploadReport& report, std::optional<std::size_t> budget);

// A row for each row of the upload: its action, outcome and warnings.
[[nodiscard]] Result<void> write_upload_table(const brapi::Upload& upload, RowSink& sink);

}  // namespace labport::tools::breeding
