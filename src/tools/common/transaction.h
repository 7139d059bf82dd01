// What a tool needs to make or read dataframes.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/args.h"
#include "runtime/call.h"
#include "workspace/store/dataframe_builder.h"
#include "workspace/transaction.h"

namespace labport::tools {

// The call's one transaction, which the runner commits if the call succeeds.
[[nodiscard]] inline workspace::Transaction& transaction_of(workspace::Workspace& workspace,
                                                            runtime::Call& call) {
  if (call.changes() == nullptr) {
    workspace::CallContext context{
        .caller = call.caller(), .work = call.work(), .result_budget = call.result_budget()};
    const runtime::CalledTool* tool = call.tool();
    context.tool = tool != nullptr ? tool->name : "";
    context.arguments = [tool] { return tool != nullptr ? tool->arguments() : json::object(); };
    context.needs_dataframe = call.needs_dataframe();
    call.set_changes(std::make_unique<workspace::Transaction>(workspace, std::move(context)));
  }
  return dynamic_cast<workspace::Transaction&>(*call.changes());
}

// The `name` argument of every loader.
using NameArg = Arg<std::optional<std::string>>;
[[nodiscard]] inline NameArg dataframe_name_arg() { return NameArg("Its tableName."); }

}  // namespace labport::tools
