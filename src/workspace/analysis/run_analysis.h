// Running an analysis on the result of a user's SQL: the server's side.
//
// An analysis is a `Spec` struct, which holds its column names and options, and a function in the
// worker (worker/analyzing.cpp lists them):
//
//   struct SurvivalSpec {
//     static constexpr std::string_view kName = "survival";
//     static constexpr std::array<std::string_view, 1> kTables{"curves"};
//     using Summary = SurvivalSummary;
//     std::string time;
//   };
//   Result<SurvivalSummary> analyze(AnalysisContext& context, const SurvivalSpec& spec);
//
// Both structs travel as JSON, so a number in them must be finite. An undefined one is an optional.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workspace/transaction.h"

namespace labport::workspace {

struct AnalysisCall {
  std::vector<std::string> queries;  // Each passes the gate.
  // Of the first table. The others are NAME_KEY. Without it, all get unguessable names.
  std::optional<std::string> name;
};

// New dataframes of the transaction. Each has `caveats`, and the lineage of all that was read.
struct AnalysisTables {
  std::map<std::string, Handle> handles;  // By key, for those that the analysis wrote.
  Caveats caveats;                        // Of the columns read, and the analysis's own.

  [[nodiscard]] Omittable<Handle> if_written(const std::string& key) const {
    const auto found = handles.find(key);
    return found != handles.end() ? Omittable<Handle>(found->second) : std::nullopt;
  }
};

template <class Summary>
struct Analyzed {
  Summary summary;
  AnalysisTables tables;
};

[[nodiscard]] Result<Analyzed<json::object>> run_named_analysis(
    Transaction& transaction, const AnalysisCall& call, std::string_view analysis,
    std::span<const std::string_view> table_keys, json::object spec);

// Checks the names before any work. A query may go without giving rows for as long as any query may
// run, and the whole has the time limit of an analysis. Reports progress, and a stop ends it at
// once.
template <class Spec>
[[nodiscard]] Result<Analyzed<typename Spec::Summary>> run_analysis(Transaction& transaction,
                                                                    const AnalysisCall& call,
                                                                    const Spec& spec) {
  Analyzed<json::object> done = TRY(
      run_named_analysis(transaction, call, Spec::kName, Spec::kTables, to_json(spec).as_object()));
  return Analyzed<typename Spec::Summary>{
      .summary = from_json<typename Spec::Summary>(json::value(std::move(done.summary))),
      .tables = std::move(done.tables)};
}

}  // namespace labport::workspace
