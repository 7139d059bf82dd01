// Splitting one piece of work among the machine's cores.
#pragma once

#include <cstddef>
#include <functional>

#include "base/error.h"

namespace labport {

// How many threads one piece of work should use.
[[nodiscard]] std::size_t worker_threads();

// Calls `step(0)` to `step(count - 1)`, begun in that order, on up to `threads` threads, the
// caller's among them. After a failure no further step begins, and the error of the earliest step
// that failed is returned, so the outcome does not depend on timing.
[[nodiscard]] Result<void> parallel_for(std::size_t count, std::size_t threads,
                                        const std::function<Result<void>(std::size_t)>& step);

}  // namespace labport
