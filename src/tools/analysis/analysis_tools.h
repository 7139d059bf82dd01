// The analysis toolset: statistics on the result of any SQL query.
#pragma once

#include <functional>

#include "runtime/registry.h"

namespace labport::workspace {
class Transaction;
}

namespace labport::tools {

// What the handlers share. It must outlive the registry's use.
struct AnalysisTools {
  // The call's transaction, in which sources are tables too.
  std::function<workspace::Transaction&(runtime::Call&)> sql_transaction;
};

void add_analysis_tools(runtime::Registry& registry, AnalysisTools& tools);

}  // namespace labport::tools
