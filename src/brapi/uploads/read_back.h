// Decides what became of each row that was sent, from what the server holds afterwards.
#pragma once

#include <span>

#include "base/caveats.h"
#include "brapi/uploads/upload.h"

namespace labport::brapi {

// `before` and `after` are the observations of the rows' cells. A row that is found becomes
// `stored` or `altered`; the others keep their outcome. An observation that was there before is no
// proof of a write. Warns of each that has changed although no row was to change it.
void compare_read_back(Upload& upload, std::span<const WritableObservation> before,
                       std::span<const WritableObservation> after, Caveats& caveats);

}  // namespace labport::brapi
