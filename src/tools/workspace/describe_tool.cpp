// dataframe_describe.
#include <algorithm>
#include <ranges>

#include "base/dates.h"
#include "base/json.h"
#include "base/text.h"
#include "runtime/fit_result.h"
#include "tools/workspace/workspace_tools.h"
#include "workspace/reasons.h"

namespace labport::tools {
namespace {

using runtime::json_bytes;
using Budget = std::optional<std::size_t>;

// The replaced BrAPI server has no project.
struct BrapiDescribeArgs {
  Arg<std::optional<std::string>> dataframe{"A tableName. Leave it out to list all.", {.min = 1}};
  Arg<std::int64_t> offset{"A nextOffset.", 0, {.min = 0}};
  Arg<bool> full{"Shorten nothing.", false};
};

struct DescribeArgs {
  Arg<std::optional<std::string>> dataframe{"A tableName. Leave it out to list all.", {.min = 1}};
  Arg<std::int64_t> offset{"A nextOffset.", 0, {.min = 0}};
  Arg<bool> saved{"Saved ones only.", false};
  Arg<bool> full{"Shorten nothing.", false};
};

struct ColumnReport {
  std::string name;
  std::string type;
  bool nullable = true;
};

struct ProvenanceReport {
  std::string source;   // The tool that made it.
  std::string baseUrl;  // Empty for local data.
  json::value query;    // That tool's arguments.
  std::string createdAt;
  std::string expiresAt;  // Empty for a saved dataframe.
};

struct TableReport {
  std::string name;
  std::int64_t rowCount = 0;
  std::vector<ColumnReport> columns;
  Omittable<std::map<std::string, std::string>> columnLegend;
  Omittable<std::int64_t> columnCount;  // Only when `columns` does not have them all.
  std::int64_t approxSizeBytes = 0;
  Omittable<bool> saved;
  Omittable<std::string> savedAt;
  Omittable<std::string> note;
  ProvenanceReport provenance;
  std::vector<LineageStep> lineage;
  Omittable<std::string> notice;
  Inline<OmittableCaveatKeys> caveats;
};

struct Description {
  std::vector<TableReport> tables;
  // Of the next dataframe in a list, or of the next column of one dataframe.
  Omittable<std::int64_t> nextOffset;
  Inline<OmittableCaveatKeys> caveats;  // About saved dataframes that could not be listed.
};

// Cuts a step's long arguments and its list of inputs. Returns whether it had to.
bool shorten_step(LineageStep& step, std::size_t max_bytes) {
  bool shortened = false;
  const std::size_t argument_bytes =
      max_bytes / 2 / std::max<std::size_t>(1, step.arguments.size());
  for (json::key_value_pair& argument : step.arguments) {
    if (json_bytes(step.arguments) <= max_bytes / 2) break;
    const json::value& value = argument.value();
    const std::string text = scalar_text(value);
    if (text.size() <= argument_bytes) continue;
    argument.value() = shorten(text, argument_bytes);
    shortened = true;
  }
  std::size_t bytes = 0;
  const auto too_many = std::ranges::find_if(
      step.inputs, [&](const auto& input) { return (bytes += json_bytes(input)) > max_bytes / 2; });
  shortened |= too_many != step.inputs.end();
  step.inputs.erase(too_many, step.inputs.end());
  return shortened;
}

// The latest steps that fit a third of the budget.
void add_lineage(TableReport& table, const Lineage& lineage, Budget budget) {
  const std::vector<const LineageStep*> steps = lineage.steps();
  bool shortened = false;
  std::size_t bytes = 0;
  for (const LineageStep* whole : steps | std::views::reverse) {
    LineageStep step = *whole;
    if (budget) {
      shortened |= shorten_step(step, *budget / 8);
      bytes += json_bytes(step);
      if (bytes > *budget / 3 && !table.lineage.empty()) break;
    }
    table.lineage.push_back(std::move(step));
  }
  std::ranges::reverse(table.lineage);
  if (shortened || table.lineage.size() < steps.size()) {
    table.notice = fmt::format(
        "The lineage is shortened, and has the last {} of {} steps. Pass `full` for all of it.",
        table.lineage.size(), steps.size());
  }
}

TableReport report_of(const workspace::Dataframe& dataframe, std::size_t first_column,
                      Budget budget) {
  const auto rest =
      std::span(dataframe.columns).subspan(std::min(first_column, dataframe.columns.size()));
  workspace::ShownColumns shown = workspace::first_columns(
      rest, dataframe.legend, budget.transform([](auto all) { return all / 3; }));
  TableReport table{.name = dataframe.name,
                    .rowCount = dataframe.row_count,
                    .columnLegend = std::move(shown.legend),
                    .approxSizeBytes = dataframe.size_bytes,
                    .caveats = dataframe.caveats.omittable_keys()};
  for (const auto& [name, type] : shown.columns) table.columns.emplace_back(name, type);
  if (shown.columns.size() < dataframe.columns.size())
    table.columnCount = std::ssize(dataframe.columns);
  if (!budget) table.caveats.fields.warnings = unless_empty(dataframe.caveats.unmerged_warnings());
  add_lineage(table, *dataframe.lineage, budget);
  const LineageStep& last = table.lineage.back();
  table.provenance = {.source = last.tool,
                      .baseUrl = last.inputs.empty() ? "" : last.inputs.front().url.value_or(""),
                      .query = last.arguments,
                      .createdAt = iso_time(dataframe.created_at),
                      .expiresAt = dataframe.is_saved() ? "" : iso_time(dataframe.expires_at)};
  if (dataframe.stored && dataframe.stored->is_saved) {
    table.saved = true;
    table.savedAt = iso_time(dataframe.stored->saved_at);
    if (!dataframe.stored->note.empty()) table.note = dataframe.stored->note;
  }
  return table;
}

Description describe_one(const workspace::Dataframe& dataframe, std::size_t offset, Budget budget) {
  Description description{.tables = {report_of(dataframe, offset, budget)}};
  offset += description.tables.front().columns.size();
  if (offset < dataframe.columns.size()) description.nextOffset = static_cast<std::int64_t>(offset);
  return description;
}

// The owner's dataframes, and then the saved ones.
Result<Description> describe_all(workspace::Transaction& transaction, bool only_saved,
                                 std::int64_t start, Budget budget) {
  constexpr std::size_t kOuterKeyBytes = 100;
  Description description;
  Caveats caveats;
  std::int64_t offset = start;
  std::size_t bytes = kOuterKeyBytes;
  const auto add = [&](const Result<workspace::DataframePtr>& dataframe) {
    std::optional<TableReport> table;
    if (dataframe) table = report_of(**dataframe, 0, budget);
    bytes += table ? json_bytes(*table) + 1 : json_bytes(dataframe.error().message) + 1;
    if (budget && bytes > *budget && offset > start) {
      description.nextOffset = offset;
      return false;
    }
    if (table) description.tables.push_back(*std::move(table));
    if (!dataframe) caveats.warn(dataframe.error().message);
    ++offset;
    return true;
  };

  std::vector<workspace::DataframePtr> own;
  if (!only_saved) own = TRY(transaction.list());
  if (const auto saved = transaction.saved();
      std::ranges::all_of(own | std::views::drop(offset), add) && saved) {
    const Result<void> listed = saved->list(add, offset - std::ssize(own));
    if (!listed && only_saved) return std::unexpected(listed.error());
    if (!listed) TRY(caveats.warn_unless_cancelled(listed.error(), "the saved dataframes"));
  }
  description.caveats.fields.warnings = unless_empty(caveats.unmerged_warnings());
  return description;
}

template <class Args>
Result<Description> describe(WorkspaceTools& tools, const Args& args, runtime::Call& call) {
  bool only_saved = false;
  if constexpr (std::same_as<Args, DescribeArgs>) only_saved = *args.saved;
  workspace::Transaction& transaction = sql_transaction(tools, call);
  const Budget budget = *args.full ? std::nullopt : call.result_budget();
  if (!*args.dataframe) return describe_all(transaction, only_saved, *args.offset, budget);
  const std::string& name = **args.dataframe;
  const auto dataframe = TRY(only_saved ? transaction.find_saved(name)
                                        : transaction.find(name, workspace::kDataframeNotFound));
  return describe_one(*dataframe, static_cast<std::size_t>(*args.offset), budget);
}

}  // namespace

runtime::Tool describe_tool(runtime::ToolInfo info, WorkspaceTools& tools) {
  info.description =
      "List dataframes, or describe one: columns and types, rows, warnings, lineage and expiry. "
      "Call it before writing SQL.";
  if (info.name.starts_with("brapi_")) {
    return runtime::make_tool(std::move(info), tools, describe<BrapiDescribeArgs>);
  }
  return runtime::make_tool(std::move(info), tools, describe<DescribeArgs>);
}

}  // namespace labport::tools
