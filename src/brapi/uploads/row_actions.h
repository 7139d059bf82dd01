// Compares the rows of an upload with what is stored, and with each other.
//
// A cell may be scored many times, but only once at one time. So a new row whose cell and time are
// taken is either there already, or a correction that lacks its id. A row with no time could be a
// correction of any scoring of its cell.
#pragma once

#include <span>

#include "brapi/connection/dialect.h"
#include "brapi/uploads/upload.h"

namespace labport::brapi {

// Sets `before` of each row that has an id, and its cell if it names none. Refuses an id that is
// not among `stored`, or is of another cell.
void find_changed_observations(Upload& upload, std::span<const WritableObservation> stored);

// Decides which of the rows that are still to be sent are stored already, repeated or invalid. A
// change is given the stored time, collector and other fields that it does not name.
void choose_row_actions(Upload& upload, std::span<const WritableObservation> stored,
                        const Dialect& dialect);

}  // namespace labport::brapi
