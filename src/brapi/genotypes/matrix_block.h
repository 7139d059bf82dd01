// One reply of /allelematrix: a page of variants by a page of call sets.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "brapi/paging/fetch_page.h"

namespace labport::brapi {

struct MatrixAxis {
  std::vector<std::string> ids;
  json::object pagination;  // What the server states of this dimension.
};

struct MatrixBlock {
  Reply reply;
  MatrixAxis variants;
  MatrixAxis call_sets;

  // The rows of its table of genotypes.
  [[nodiscard]] std::span<const json::value> grid() const;
  // Whether the grid has a row for each variant, or if `transposed` for each call set, as some
  // servers have against the standard. A square grid fits both ways.
  [[nodiscard]] bool fits(bool transposed) const;
};

// Fails with `upstream_bad_envelope` unless the block fits one way or the other. The request is of
// the kind of `variants`.
[[nodiscard]] Result<MatrixBlock> fetch_matrix_block(Endpoint& endpoint, ListRequest listing,
                                                     const PageRequest& variants,
                                                     const PageRequest& call_sets,
                                                     const Work& work);

}  // namespace labport::brapi
