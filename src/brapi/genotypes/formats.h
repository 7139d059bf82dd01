// Writes a matrix as VCF or PLINK text, a line at a time. Positions count from 1, and samples are
// named by their call set's id. What a format cannot hold goes to the matrix's caveats.
#pragma once

#include <functional>
#include <string_view>

#include "brapi/genotypes/genotype_matrix.h"

namespace labport::brapi {

using WriteText = std::function<Result<void>(std::string_view text)>;

// VCF 4.3, sorted, with the warnings in its header. Dosages that the server sent are in DS.
[[nodiscard]] Result<void> write_vcf(GenotypeMatrix& matrix, const WriteText& write);

// Five fixed columns, then the calls as the server spells them. It is not a valid VCF.
[[nodiscard]] Result<void> write_vcf_lite(const CallMatrix& matrix, const WriteText& write);

// PLINK 1 holds two alleles a variant and two a call, unphased. Any other call is written as
// missing. Before it writes anything, it fails with `ploidy_unsupported` on a polyploid call, and
// with GenotypeMatrix::dosage_error.
[[nodiscard]] Result<void> write_plink(GenotypeMatrix& matrix, const WriteText& write_ped,
                                       const WriteText& write_map);

}  // namespace labport::brapi
