#include "app/replay/replayer.h"

#include "base/crypto.h"
#include "base/json.h"
#include "base/text.h"
#include "brapi/connection/aliases.h"
#include "brapi/reasons.h"
#include "tools/common/transaction.h"
#include "tools/workspace/table_options.h"
#include "workspace/reasons.h"
#include "workspace/recipe/recipe.h"

namespace labport::app {
namespace {

using workspace::DataframePtr;
using workspace::kCannotReplay;

// One call of a tool. Steps that took different dataframes from it share it.
struct PlannedCall {
  std::size_t readers = 0;  // Steps yet to run that need its dataframes.
  std::optional<Result<std::vector<DataframePtr>>> made;
};

std::string call_key(const Lineage& node) {
  const LineageStep& step = node.last_step();
  // Two files of one name may have come from --table, so each such step is a call of its own.
  if (step.tool == "load_table") return fmt::format("{}", fmt::ptr(&node));
  std::string key =
      fmt::format("{} {} {}", step.tool, to_text(step.arguments), step.output.value.was_required);
  for (const LineageInput& input : step.inputs)
    key += to_text(to_json(input.dataframe.value_or("")));
  for (const Lineage::Ptr& parent : node.parents())
    key += fmt::format(" {}", fmt::ptr(parent.get()));
  return key;
}

std::string alias_of(const LineageStep& step) {
  return std::string(string_at(step.arguments, "alias").value_or("default"));
}

std::string url_of(const LineageStep& step) {
  return step.inputs.empty() ? "URL" : step.inputs.front().url.value_or("URL");
}

// The flag that would give a step its source.
std::unexpected<Error> source_not_given(const LineageStep& step) {
  std::string flag = "--data FOLDER";
  if (step.tool == "load_table") flag += fmt::format(", or --table {}=FILE", step.dataframe);
  if (step.tool == "load_catalogue") {
    flag = fmt::format("--catalogue {}=PATH, or its server",
                       string_at(step.arguments, "catalogueId").value_or("ID"));
  }
  if (step.tool.starts_with("brapi_")) {
    flag = fmt::format("--brapi {}={}", alias_of(step), url_of(step));
  }
  return fail(kCannotReplay, "Its source was not given. Pass {}.", flag);
}

class Replayer {
 public:
  Replayer(Server& server, const ReplaySources& sources, const Work& work)
      : server_(server), sources_(sources), work_(work) {}

  Result<Replay> run(const Lineage& lineage) {
    const std::vector<const Lineage*> nodes = lineage.nodes();
    TRY(plan(nodes));
    table_paths_ = TRY(match_table_flags(sources_.tables, lineage, work_));
    Replay replay;
    for (const Lineage* node : nodes) {
      ReplayedStep& step = replay.steps.emplace_back(&node->last_step());
      PlannedCall& call = *call_of_.at(node);
      if (!call.made) {
        const std::optional<NamedTables> inputs = inputs_of(*node);
        if (!inputs) continue;
        call.made = make_call(node->last_step(), *inputs);
        TRY(work_.check());
        if (!*call.made) step.failure = call.made->error();
      }
      replay.result = table_of(*node);
      if (replay.result) {
        step.now = replay.result->lineage->last_step();
      } else if (*call.made) {
        step.failure =
            fail(workspace::kDataframeNotFound, "It no longer gives this table.").error();
      }
      release_inputs(*node);
    }
    if (!replay.steps.back().now) replay.result = nullptr;
    return replay;
  }

 private:
  using NamedTables = std::map<std::string, DataframePtr>;  // By the name in lower case.

  Result<void> plan(std::span<const Lineage* const> nodes) {
    for (const Lineage* node : nodes) {
      TRY(workspace::check_replayable(node->last_step()));
      call_of_[node] = &calls_[call_key(*node)];
      for (const Lineage::Ptr& parent : node->parents()) ++call_of_.at(parent.get())->readers;
      ++call_of_[node]->readers;  // Itself.
    }
    return {};
  }

  // So that a long recipe does not keep every table on disk.
  void release_inputs(const Lineage& node) {
    const auto release = [](PlannedCall& call) {
      if (--call.readers == 0 && call.made && *call.made) (*call.made)->clear();
    };
    for (const Lineage::Ptr& parent : node.parents()) release(*call_of_.at(parent.get()));
    release(*call_of_.at(&node));
  }

  [[nodiscard]] DataframePtr table_of(const Lineage& node) const {
    const PlannedCall& call = *call_of_.at(&node);
    if (!call.made || !*call.made) return nullptr;
    for (const DataframePtr& table : **call.made) {
      if (table->lineage->last_step().output.value.index == node.last_step().output.value.index) {
        return table;
      }
    }
    return nullptr;
  }

  // Nothing if one of them could not be made.
  [[nodiscard]] std::optional<NamedTables> inputs_of(const Lineage& node) const {
    NamedTables tables;
    auto parent = node.parents().begin();
    for (const LineageInput& input : node.last_step().inputs) {
      if (!input.dataframe) continue;
      const DataframePtr table = table_of(**parent++);
      if (!table) return std::nullopt;
      auto renamed = std::make_shared<workspace::Dataframe>(*table);
      renamed->name = *input.dataframe;
      tables[to_lower(*input.dataframe)] = std::move(renamed);
    }
    return tables;
  }

  Result<std::vector<DataframePtr>> load_table_flag(const LineageStep& step,
                                                    const std::string& path) {
    json::object arguments = arguments_for(step);
    arguments.erase("name");
    std::error_code absent;
    const SourceFile file = TRY(SourceFile::open(fs::canonical(path, absent), path));
    tables::Options options = TRY(tools::table_options_from(arguments));
    runtime::Call call({.owner = kLocalOwner}, work_);
    return std::vector{TRY(workspace::DataframeBuilder::from_table(
        tools::transaction_of(server_.workspace_tools().workspace, call), file, std::move(options),
        {}))};
  }

  [[nodiscard]] json::object arguments_for(const LineageStep& step) const {
    json::object arguments = step.arguments;
    if (step.tool == "dataframe_query") {
      arguments["registerAs"] = "df_" + random_id();
      arguments["preview"] = 1;
    }
    // This copy of a file may be marked as an export, where the author's was not.
    if (step.tool == "load_table") arguments.emplace("strip_apostrophes", false);
    // The same server may have another alias here.
    const bool has_one_server = step.tool.starts_with("brapi_") && !arguments.contains("aliases");
    if (!has_one_server || !sources_.brapi || is_configured(*sources_.brapi, alias_of(step))) {
      return arguments;
    }
    for (const std::string& alias : configured_aliases(*sources_.brapi)) {
      const Result<brapi::ServerTarget> target = resolve(*sources_.brapi, {.alias = alias});
      if (target && target->base.text == url_of(step)) arguments["alias"] = alias;
    }
    return arguments;
  }

  Result<std::vector<DataframePtr>> make_call(const LineageStep& step, const NamedTables& inputs) {
    if (table_paths_.contains(&step)) return load_table_flag(step, table_paths_.at(&step));
    const bool reads_files = step.tool.starts_with("load_") && step.tool != "load_catalogue";
    if (reads_files && !sources_.has_data_root) return source_not_given(step);
    const bool reads_catalogue = step.tool == "load_catalogue";
    if ((reads_catalogue && server_.catalogues() == nullptr) ||
        (step.tool.starts_with("brapi_") && !server_.registry().has_tool("brapi_connect"))) {
      return source_not_given(step);
    }
    server_.workspace_tools().source_tables = [inputs](runtime::Call& /*call*/) {
      const auto load = [inputs](const std::string& name) -> Result<DataframePtr> {
        const auto found = inputs.find(to_lower(name));
        return found != inputs.end() ? found->second : nullptr;
      };
      return workspace::Transaction::SourceTables{.load = load};
    };
    const Result<std::vector<DataframePtr>> made = run_tool(step, step.output.value.was_required);
    if (!made && made.error().is(brapi::kUnknownAlias)) return source_not_given(step);
    // Rows that were too many to show may be fewer now, or this server may show more.
    if (made && made->empty() && !step.output.value.was_required) return run_tool(step, true);
    return made;
  }

  // Takes the call's dataframes out of the workspace, which leaves every name free.
  Result<std::vector<DataframePtr>> run_tool(const LineageStep& step, bool require_dataframe) {
    runtime::Call call({.owner = kLocalOwner}, work_);
    if (require_dataframe) call.require_dataframe();
    TRY(server_.runner().run(step.tool, arguments_for(step), call));
    workspace::Transaction& transaction =
        tools::transaction_of(server_.workspace_tools().workspace, call);
    std::vector<DataframePtr> made = TRY(transaction.list());
    for (const DataframePtr& table : made) TRY(transaction.drop(table->name));
    return made;
  }

  Server& server_;
  const ReplaySources& sources_;
  const Work& work_;
  TablePaths table_paths_;
  std::map<std::string, PlannedCall> calls_;  // By call_key().
  std::map<const Lineage*, PlannedCall*> call_of_;
};

}  // namespace

Result<Replay> replay_steps(Server& server, const Lineage& lineage, const ReplaySources& sources,
                            const Work& work) {
  return Replayer(server, sources, work).run(lineage);
}

}  // namespace labport::app
