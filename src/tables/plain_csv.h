// A user's table, rewritten so that DuckDB can read and cast it in parallel, with nothing to guess.
#pragma once

#include <string>
#include <vector>

#include "tables/read_table.h"

namespace labport::tables {

struct PlainCsv {
  std::vector<Column> columns;
  std::int64_t row_count = 0;
  std::string source;  // To follow FROM. It calls the columns c0, c1 and so on.
  Caveats caveats;
};

// Gives the rows that read_table() would, and uses every core. The files that `source` reads are
// left in `directory`.
[[nodiscard]] Result<PlainCsv> write_plain_csv(const SourceFile& file, const fs::path& directory,
                                               const Options& options);

}  // namespace labport::tables
