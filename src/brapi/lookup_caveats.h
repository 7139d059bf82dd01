// Passing on the caveats of a helper look-up, whose rows are not themselves the answer.
#pragma once

#include "base/caveats.h"

namespace labport::brapi {

// Only those that say that rows are missing. For a look-up whose warnings cannot affect the answer.
[[nodiscard]] inline Caveats only_missing_rows(const Caveats& caveats) {
  Caveats kept;
  for (const Caveat& caveat : caveats.all()) {
    if (caveat.severity == Severity::missing_rows) kept.add(caveat);
  }
  return kept;
}

}  // namespace labport::brapi
