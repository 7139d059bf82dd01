// Looking for part of a line's name, PUI, accession number or synonym.
#pragma once

#include <string>

#include "brapi/query/find_rows.h"

namespace labport::brapi {

// Keeps a query of germplasm to the lines that have `text` in any of those, in any case. The
// standard has no such filter, so every line is read, unless there are many and the dialect can
// match part of a name. `caveats` then says where the server could not look.
void restrict_to_text(const Connection& connection, const std::string& text, RowQuery& query,
                      Caveats& caveats, const Work& work);

}  // namespace labport::brapi
