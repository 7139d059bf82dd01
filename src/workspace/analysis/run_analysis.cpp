#include "workspace/analysis/run_analysis.h"

#include <algorithm>

#include "stats/reasons.h"
#include "workspace/analysis/request.h"
#include "workspace/reasons.h"
#include "workspace/sql/queries.h"
#include "workspace/store/dataframe_builder.h"

namespace labport::workspace {
namespace {

// A dataframe that the analysis may write.
struct PlannedTable {
  std::string key;
  DataframeBuilder::Name name;
  TempPath file;
};

Result<std::vector<PlannedTable>> plan_tables(Transaction& transaction, const AnalysisCall& call,
                                              std::span<const std::string_view> keys) {
  std::vector<PlannedTable> planned;
  for (const std::string_view key : keys) {
    DataframeBuilder::Name name = call.name;
    if (name && !planned.empty()) name = fmt::format("{}_{}", *name, key);
    TRY(check_new_name(transaction, name));
    TempPath file(TRY(transaction.folder()));
    planned.push_back({.key = std::string(key), .name = std::move(name), .file = std::move(file)});
  }
  return planned;
}

// Only the last still has its worker, as a transaction may hold one lease at a time.
Result<std::vector<AdmittedQuery>> admit_queries(Transaction& transaction,
                                                 std::span<const std::string> queries) {
  std::vector<AdmittedQuery> admitted;
  for (const std::string& sql : queries) {
    if (!admitted.empty()) const WorkerPool::Lease released = std::move(admitted.back().worker);
    admitted.push_back(TRY(admit_query(transaction, sql)));
  }
  return admitted;
}

// Takes the lease, so that the worker is free as soon as it has answered.
Result<AnalysisReply> ask_within_time_limits(const Transaction& transaction,
                                             WorkerPool::Lease worker, const Analyze& request) {
  const Limits& limits = transaction.config().limits;
  const Deadline end = Deadline::clock::now() + limits.analysis_timeout;
  bool query_limit_applies = false;
  const auto enter_stage = [&](std::string_view stage) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - Deadline::clock::now());
    query_limit_applies = stage == kReadingStage && limits.query_timeout < left;
    worker.restart_clock(query_limit_applies ? limits.query_timeout : left);
  };
  enter_stage(kReadingStage);
  Result<AnalysisReply> reply = worker.ask(request, [&](const Progress& progress) {
    enter_stage(progress.stage);
    transaction.context().work.report(progress);
  });
  if (reply || !reply.error().is(kQueryTimeout) || query_limit_applies) return reply;
  return fail(stats::kAnalysisTimeout, "The analysis was stopped after {} ms.",
              limits.analysis_timeout.count());
}

// No column of an analysis is a copy, so a caveat about a column that it read concerns all it
// gives.
Caveats caveats_of_analysis(std::span<const AdmittedQuery> admitted, const AnalysisReply& reply) {
  Caveats all(reply.caveats);
  for (std::size_t i = 0; i < admitted.size(); ++i) {
    const Caveats inherited = admitted[i].caveats(reply.columns_read.at(i));
    for (Caveat caveat : inherited.all()) {
      caveat.columns.clear();
      if (caveat.severity != Severity::note) all.add(std::move(caveat));
    }
  }
  return all;
}

}  // namespace

Result<Analyzed<json::object>> run_named_analysis(Transaction& transaction,
                                                  const AnalysisCall& call,
                                                  std::string_view analysis,
                                                  std::span<const std::string_view> table_keys,
                                                  json::object spec) {
  std::vector<PlannedTable> planned = TRY(plan_tables(transaction, call, table_keys));
  std::vector<AdmittedQuery> admitted = TRY(admit_queries(transaction, call.queries));
  Analyze request{.analysis = std::string(analysis),
                  .spec = std::move(spec),
                  .memory_bytes = transaction.config().limits.memory_bytes,
                  .output = {.max_bytes = DataframeBuilder::room(transaction)}};
  for (const PlannedTable& table : planned) request.output.paths[table.key] = table.file.path();
  Origin origin;
  for (const AdmittedQuery& one : admitted) {
    request.queries.push_back({.query = one.query, .text_numbers = one.text_numbers});
    for (const QuerySource& source : one.sources) {
      if (!std::ranges::contains(origin.dataframes, source.dataframe)) {
        origin.dataframes.push_back(source.dataframe);
      }
    }
  }
  AnalysisReply reply =
      TRY(ask_within_time_limits(transaction, std::move(admitted.back().worker), request));
  AnalysisTables tables{.caveats = caveats_of_analysis(admitted, reply)};
  for (PlannedTable& table : planned) {
    const auto written = reply.tables.find(table.key);
    if (written == reply.tables.end()) continue;
    const DataframePtr dataframe = TRY(DataframeBuilder::from_written(
        transaction, std::move(table.file), written->second, table.name, tables.caveats, origin));
    tables.handles[table.key] = transaction.handle_of(*dataframe);
  }
  return Analyzed<json::object>{.summary = std::move(reply.summary), .tables = std::move(tables)};
}

}  // namespace labport::workspace
