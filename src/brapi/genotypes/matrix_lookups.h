// Looks up what a matrix's ids stand for. What cannot be had goes to its caveats.
#pragma once

#include <string>

#include "brapi/genotypes/call_matrix.h"

namespace labport::brapi {

// Fills each variant's `site` from /variants.
[[nodiscard]] Result<void> fetch_variant_positions(const Connection& connection,
                                                   const std::string& variant_set,
                                                   CallMatrix& matrix, const Work& work);

// Fills each call set's `germplasm` from /callsets, or else from its sample in /samples.
[[nodiscard]] Result<void> fetch_call_set_germplasm(const Connection& connection,
                                                    const std::string& variant_set,
                                                    CallMatrix& matrix, const Work& work);

}  // namespace labport::brapi
