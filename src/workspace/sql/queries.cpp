#include "workspace/sql/queries.h"

#include <algorithm>

#include "workspace/reasons.h"

namespace labport::workspace {

Caveats AdmittedQuery::caveats(std::span<const SqlColumn> columns) const {
  Caveats all = inherited_caveats(sources, columns);
  all.append(own_caveats);
  return all;
}

Result<AdmittedQuery> admit_query(Transaction& transaction, const std::string& sql) {
  const std::chrono::milliseconds timeout = transaction.config().limits.query_timeout;
  std::optional<WorkerPool::Lease> worker(TRY(transaction.lease_worker(timeout)));
  Inspection inspection = TRY(worker->ask(Inspect{sql}));
  // A table that is no dataframe may be a source, and loading that needs a worker too.
  const auto is_dataframe = [&](const TableUse& use) { return transaction.has(use.name); };
  if (!std::ranges::all_of(inspection.tables, is_dataframe)) worker.reset();
  Query query{.sql = sql};
  std::vector<QuerySource> sources;
  for (TableUse& use : inspection.tables) {
    DataframePtr found = TRY(transaction.find(use.name, kMissingTable));
    query.tables.emplace_back(found->name, found->file->path(), found->columns);
    sources.push_back({.dataframe = found,
                       .use = std::move(use),
                       .hides_catalogue = transaction.hides_source(*found)});
  }
  if (!worker) worker.emplace(TRY(transaction.lease_worker(timeout)));
  Caveats own_caveats;
  if (inspection.has_unlisted_pivot_values) {
    ListedPivots listed = TRY(worker->ask(ListPivotValues{query}));
    query.sql = std::move(listed.sql);
    own_caveats = Caveats(listed.caveats);
  }
  return AdmittedQuery{.worker = *std::move(worker),
                       .query = std::move(query),
                       .sources = std::move(sources),
                       .own_caveats = std::move(own_caveats)};
}

Result<std::vector<std::string>> tables_in(Transaction& transaction, const std::string& sql) {
  WorkerPool::Lease worker =
      TRY(transaction.lease_worker(transaction.config().limits.query_timeout));
  const Inspection inspection = TRY(worker.ask(Inspect{sql}));
  std::vector<std::string> names(inspection.tables.size());
  std::ranges::transform(inspection.tables, names.begin(), &TableUse::name);
  return names;
}

Result<std::vector<SqlColumn>> columns_of(Transaction& transaction, const std::string& sql) {
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  return admitted.worker.ask(Describe{std::move(admitted.query)});
}

Result<QueryRows> fetch_rows(Transaction& transaction, const std::string& sql,
                             std::int64_t max_rows, std::int64_t max_bytes) {
  const Limits& limits = transaction.config().limits;
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  RowPage page =
      TRY(admitted.worker.ask(Fetch{.query = std::move(admitted.query),
                                    .max_rows = std::min(max_rows, limits.inline_rows),
                                    .max_bytes = std::min(max_bytes, limits.inline_bytes)}));
  Caveats caveats = admitted.caveats(page.columns);
  return QueryRows{.page = std::move(page), .caveats = std::move(caveats)};
}

Result<ResultFile> write_query(Transaction& transaction, const std::string& sql, FileFormat format,
                               const ResultFileLimits& limits) {
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  TempPath file(TRY(transaction.folder()));
  // The whole share, not what is left of it: a full workspace must still let its rows out.
  const OutputFile output{
      .path = file.path(),
      .max_bytes = std::min(limits.bytes, transaction.config().limits.account_bytes)};
  WrittenTable table = TRY(admitted.worker.ask(WriteFile{.query = std::move(admitted.query),
                                                         .format = format,
                                                         .output = output,
                                                         .max_rows = limits.rows}));
  Caveats caveats = admitted.caveats(table.columns);
  caveats.append(Caveats(table.caveats));
  return ResultFile{.file = std::move(file),
                    .columns = std::move(table.columns),
                    .row_count = table.row_count,
                    .caveats = std::move(caveats)};
}

Result<Picture> plot_query(Transaction& transaction, const std::string& sql, plot::Spec spec) {
  const Limits& limits = transaction.config().limits;
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  const TempPath file(TRY(transaction.folder()));
  plot::Summary summary = TRY(admitted.worker.ask(
      Draw{.query = std::move(admitted.query),
           .spec = std::move(spec),
           .max_points = limits.plot_points,
           .output = {.path = file.path(), .max_bytes = limits.account_bytes}}));
  std::string png = TRY(TRY(SourceFile::open(file.path(), "the plot")).read_text(0, SIZE_MAX));
  return Picture{
      .png = std::move(png), .summary = std::move(summary), .caveats = admitted.caveats()};
}

}  // namespace labport::workspace
