// A lineage as JSON that means the same in another process and another folder. Saved dataframes
// and recipes both hold it, and docs/recipes.md gives its format.
#pragma once

#include "base/data_root.h"
#include "base/lineage.h"
#include "base/work.h"

namespace labport::workspace {

inline constexpr Reason kInvalidRecipe{
    .id = "invalid_recipe",
    .code = ErrorCode::validation,
    .hint = "Export the recipe again, with dataframe_export and the format recipe."};

// The step without credentials or absolute paths. A file under `root` is named relative to that,
// and any other by its own name alone. `root` may be null.
[[nodiscard]] LineageStep portable_step(LineageStep step, const DataRoot* root);

// Every step once, made portable, each after those that it read. It hashes each input file that has
// no digest yet, which takes as long as reading it.
[[nodiscard]] Result<json::array> record_steps(const Lineage& lineage, const DataRoot* root,
                                               const Work& work);

// The lineage of the last step. `steps` may come from anyone: fails with `invalid_recipe`.
[[nodiscard]] Result<Lineage::Ptr> lineage_from_steps(const json::array& steps);

}  // namespace labport::workspace
