// Decides, from a matrix as a whole, how its calls are to be read. One call cannot show whether a
// lone "1" is a dosage, a homozygote written once or a haploid call.
#pragma once

#include <optional>
#include <vector>

#include "brapi/genotypes/genotype_matrix.h"

namespace labport::brapi {

struct CallReading {
  bool numbers_are_dosages = false;       // A call that is one number is a dosage.
  bool homozygotes_collapsed = false;     // A call of one allele stands for all its copies.
  bool uncalled_alleles_omitted = false;  // An unphased call may lack its uncalled alleles.
  // For each call set: as the user gave it, or else its longest call. One whose calls have a single
  // allele takes the longest call of the matrix, and at least 2.
  std::vector<std::size_t> ploidies;
  // For dosages: the ploidy in which they become genotypes, or else why they cannot.
  std::optional<int> dosage_ploidy;
  std::optional<Error> dosage_error;
  bool dosages_count_reference = false;
};

// Adds what it assumed to the matrix's caveats. Fails as decode_genotypes() does.
[[nodiscard]] Result<CallReading> choose_call_reading(CallMatrix& matrix, const Dialect& dialect,
                                                      const DecodeOptions& options);

}  // namespace labport::brapi
