// Finding where a table begins below its titles, and whether it has a header. Private to this
// library.
#pragma once

#include <string>
#include <vector>

#include "tables/row_sample.h"

namespace labport::tables {

struct TableHead {
  std::int64_t first_data_line = 0;
  // A cell for each of the header's, so a name may be empty. None if there is no header.
  std::vector<std::string> names;
  std::vector<SampledRow> first_data_rows;  // None for a format that has keys.
};

// Adds a caveat for the rows that it skips, and for any doubt about the header.
[[nodiscard]] Result<TableHead> find_header(const Grid& grid, const Options& options,
                                            Caveats& caveats);

}  // namespace labport::tables
