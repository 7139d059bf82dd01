// Running a user's SQL on the dataframes that a transaction sees.
//
// Each function puts `sql` through the gate (gate.h), and gives the caveats of what it read.
#pragma once

#include <string>
#include <vector>

#include "plot/spec.h"
#include "workspace/sql/inherited_caveats.h"
#include "workspace/sql/messages.h"
#include "workspace/transaction.h"

namespace labport::workspace {

// A query that has passed the gate, with the worker that is to run it.
struct AdmittedQuery {
  WorkerPool::Lease worker;
  Query query;
  std::vector<QuerySource> sources;
  Caveats own_caveats;                     // About the query itself.
  std::vector<TracedColumn> text_numbers;  // The columns of its result that hold some.

  // All that its result must carry. `columns` are as for inherited_caveats().
  [[nodiscard]] Caveats caveats(std::span<const SqlColumn> columns = {}) const;
};

[[nodiscard]] Result<AdmittedQuery> admit_query(Transaction& transaction, const std::string& sql);

// In lower case, whether or not they exist.
[[nodiscard]] Result<std::vector<std::string>> tables_in(Transaction& transaction,
                                                         const std::string& sql);

// Without running the query.
[[nodiscard]] Result<std::vector<SqlColumn>> columns_of(Transaction& transaction,
                                                        const std::string& sql);

struct QueryRows {
  RowPage page;
  Caveats caveats;
};

// The first rows, within these limits and the workspace's own. BIGINT, HUGEINT and DECIMAL values
// are strings, which no client rounds.
[[nodiscard]] Result<QueryRows> fetch_rows(Transaction& transaction, const std::string& sql,
                                           std::int64_t max_rows, std::int64_t max_bytes);

// All the rows, in a temporary file.
struct ResultFile {
  TempPath file;
  std::vector<SqlColumn> columns;
  std::int64_t row_count = 0;
  Caveats caveats;
};

struct ResultFileLimits {
  std::int64_t rows = INT64_MAX;   // A file of text ends after so many.
  std::int64_t bytes = INT64_MAX;  // Past these, or the account's share, it is `workspace_full`.
};

[[nodiscard]] Result<ResultFile> write_query(Transaction& transaction, const std::string& sql,
                                             FileFormat format,
                                             const ResultFileLimits& limits = {});

struct Picture {
  std::string png;
  std::optional<std::string> svg;  // If that format was asked for.
  plot::Summary summary;
  Caveats caveats;
};

[[nodiscard]] Result<Picture> plot_query(Transaction& transaction, const std::string& sql,
                                         plot::Spec spec, plot::Format format);

// By the name's ending, in any case. Fails with `invalid_filename`.
[[nodiscard]] Result<plot::Format> picture_format(const std::string& filename);

}  // namespace labport::workspace
