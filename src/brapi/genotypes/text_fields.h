// What the VCF and PLINK writers share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "brapi/genotypes/call_matrix.h"

namespace labport::brapi {

// Makes a server's text safe as one field, by replacing white space and control characters.
[[nodiscard]] std::string safe_field(std::string_view text, std::string_view if_empty,
                                     std::string_view also_banned = "");

// "0" if it is not known.
[[nodiscard]] std::string chromosome_field(const VariantPosition& site);

// Each call set's id as a safe field. They stay distinct, and none is `reserved`.
[[nodiscard]] std::vector<std::string> sample_fields(const std::vector<CallSet>& call_sets,
                                                     std::string_view reserved = "");

// The variants by position, with the chromosomes in the order first seen.
[[nodiscard]] std::vector<const VariantRow*> in_genome_order(
    const std::vector<VariantRow>& variants);

}  // namespace labport::brapi
