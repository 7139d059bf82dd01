#include "brapi/genotypes/markers.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

constexpr std::int64_t kMostAlleles = 1000;

Result<int> number_of_allele(std::string_view allele, Marker& marker) {
  std::vector<std::string>& known = marker.alleles;
  if (const auto number = parse_integer(allele)) {
    if (*number < 0 || *number >= kMostAlleles)
      return fail(kPloidyUnsupported, "{} is not the number of an allele.", quote(allele));
    known.resize(std::max(known.size(), static_cast<std::size_t>(*number) + 1));
    return static_cast<int>(*number);
  }
  const std::string lower = to_lower(allele);
  auto found = std::ranges::find(known, lower, to_lower);
  if (found == known.end()) found = known.emplace(known.end(), allele);
  return static_cast<int>(found - known.begin());
}

// AG is two alleles, unless the marker has an allele AG.
std::vector<std::string_view> unpacked(std::vector<std::string_view> alleles, const Site& site) {
  const std::string_view text = alleles.front();
  const auto is_long = [](const std::string& allele) { return allele.size() > 1; };
  if (alleles.size() > 1 || text.size() < 2 || parse_finite(text) || is_long(site.reference) ||
      std::ranges::any_of(site.alternates, is_long))
    return alleles;
  alleles.clear();
  for (std::size_t i = 0; i < text.size(); ++i) alleles.push_back(text.substr(i, 1));
  return alleles;
}

Result<Genotype> from_dosage(double dosage, std::optional<int> ploidy, Marker& marker) {
  marker.alleles.resize(std::max<std::size_t>(marker.alleles.size(), 2));
  if (!ploidy) return Genotype{.dosage = dosage};
  if (dosage < 0 || dosage > *ploidy || dosage != std::floor(dosage)) {
    return fail(kPloidyUnsupported, "A dosage of {} is no genotype of ploidy {}.", dosage, *ploidy);
  }
  Genotype genotype{.alleles = std::vector(static_cast<std::size_t>(*ploidy), 0)};
  std::fill_n(genotype.alleles.rbegin(), static_cast<int>(dosage), 1);
  return genotype;
}

}  // namespace

Result<Marker> marker_of(const GenotypeMatrix& matrix, std::size_t variant,
                         std::optional<int> ploidy) {
  const Site& site = matrix.sites[variant];
  Marker marker{.alleles = {site.reference},
                .genotypes = std::vector<Genotype>(matrix.samples.size())};
  marker.alleles.append_range(site.alternates);
  std::size_t widest = 0;
  for (const auto& [sample, text] : matrix.calls[variant]) {
    Genotype& genotype = marker.genotypes[sample];
    if (matrix.is_unknown(text)) continue;
    if (const std::optional<double> number = parse_finite(text); number && matrix.dosages) {
      genotype = TRY(from_dosage(*number, ploidy, marker));
      continue;
    }
    const std::string phase_mark = matrix.format.sepPhased.value_or("|");
    genotype.phased =
        !phase_mark.empty() && phase_mark != matrix.format.sepUnphased && text.contains(phase_mark);
    for (const std::string_view allele : unpacked(matrix.alleles_in(text), site)) {
      genotype.alleles.push_back(matrix.is_unknown(allele) ? Genotype::kUnknown
                                                           : TRY(number_of_allele(allele, marker)));
    }
    widest = std::max(widest, genotype.alleles.size());
  }
  // Only a server that says it expands homozygotes means one allele by one.
  if (matrix.format.expandHomozygotes != true) {
    const std::size_t copies =
        ploidy ? static_cast<std::size_t>(*ploidy) : std::max<std::size_t>(widest, 2);
    for (Genotype& genotype : marker.genotypes) {
      if (genotype.alleles.size() == 1)
        genotype.alleles = std::vector(copies, genotype.alleles.front());
    }
  }
  return marker;
}

}  // namespace labport::brapi
