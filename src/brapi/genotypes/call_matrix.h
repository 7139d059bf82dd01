// Genotype calls as a matrix of variants by call sets. A cell takes four bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "brapi/genotypes/calls.h"
#include "brapi/genotypes/variant_position.h"

namespace labport::brapi {

struct CallSet {
  std::string id;
  std::string name;       // These two are empty where the server does not say.
  std::string germplasm;  // The germplasmDbId of the line that was sampled.
};

using CallCode = std::uint32_t;         // An index into a list of the distinct calls.
inline constexpr CallCode kNoCall = 0;  // The server sent nothing, not even "missing".

struct VariantRow {
  std::string id;
  VariantPosition site;         // Empty until fetch_variant_positions() has run.
  std::vector<CallCode> calls;  // For each call set.
};

// Call sets and variants are in the order first seen.
struct CallMatrix {
  std::vector<CallSet> call_sets;
  std::vector<VariantRow> variants;
  std::vector<std::string> spellings{""};  // By CallCode, after standard_spelling().
  CallFormat format;
  bool from_allele_matrix = false;
  bool capped = false;  // A limit of ours left calls out.
  Caveats caveats;
};

// Fails with `matrix_too_large` if the calls are so scattered that the cells would far outnumber
// query.max_calls.
[[nodiscard]] Result<CallMatrix> fetch_call_matrix(const Connection& connection,
                                                   const CallQuery& query, std::size_t max_variants,
                                                   const Work& work);

// Removes the call sets whose line is known and is none of `germplasm`, unless that is empty. A
// server may ignore the filter, which shows only once fetch_call_set_germplasm() has read the
// samples.
void remove_other_germplasm(CallMatrix& matrix, const std::vector<std::string>& germplasm);

// For a form in which every cell needs a value. If calls failed to come, this removes the variants
// that lack any, or the call sets if that keeps more, and says so in the caveats. Otherwise such
// calls would pass for missing genotypes.
void remove_partly_fetched(CallMatrix& matrix);

}  // namespace labport::brapi
