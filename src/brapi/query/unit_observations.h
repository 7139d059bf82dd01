// Observations read from their units, for a server whose /observations leaves out zeros.
#pragma once

#include <string_view>

#include "brapi/query/find_rows.h"

namespace labport::brapi {

// For rows of such a server's own list, unless a zero among them shows that it is mended.
inline constexpr std::string_view kZerosMissing =
    "This server's /observations leaves out every value of 0, so rows may be missing.";

// As find_rows() for a query of observations. Each row also has its unit's level and study name.
// Filters that units lack are applied here. If the units cannot be read, or hold no observations,
// the server's own list is used, and the result says that zeros may be missing.
[[nodiscard]] Result<FetchedRows> find_observations_in_units(const Connection& connection,
                                                             const RowQuery& query,
                                                             const TakeRow& take, const Work& work);

}  // namespace labport::brapi
