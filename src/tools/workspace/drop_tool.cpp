// dataframe_drop.
#include "tools/common/transaction.h"
#include "tools/workspace/workspace_tools.h"

namespace labport::tools {
namespace {

// The replaced BrAPI server has no project.
struct BrapiDropArgs {
  Arg<std::string> dataframe{"A tableName.", {.min = 1}};
};

struct DropArgs {
  Arg<std::string> dataframe{"A tableName.", {.min = 1}};
  Arg<bool> saved{"Delete the saved one of that name instead.", false};
};

struct Dropped {
  std::string dataframe;
  bool dropped = false;
  Omittable<std::string> notice;
};

Result<Dropped> drop_unsaved(WorkspaceTools& tools, const BrapiDropArgs& args,
                             runtime::Call& call) {
  return Dropped{.dataframe = *args.dataframe,
                 .dropped = TRY(transaction_of(tools.workspace, call).drop(*args.dataframe))};
}

Result<Dropped> drop(WorkspaceTools& tools, const DropArgs& args, runtime::Call& call) {
  workspace::Transaction& transaction = transaction_of(tools.workspace, call);
  const std::string& name = *args.dataframe;
  Dropped result{
      .dataframe = name,
      .dropped = TRY(*args.saved ? transaction.drop_saved(name) : transaction.drop(name))};
  const auto saved = transaction.saved();
  if (!*args.saved && saved && saved->contains(name).value_or(false)) {
    result.notice = "The saved dataframe of that name stays. It goes only with `saved: true`.";
  } else if (transaction.has_saved_cohort(name)) {
    result.notice = "The saved cohort of that name stays. save_cohort deletes it, with `drop`.";
  }
  return result;
}

}  // namespace

runtime::Tool drop_tool(runtime::ToolInfo info, WorkspaceTools& tools) {
  info.description = "Delete a dataframe, to free its name and its space. Its exports stay.";
  info.effect = runtime::Effect::destructive;
  if (info.name.starts_with("brapi_"))
    return runtime::make_tool(std::move(info), tools, drop_unsaved);
  return runtime::make_tool(std::move(info), tools, drop);
}

}  // namespace labport::tools
