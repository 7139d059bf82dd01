// Turns calls into VCF's allele numbers, whether a server spells them as numbers, bases or dosages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "brapi/genotypes/call_matrix.h"

namespace labport::brapi {

struct Genotype {
  static constexpr int kUnknown = -1;

  std::vector<int> alleles;  // 0 is the reference. Empty if there is no call, or only a dosage.
  bool phased = false;
  // How many alleles are not the reference. Nothing if any allele, or the reference, is unknown.
  std::optional<double> dosage;

  [[nodiscard]] bool is_uncalled() const;
  [[nodiscard]] std::string text() const;  // As VCF's GT.

  auto operator<=>(const Genotype&) const = default;
};

struct GenotypeMatrix {
  std::vector<CallSet> call_sets;
  // Each site has every alternate allele that its calls use. One without known bases is empty.
  std::vector<VariantRow> variants;
  std::vector<Genotype> genotypes;  // By CallCode.
  // Why the server's dosages could not become genotypes, if they could not.
  std::optional<Error> dosage_error;
  Caveats caveats;
};

enum class DosageAllele : std::uint8_t { alternate, reference };

// What the user knows, and the server does not say.
struct DecodeOptions {
  std::optional<int> ploidy;
  // The allele that the server's dosages count. Without it, no dosage becomes a genotype.
  std::optional<DosageAllele> dosage_allele;
};

// Call after fetch_variant_positions(). It reuses the memory of `calls`, and adds to its caveats
// whatever it had to assume. An allele that its variant lacks becomes unknown.
//
// Fails with `ploidy_unsupported` on a dosage above the ploidy, and with `dosage_allele_unknown` if
// each call is one number and they cannot all be alleles.
[[nodiscard]] Result<GenotypeMatrix> decode_genotypes(CallMatrix calls, const Dialect& dialect,
                                                      const DecodeOptions& options,
                                                      const Work& work);

}  // namespace labport::brapi
