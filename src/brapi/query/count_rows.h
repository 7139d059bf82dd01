#pragma once

#include <optional>

#include "brapi/query/find_rows.h"

namespace labport::brapi {

// The total that the server states for the requests of `query`, unchecked. Nothing if it states
// none, or fails. It costs one request, so only the first listing of several is counted.
[[nodiscard]] std::optional<std::int64_t> stated_total(const Connection& connection,
                                                       const RowQuery& query, const Work& work);

// How many rows pass `filters`, by the server's total, without fetching them. The total is checked
// against the last page and the one after it, and the filters against the rows seen. Nothing, and
// a warning, where it proves wrong or cannot be had. Only a cancellation fails.
[[nodiscard]] Result<std::optional<std::int64_t>> count_rows(const Connection& connection,
                                                             std::string_view entity,
                                                             const json::object& filters,
                                                             Caveats& caveats, const Work& work);

}  // namespace labport::brapi
