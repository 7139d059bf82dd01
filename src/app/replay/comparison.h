// Compares a replay with its recipe: first the inputs, then the result.
#pragma once

#include "app/replay/replayer.h"
#include "workspace/recipe/recipe.h"

namespace labport::app {

// Each is a sentence that begins with the input's name.
struct InputChanges {
  std::vector<std::string> changed;
  std::vector<std::string> unknown;  // Files of which the recipe has no digest.
};

// It hashes the files that the replay read.
[[nodiscard]] Result<InputChanges> compare_inputs(const Replay& replay, const Work& work);

// A sentence on how the tables differ, or nothing if they are the same.
//
// The order of rows and the last digits of sums vary from run to run. But where an input may have
// changed, that could be the cause instead, so less is then allowed.
[[nodiscard]] std::optional<std::string> result_difference(const workspace::Recipe& recipe,
                                                           const workspace::TableIdentity& now,
                                                           const InputChanges& inputs);

}  // namespace labport::app
