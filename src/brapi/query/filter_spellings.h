// How to ask a server for a filter whose values it does not take as the standard has them.
#pragma once

#include <optional>
#include <vector>

#include "brapi/connection/dialect.h"
#include "brapi/query/filters.h"

namespace labport::brapi {

// Sets of GET parameters, each for a listing of its own. Together they bring every row that is
// wanted, and maybe others. If there are none, the request is not narrowed.
using Alternatives = std::vector<json::object>;

// What is sent in place of `filter`, which is one of `filters`. Nothing if it is sent as usual.
[[nodiscard]] std::optional<Alternatives> spellings_in_get(const Dialect& dialect,
                                                           const EntitySpec& entity,
                                                           const Filter& filter,
                                                           const Filters& filters);

}  // namespace labport::brapi
