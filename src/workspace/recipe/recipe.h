// A recipe: the steps that made a table, and enough about the table to know it again. It has none
// of the rows. docs/recipes.md gives the format of its file.
#pragma once

#include "workspace/export/requests.h"
#include "workspace/transaction.h"

namespace labport::workspace {

struct Recipe {
  Lineage::Ptr lineage;
  TableIdentity result;
};

// `steps` are from record_steps().
[[nodiscard]] std::string recipe_text(const json::array& steps, const TableIdentity& result,
                                      const Caveats& caveats);

// The file may come from anyone. Fails with `invalid_recipe`.
[[nodiscard]] Result<Recipe> read_recipe(const SourceFile& file);

// Fails with `cannot_replay` unless the step only reads.
[[nodiscard]] Result<void> check_replayable(const LineageStep& step);

// Reads every row. The dataframe need not have a name in the workspace.
[[nodiscard]] Result<TableIdentity> identify(Transaction& transaction, const Dataframe& dataframe);

}  // namespace labport::workspace
