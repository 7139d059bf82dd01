// What the tools for genotypes share.
#pragma once

#include "brapi/genotypes/genotype_matrix.h"
#include "tools/brapi/common.h"

namespace labport::tools::breeding {

// Their arguments.
[[nodiscard]] inline Arg<std::string> variant_set_arg() {
  return Arg<std::string>("From brapi_find_variants.", {.min = 1});
}
[[nodiscard]] inline IntegerArg ploidy_arg() {
  return IntegerArg("Where calls do not show it.", {.min = 1, .max = 16});
}
[[nodiscard]] inline TextArg dosage_allele_arg() {
  return TextArg("What a server's bare dosages count, if known.",
                 {.choices = {"alternate", "reference", "alt", "ref"}});
}

[[nodiscard]] brapi::DecodeOptions decode_options(const IntegerArg& ploidy,
                                                  const TextArg& dosage_allele);

// A query for a whole variant set, which is refused past the operator's limit. A `max_calls` below
// that limit keeps the first calls instead.
[[nodiscard]] brapi::CallQuery whole_set_query(const brapi::Connection& connection,
                                               const std::string& variant_set,
                                               const TextListArg& germplasm,
                                               const IntegerArg& max_calls);

void add_export_genotypes_tool(runtime::Registry& registry, BrapiTools& tools);
void add_load_genotypes_tool(runtime::Registry& registry, BrapiTools& tools);

}  // namespace labport::tools::breeding
