// brapi_federated_find: one finder's question, put to several servers at once.
#include <algorithm>

#include "base/parallel.h"
#include "brapi/query/merged_rows.h"
#include "tools/brapi/find_call.h"
#include "tools/brapi/result_budget.h"

namespace labport::tools::breeding {
namespace {

constexpr std::size_t kMostAliases = 32;  // Each has a thread, and its rows wait in memory.

struct FederatedQueryArgs {
  Arg<std::string> entity{"Whose brapi_find tool.",
                          {.choices = {"studies", "germplasm", "observations"}}};
  ObjectArg filters{"Its arguments, but for alias and loadLimit."};
};

struct FederatedFindArgs {
  Arg<std::vector<std::string>> aliases{"Connections.", {.min = 1}};
  Arg<FederatedQueryArgs> query{"The same for each."};
  IntegerArg loadLimit = load_limit_arg();
};

BOOST_DEFINE_FIXED_ENUM_CLASS(CoverageStatus, std::uint8_t, complete, partial, failed)

struct SourceError {
  std::int64_t code = 0;
  std::string reason;
  std::string message;
  std::string recovery;
};

struct Coverage {
  std::string alias;
  CoverageStatus status = CoverageStatus::failed;
  Omittable<std::int64_t> matchedCount;
  Omittable<std::int64_t> rowsScanned;
  Omittable<std::vector<std::string>> warnings;
  Omittable<SourceError> error;
};

struct FederatedFindResult {
  std::string entity;
  std::vector<json::value> results;
  std::int64_t collectedCount = 0;
  std::int64_t mergedCount = 0;
  bool complete = false;
  std::vector<Coverage> coverage;
  Omittable<workspace::Handle> dataframe;
  Omittable<std::string> notice;
  Inline<CaveatKeys> caveats;
};

struct ServerAnswer {
  std::string base_url;
  std::int64_t scanned = 0;
  Caveats caveats;
};

Result<FindRequest> read_federated_query(const FederatedQueryArgs& query) {
  const json::object filters = query.filters->value_or(json::object());
  for (const std::string_view key : {"alias", "loadLimit"}) {
    if (filters.contains(key)) return fail(kInvalidArguments, "query.filters cannot have {}.", key);
  }
  Result<FindRequest> request = read_find_request(*query.entity, filters);
  if (!request) request.error().message.insert(0, "In query.filters: ");
  return request;
}

Result<ServerAnswer> ask_server(BrapiTools& tools, const FindRequest& request, const Call& call,
                                brapi::ServerRows& rows) {
  const Work work = call.work().silent();
  const brapi::ConnectionPtr connection =
      TRY(tools.connections.find(call.caller(), rows.alias(), work));
  ServerAnswer answer{.base_url = connection->endpoint->target().base.text};
  brapi::RowQuery query = request.query(answer.caveats);
  brapi::UnmatchedValues unmatched(query.filters);
  if (request.prepare && !TRY(request.prepare(*connection, query, answer.caveats, work)))
    return answer;
  const auto take = [&](const json::object& row) -> Result<void> {
    unmatched.add_row(row);
    rows.add(row);
    return {};
  };
  const brapi::FetchedRows found = TRY(find_rows(*connection, query, take, work));
  answer.scanned = found.scanned;
  answer.caveats.append(found.caveats);
  unmatched.report(answer.caveats);
  return answer;
}

// Adds what a reader of all the rows must know of this server's to `caveats`.
Coverage coverage_of(const brapi::ServerRows& rows, const Result<ServerAnswer>& answer,
                     Caveats& caveats) {
  if (!answer) {
    const Error& error = answer.error();
    caveats.add({.severity = Severity::missing_rows,
                 .kind = "server_failed",
                 .subject = rows.alias(),
                 .text = "none of its rows are here. " + error.message});
    return {.alias = rows.alias(),
            .error = SourceError{.code = std::to_underlying(error.reason.code),
                                 .reason = std::string(error.reason.id),
                                 .message = error.message,
                                 .recovery = std::string(error.reason.hint)}};
  }
  for (Caveat caveat : answer->caveats.all()) {
    caveat.subject = caveat.subject.empty() ? rows.alias() : rows.alias() + ": " + caveat.subject;
    caveats.add(std::move(caveat));
  }
  return {
      .alias = rows.alias(),
      .status = answer->caveats.incomplete() ? CoverageStatus::partial : CoverageStatus::complete,
      .matchedCount = std::ssize(rows.rows()),
      .rowsScanned = answer->scanned,
      .warnings = answer->caveats.warnings()};
}

Result<FederatedFindResult> federated_find(BrapiTools& tools, const FederatedFindArgs& args,
                                           Call& call) {
  const FindRequest request = TRY(read_federated_query(*args.query));
  std::vector<brapi::ServerRows> servers;
  for (const std::string& alias : *args.aliases) {
    if (std::ranges::contains(servers, alias, &brapi::ServerRows::alias)) continue;
    if (servers.size() == kMostAliases)
      return fail(kInvalidArguments, "aliases has more than {} connections.", kMostAliases);
    servers.emplace_back(alias, *request.entity);
  }
  std::vector<Result<ServerAnswer>> answers(servers.size());
  TRY(parallel_for(servers.size(), servers.size(), [&](std::size_t i) {
    answers[i] = ask_server(tools, request, call, servers[i]);
    if (!answers[i]) servers[i] = {servers[i].alias(), *request.entity};
    return call.work().check();
  }));

  FederatedFindResult result{.entity = *args.query->entity};
  Caveats caveats;
  std::vector<std::string> base_urls;
  for (std::size_t i = 0; i < servers.size(); ++i) {
    result.coverage.push_back(coverage_of(servers[i], answers[i], caveats));
    result.collectedCount += std::ssize(servers[i].rows());
    if (answers[i]) base_urls.push_back(answers[i]->base_url);
  }
  ResultTable table(tools, std::move(base_urls), call);
  // The coverage repeats the warnings, so it takes its room from the rows.
  const std::size_t inline_bytes = tools.connections.settings().limits.inline_bytes;
  const std::size_t coverage_bytes = to_text(to_json(result.coverage)).size();
  brapi::RowCollector rows =
      table.collector(*args.loadLimit, inline_bytes - std::min(inline_bytes, coverage_bytes));
  TRY(merge_rows(servers, [&](const brapi::MergedRow& row) -> Result<void> {
    TRY(call.work().check());
    ++result.mergedCount;
    return rows.add_item(to_json(row));
  }));
  result.dataframe = TRY(table.finish(rows, "pui sources conflicts", caveats));
  result.results = std::move(rows.shown());
  result.complete = !caveats.incomplete();
  result.caveats = caveats.keys();
  if (std::ssize(result.results) < result.mergedCount)
    result.notice = fmt::format("{} rows are shown, and the dataframe has {}.",
                                result.results.size(), result.mergedCount);
  return result;
}

}  // namespace

void add_federated_find_tool(runtime::Registry& registry, BrapiTools& tools) {
  runtime::ToolInfo info = read_tool_info(
      "federated_find",
      "Search several connections at once. Lines with an equal PUI merge. Check `coverage`.");
  info.background = true;
  registry.add(within_budget(tools, runtime::make_tool(std::move(info), tools, federated_find)));
}

}  // namespace labport::tools::breeding
