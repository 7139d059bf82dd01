// Any bytes as a recipe: if it is read, then it can be written, and that reads back the same.
#include "workspace/recipe/recipe.h"

#include "fuzz/target.h"
#include "workspace/recipe/recorded_steps.h"

namespace labport::fuzz {
namespace {

Result<std::string> rewritten(std::string_view text) {
  const workspace::Recipe recipe = TRY(workspace::read_recipe(file_of(text)));
  for (const Lineage* node : recipe.lineage->nodes()) {
    std::ignore = accepted(workspace::check_replayable(node->last_step()));
  }
  return recipe_text(TRY(workspace::record_steps(*recipe.lineage, nullptr, {})), recipe.result, {});
}

}  // namespace

void try_input(std::string_view input) {
  const Result<std::string> once = rewritten(input);
  if (!accepted(once)) return;
  require_same(rewritten(*once).value_or("refused"), *once, "a written recipe reads back");
}

}  // namespace labport::fuzz
