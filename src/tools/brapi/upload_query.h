// Reads the rows of an upload from a SQL query.
#pragma once

#include <string>
#include <vector>

#include "brapi/uploads/upload.h"
#include "workspace/transaction.h"

namespace labport::tools::breeding {

inline constexpr std::int64_t kMostQueryRows = 100'000;

struct QueriedRows {
  std::vector<brapi::UploadRow> rows;
  std::vector<std::string> ignored_columns;
  Caveats caveats;  // Those of the tables that the query reads, among others.
};

// Runs `sql` once, through the gate, and gives all its rows. Fails with `invalid_arguments` if a
// column that an upload needs is lacking or doubled, or the rows are none or too many.
[[nodiscard]] Result<QueriedRows> query_upload_rows(workspace::Transaction& transaction,
                                                    const std::string& sql);

}  // namespace labport::tools::breeding
