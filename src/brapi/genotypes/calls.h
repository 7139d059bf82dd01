// Genotype calls, from /calls, its search or /allelematrix.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "brapi/genotypes/call_spelling.h"
#include "brapi/query/find_rows.h"

namespace labport::brapi {

struct CallQuery {
  // Ids. An empty list is no filter, but one of the four must have some.
  std::vector<std::string> variant_sets;
  std::vector<std::string> germplasm;
  std::vector<std::string> call_sets;
  std::vector<std::string> variants;
  std::size_t max_calls = 0;
  // Past max_calls, fail with `matrix_too_large` rather than keep the first calls. Where the server
  // states a total, that happens after one page.
  bool refuse_more = false;
  bool prefer_matrix = false;  // /allelematrix is much smaller, but has ids and no names.
};

// One variant's row of the allele matrix. Its text is only borrowed.
struct VariantCalls {
  std::string_view variant;
  std::string_view variant_set;  // Empty if it is not known.
  std::span<const std::string> call_sets;
  bool same_call_sets = false;              // As in the row before.
  std::span<const std::string_view> calls;  // For each call set, as the server spells them.
};

using TakeVariantCalls = std::function<Result<void>(const VariantCalls& row)>;

// Only one of the two is used by a query, according to the route that it takes.
struct CallTakers {
  TakeRow call;  // Has callSetDbId, variantDbId, and genotypeValue or genotype.values.
  TakeVariantCalls variant;
};

struct FetchedCalls : FetchedRows {
  CallFormat format;
  bool from_matrix = false;
};

// Asks the server to write every allele of a homozygote, as some write only one unless asked.
[[nodiscard]] Result<FetchedCalls> find_calls(const Connection& connection, const CallQuery& wanted,
                                              const CallTakers& take, const Work& work);

// The refusal that CallQuery::refuse_more asks for. `stated` is the server's total, if known.
[[nodiscard]] std::unexpected<Error> too_many_calls(std::optional<double> stated,
                                                    std::size_t max_calls);

}  // namespace labport::brapi
