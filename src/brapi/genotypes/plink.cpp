#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.h"
#include "brapi/genotypes/formats.h"
#include "brapi/genotypes/text_fields.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

// A .ped line is a column of the matrix, so several are made in one pass over its rows.
constexpr std::size_t kPedLinesAtOnce = 16;

// The two alleles of a call. The first is kUnknown if PLINK cannot hold the call.
using AllelePair = std::array<int, 2>;
constexpr AllelePair kNoPair{Genotype::kUnknown, Genotype::kUnknown};

struct PlinkVariant {
  const VariantRow* row = nullptr;
  AllelePair kept{};  // Its two commonest alleles.

  [[nodiscard]] bool holds(const AllelePair& call) const {
    return (call[0] == kept[0] || call[0] == kept[1]) && (call[1] == kept[0] || call[1] == kept[1]);
  }
};

class PlinkWriter {
 public:
  explicit PlinkWriter(GenotypeMatrix& matrix) : matrix_(matrix) {}

  // Decides what becomes of each call, and says so in the matrix's caveats.
  Result<void> plan() {
    const auto is_diploid = [](const Genotype& genotype) { return genotype.alleles.size() == 2; };
    const bool has_diploid = std::ranges::any_of(matrix_.genotypes, [&](const Genotype& genotype) {
      return is_diploid(genotype) && !genotype.is_uncalled();
    });
    for (const Genotype& genotype : matrix_.genotypes) {
      // PLINK writes a haploid call as a homozygote, so among diploid calls it would pass for one.
      const bool fits = (is_diploid(genotype) || (genotype.alleles.size() == 1 && !has_diploid)) &&
                        !std::ranges::contains(genotype.alleles, Genotype::kUnknown);
      pairs_.push_back(fits ? AllelePair{genotype.alleles.front(), genotype.alleles.back()}
                            : kNoPair);
    }
    for (const VariantRow* row : in_genome_order(matrix_.variants)) TRY(plan_variant(*row));
    report(has_diploid);
    return {};
  }

  Result<void> write_map(const WriteText& write) const {
    for (const PlinkVariant& variant : variants_) {
      const VariantPosition& site = variant.row->site;
      TRY(write(fmt::format("{}\t{}\t0\t{}\n", chromosome_field(site),
                            safe_field(variant.row->id, "."), site.position.value_or(0))));
    }
    return {};
  }

  Result<void> write_ped(const WriteText& write) const {
    const std::vector<std::string> samples = sample_fields(matrix_.call_sets, "0");
    for (std::size_t first = 0; first < samples.size(); first += kPedLinesAtOnce) {
      std::vector<std::string> lines;
      for (std::size_t i = first; i < std::min(first + kPedLinesAtOnce, samples.size()); ++i)
        lines.push_back(fmt::format("0\t{}\t0\t0\t0\t0", samples[i]));
      for (const PlinkVariant& variant : variants_) append_calls(variant, first, lines);
      for (std::string& line : lines) TRY(write(line += '\n'));
    }
    return {};
  }

 private:
  Result<void> plan_variant(const VariantRow& row) {
    std::vector<std::size_t> copies(std::max<std::size_t>(row.site.alternates.size(), 1) + 1);
    for (std::size_t column = 0; column < row.calls.size(); ++column) {
      const CallCode code = row.calls[column];
      if (pairs_[code] != kNoPair) {
        for (const int allele : pairs_[code]) ++copies[static_cast<std::size_t>(allele)];
        continue;
      }
      const Genotype& genotype = matrix_.genotypes[code];
      if (genotype.is_uncalled()) continue;
      if (genotype.alleles.size() > 2) {
        return fail(kPloidyUnsupported, "PLINK holds two alleles a call, and {} has {} at {}.",
                    quote(matrix_.call_sets[column].id), genotype.alleles.size(), quote(row.id));
      }
      ++half_calls_;
    }
    std::vector<int> alleles(copies.size());
    std::iota(alleles.begin(), alleles.end(), 0);
    std::ranges::stable_sort(alleles, std::greater(),
                             [&](int allele) { return copies[static_cast<std::size_t>(allele)]; });
    const PlinkVariant& variant = variants_.emplace_back(&row, AllelePair{alleles[0], alleles[1]});
    has_unnamed_allele_ = has_unnamed_allele_ || row.site.reference.empty() ||
                          std::ranges::contains(row.site.alternates, "");
    if (alleles.size() == 2) return {};
    const auto lost = std::ranges::count_if(row.calls, [&](CallCode code) {
      return pairs_[code] != kNoPair && !variant.holds(pairs_[code]);
    });
    third_allele_calls_ += lost;
    if (lost > 0 && multiallelic_variants_++ == 0) first_multiallelic_ = row.id;
    return {};
  }

  void report(bool has_diploid) {
    Caveats& caveats = matrix_.caveats;
    if (half_calls_ > 0) {
      caveats.warn(
          fmt::format("PLINK has no half calls, so {} calls of one allele are written as missing.",
                      half_calls_));
    }
    if (third_allele_calls_ > 0) {
      caveats.warn(fmt::format(
          "PLINK holds two alleles a variant. At {} multi-allelic variants, such as {}, the two "
          "commonest were kept, and {} calls with another are written as missing. VCF holds all.",
          multiallelic_variants_, quote(first_multiallelic_), third_allele_calls_));
    }
    if (!has_diploid && std::ranges::count(pairs_, kNoPair) < std::ssize(pairs_))
      caveats.warn("The calls are haploid, and PLINK has each of their alleles twice.");
    if (std::ranges::any_of(matrix_.genotypes, &Genotype::phased))
      caveats.warn("PLINK has no phase, so phased calls are written as unphased.");
    if (has_unnamed_allele_) {
      caveats.warn(
          "Where the server names no bases, allele 1 is the reference and 2 the first alternate.");
    }
  }

  // A tab and the allele's name. An allele without one is numbered from 1, as 0 means missing.
  static std::string allele_field(const VariantPosition& site, int allele) {
    const auto number = static_cast<std::size_t>(allele);
    std::string_view name = site.reference;
    if (number > 0)
      name = number <= site.alternates.size() ? site.alternates[number - 1] : std::string_view();
    return '\t' + safe_field(name == "0" ? "" : name, std::to_string(allele + 1));
  }

  // Adds the variant's calls to the lines of the call sets from `first` on.
  void append_calls(const PlinkVariant& variant, std::size_t first,
                    std::vector<std::string>& lines) const {
    const std::string commonest = allele_field(variant.row->site, variant.kept[0]);
    const std::string other = allele_field(variant.row->site, variant.kept[1]);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const AllelePair& call = pairs_[variant.row->calls[first + i]];
      if (!variant.holds(call)) {
        lines[i] += "\t0\t0";
        continue;
      }
      for (const int allele : call) lines[i] += allele == variant.kept[0] ? commonest : other;
    }
  }

  GenotypeMatrix& matrix_;
  std::vector<AllelePair> pairs_;  // By CallCode.
  std::vector<PlinkVariant> variants_;
  std::int64_t half_calls_ = 0;
  std::int64_t third_allele_calls_ = 0;
  std::int64_t multiallelic_variants_ = 0;
  std::string first_multiallelic_;
  bool has_unnamed_allele_ = false;
};

}  // namespace

Result<void> write_plink(GenotypeMatrix& matrix, const WriteText& write_ped,
                         const WriteText& write_map) {
  if (matrix.dosage_error) return std::unexpected(*matrix.dosage_error);
  PlinkWriter writer(matrix);
  TRY(writer.plan());
  TRY(writer.write_map(write_map));
  return writer.write_ped(write_ped);
}

}  // namespace labport::brapi
