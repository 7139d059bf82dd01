#include "brapi/genotypes/matrix_block.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/connection/dialect.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

MatrixAxis axis_of(const json::value& result, std::string_view key, std::string_view dimensions) {
  MatrixAxis axis;
  for (const json::value& id : as_list(member(result, {key}))) axis.ids.push_back(text_of(id));
  for (const json::value& paging : as_list(member(result, {"pagination"}))) {
    if (has_word(dimensions, to_lower(text_of(member(paging, {"dimension"})))))
      axis.pagination = paging.get_object();
  }
  return axis;
}

}  // namespace

std::span<const json::value> MatrixBlock::grid() const {
  const auto matrices = as_list(member(reply.result(), {"dataMatrices"}));
  const auto genotypes = std::ranges::find_if(matrices, [&](const json::value& matrix) {
    const std::string name = text_of(member(matrix, {"dataMatrixAbbreviation"}));
    return name == "GT" || (name.empty() && matrices.size() == 1);
  });
  if (genotypes == matrices.end()) return {};
  return as_list(member(*genotypes, {"dataMatrix"}));
}

bool MatrixBlock::fits(bool transposed) const {
  const std::size_t down = (transposed ? call_sets : variants).ids.size();
  const std::size_t across = (transposed ? variants : call_sets).ids.size();
  const auto is_full = [&](const json::value& row) { return as_list(row).size() == across; };
  return down * across == 0 || (grid().size() == down && std::ranges::all_of(grid(), is_full));
}

Result<MatrixBlock> fetch_matrix_block(Endpoint& endpoint, ListRequest listing,
                                       const PageRequest& variants, const PageRequest& call_sets,
                                       const Work& work) {
  json::object& parameters = listing.parameters;
  // Some servers send no table that is not asked for by name.
  parameters["dataMatrixAbbreviations"] = json::array{"GT"};
  if (listing.by_search) {
    const auto paging = [](std::string_view dimension, const PageRequest& page) {
      return json::object{{"dimension", dimension}, {"page", page.number}, {"pageSize", page.size}};
    };
    parameters["pagination"] =
        json::array{paging("VARIANTS", variants), paging("CALLSETS", call_sets)};
  } else {
    parameters["dimensionVariantPage"] = variants.number;
    parameters["dimensionVariantPageSize"] = variants.size;
    parameters["dimensionCallSetPage"] = call_sets.number;
    parameters["dimensionCallSetPageSize"] = call_sets.size;
  }
  MatrixBlock block{.reply =
                        TRY(fetch_page(endpoint, listing, {.kind = variants.kind}, work)).reply};
  block.variants = axis_of(block.reply.result(), "variantDbIds", "variants");
  block.call_sets =
      axis_of(block.reply.result(), "callSetDbIds", kToleratedQuirks.call_set_dimensions);
  if (block.fits(false) || block.fits(true)) return block;
  auto error =
      fail(kBadEnvelope, "The allele matrix has no GT table of {} variants by {} call sets.",
           block.variants.ids.size(), block.call_sets.ids.size());
  error.error().context["status"] = block.reply.status;
  return error;
}

}  // namespace labport::brapi
