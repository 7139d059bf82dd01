// Reads /allelematrix, which is paged in two dimensions.
//
// The pager walks each dimension as a list of its own, so its rules decide where each ends and
// whether it is complete. First come the call sets, asked for with one variant. Then come the
// variants: one of their pages is made of as many requests as the call sets have pages, and fails
// if any does. So a variant is passed on with the call of every call set, or not at all.
#pragma once

#include "brapi/genotypes/calls.h"

namespace labport::brapi {

// `query` is one for /calls, whose max_rows counts calls. `refuse_more` is as in CallQuery.
[[nodiscard]] Result<FetchedCalls> read_allele_matrix(const Connection& connection,
                                                      const RowQuery& query, bool refuse_more,
                                                      const TakeVariantCalls& take,
                                                      const Work& work);

}  // namespace labport::brapi
