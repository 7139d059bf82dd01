// Replaces a filter that servers ignore or lack with one that they apply and that rows show.
#pragma once

#include "brapi/query/find_rows.h"

namespace labport::brapi {

// Trials and programs become their studies: servers ignore them on /observations. False if there
// are none, and so nothing to ask.
[[nodiscard]] Result<bool> expand_observation_filters(const Connection& connection, RowQuery& query,
                                                      Caveats& caveats, const Work& work);

// The same for germplasm, where the dialect ignores trials and programs there.
[[nodiscard]] Result<bool> expand_germplasm_filters(const Connection& connection, RowQuery& query,
                                                    Caveats& caveats, const Work& work);

// The standard has no study filter for images, so those of the study's units are taken.
[[nodiscard]] Result<void> expand_image_filters(const Connection& connection, RowQuery& query,
                                                Caveats& caveats, const Work& work);

// The standard has no germplasm filter for calls, so germplasm become their call sets. False if
// there are none.
[[nodiscard]] Result<bool> expand_call_filters(const Connection& connection, RowQuery& query,
                                               Caveats& caveats, const Work& work);

}  // namespace labport::brapi
