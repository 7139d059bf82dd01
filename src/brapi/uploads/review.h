// The review of an upload, which decides what to do with each row and writes nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "brapi/connection/connection.h"
#include "brapi/uploads/upload.h"

namespace labport::brapi {

struct UploadReview {
  std::optional<std::string> study_name;
  std::int64_t known_variables = 0;
  // What the rows' cells hold, so that a read-back can tell what is new. Nothing if not known.
  std::optional<std::vector<WritableObservation>> stored;
  std::optional<Error> obstacle;  // Why the upload cannot be sent, even if every row is valid.
  Caveats caveats;
};

// Sets the action and the notes of each row.
[[nodiscard]] Result<UploadReview> review_upload(const Connection& connection, Upload& upload,
                                                 const Work& work);

// Fails with `invalid_observations`, naming the invalid rows, or else with the obstacle.
[[nodiscard]] Result<void> check_sendable(const Upload& upload, const UploadReview& review);

}  // namespace labport::brapi
