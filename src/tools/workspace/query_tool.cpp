// dataframe_query.
#include <algorithm>

#include "base/json.h"
#include "db/names.h"
#include "tools/workspace/workspace_tools.h"
#include "workspace/sql/queries.h"

namespace labport::tools {
namespace {

struct QueryArgs {
  Arg<std::string> sql{"One read-only DuckDB query. Dataframes are tables.", {.min = 1}};
  Arg<std::optional<std::string>> registerAs{"Keep the whole result as a dataframe of this name."};
  Arg<std::optional<std::int64_t>> preview{"Most rows to show.", {.min = 1, .max = 1000}};
  Arg<std::optional<std::int64_t>> rowLimit{"Most rows to show, up to the server's cap.",
                                            {.min = 1}};
};

struct QueryResult {
  std::int64_t rowCount = 0;
  std::vector<workspace::SqlColumn> columns;
  std::vector<json::object> rows;
  Omittable<std::string> dataframe;
  Omittable<bool> truncated;  // Not every row is shown.
  Omittable<std::int64_t> shown;
  Omittable<std::int64_t> cap;
  Omittable<std::string> notice;
  Inline<OmittableCaveatKeys> caveats;
};

// Drops rows, and columns if they alone are too many, until the result fits. Returns how many
// columns it dropped.
std::size_t fit_to_budget(QueryResult& result, std::size_t budget) {
  constexpr std::size_t kNoticeBytes = 700;  // For the keys that say what was left out.
  std::vector<json::object> rows = std::exchange(result.rows, {});
  const std::size_t all_columns = result.columns.size();
  if (to_text(to_json(result)).size() + kNoticeBytes > budget) {
    result.columns = workspace::first_columns(result.columns, {}, budget / 2).columns;
    return all_columns - result.columns.size();
  }
  std::size_t bytes = to_text(to_json(result)).size() + kNoticeBytes;
  for (json::object& row : rows) {
    bytes += to_text(row).size() + 1;
    if (bytes > budget) break;
    result.rows.push_back(std::move(row));
  }
  return 0;
}

Result<QueryResult> query(WorkspaceTools& tools, const QueryArgs& args, runtime::Call& call) {
  workspace::Transaction& transaction = sql_transaction(tools, call);
  const workspace::Limits& limits = transaction.config().limits;
  const std::int64_t cap =
      std::min({args.preview->value_or(limits.inline_rows),
                args.rowLimit->value_or(limits.inline_rows), limits.inline_rows});
  const auto budget = *args.preview || *args.rowLimit ? std::nullopt : call.result_budget();
  const std::int64_t max_bytes =
      budget ? std::min(static_cast<std::int64_t>(*budget), limits.inline_bytes)
             : limits.inline_bytes;

  workspace::DataframePtr saved;
  if (*args.registerAs) {
    saved = TRY(workspace::DataframeBuilder::from_query(transaction, *args.sql, **args.registerAs));
  }
  // What is shown must be what was kept, even of a query with random() in it.
  const std::string sql =
      saved ? fmt::format("FROM {} LIMIT {}", db::sql_name(saved->name), cap) : *args.sql;
  auto [page, caveats] = TRY(workspace::fetch_rows(transaction, sql, cap, max_bytes));
  if (saved && call.caller().shared) caveats.warn(std::string(workspace::kGuessableNameWarning));
  QueryResult result{.rowCount = saved ? saved->row_count : page.row_count,
                     .columns = std::move(page.columns),
                     .rows = std::move(page.rows),
                     .caveats = caveats.omittable_keys()};
  if (saved) result.dataframe = saved->name;
  const std::size_t hidden_columns = budget ? fit_to_budget(result, *budget) : 0;

  const std::int64_t shown = std::ssize(result.rows);
  if (shown == result.rowCount && hidden_columns == 0) return result;
  result.truncated = true;
  result.shown = shown;
  result.cap = cap;
  result.notice = fmt::format(
      "Only {} of {} rows are shown{}{}. {}{}", shown, result.rowCount,
      hidden_columns > 0 ? fmt::format(", and {} columns are not named", hidden_columns) : "",
      shown < cap ? fmt::format(", as more would pass {} bytes", max_bytes) : "",
      saved ? "The new dataframe has them all."
            : "Aggregate, page with LIMIT and OFFSET, or keep them all with registerAs.",
      budget && shown < cap ? " Fewer columns, or a rowLimit, show more at once." : "");
  return result;
}

}  // namespace

runtime::Tool query_tool(runtime::ToolInfo info, WorkspaceTools& tools) {
  info.description =
      "Run one DuckDB SELECT, DESCRIBE, SUMMARIZE, PIVOT or UNPIVOT on dataframes. It reads no "
      "files. rowCount is the full count. BIGINT and "
      "DECIMAL values come as strings.";
  info.effect = runtime::Effect::creates;
  return runtime::make_tool(std::move(info), tools, query);
}

}  // namespace labport::tools
