// Sends a reviewed upload once, in batches, and reads it back.
#pragma once

#include "brapi/uploads/review.h"

namespace labport::brapi {

// Of the rows that were to be sent: all were read back as sent; some were found; none was found,
// but some may be there; or none is there.
BOOST_DEFINE_FIXED_ENUM_CLASS(UploadOutcome, std::uint8_t, stored, partial, unknown, not_stored)

struct UploadReceipt {
  UploadOutcome outcome = UploadOutcome::stored;
  std::int64_t sent = 0;
  std::int64_t acknowledged = 0;  // By the server's replies, or by reading back.
  Caveats caveats;
};

// Sets the outcome of each row that is to be sent. Additions go first. No request is repeated, and
// none follows one that failed. After a cancellation it still reads back, for a few seconds.
//
// It fails only if the first request was refused or never left, and nothing was found stored.
[[nodiscard]] Result<UploadReceipt> send_upload(const Connection& connection, Upload& upload,
                                                const UploadReview& review, const Work& work);

}  // namespace labport::brapi
