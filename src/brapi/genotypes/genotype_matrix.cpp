#include "brapi/genotypes/genotype_matrix.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "brapi/genotypes/call_reading.h"

namespace labport::brapi {
namespace {

constexpr std::int64_t kMostAlleles = 1000;
constexpr std::string_view kLetters = "ACGTBacgtb";  // B is the second allele of an array.

bool is_letters(std::string_view text) {
  return text.find_first_not_of(kLetters) == std::string_view::npos;
}

// The alleles of one variant, to which those of its calls are added unless all are known.
class SiteAlleles {
 public:
  explicit SiteAlleles(VariantPosition& site)
      : site_(site),
        all_known_(!site.reference.empty() && !site.alternates.empty()),
        has_long_allele_(site.reference.size() > 1 ||
                         std::ranges::any_of(site.alternates, [](const std::string& allele) {
                           return allele.size() > 1;
                         })) {}

  [[nodiscard]] bool has_reference() const { return !site_.reference.empty(); }

  // VCF has N for the reference of a structural variant, and of some indels. N is then that allele,
  // and no mark for an uncalled one. A server that leaves those out has no such mark.
  [[nodiscard]] bool has_allele_n(const CallFormat& format, const CallReading& reading) const {
    const auto is_symbol = [](const std::string& allele) { return allele.starts_with('<'); };
    return site_.reference == "N" && format.unknownString != "N" &&
           (reading.uncalled_alleles_omitted || std::ranges::any_of(site_.alternates, is_symbol));
  }

  // Nothing if the text is no allele of this variant.
  std::optional<int> number_of(std::string_view allele) {
    std::vector<std::string>& alternates = site_.alternates;
    if (const auto number = parse_integer(allele)) {
      if (*number < 0 || *number > (all_known_ ? std::ssize(alternates) : kMostAlleles))
        return std::nullopt;
      alternates.resize(std::max(alternates.size(), static_cast<std::size_t>(*number)));
      return static_cast<int>(*number);
    }
    const std::string lower = to_lower(allele);
    if (lower == to_lower(site_.reference)) return 0;
    auto found = std::ranges::find(alternates, lower, to_lower);
    if (found == alternates.end()) {
      if (all_known_ || !is_letters(allele)) return std::nullopt;
      found = alternates.emplace(alternates.end(), allele);
    }
    return static_cast<int>(found - alternates.begin()) + 1;
  }

  // AG, or IUPAC's R, is two alleles, unless the variant has longer ones.
  void split_packed(std::vector<std::string_view>& alleles) const {
    constexpr std::string_view kAmbiguous = "RYSWKM";
    constexpr std::string_view kPairs = "AGCTCGATGTAC";
    if (alleles.size() > 1 || has_long_allele_) return;
    std::string_view text = alleles.front();
    if (text.size() == 1 && kAmbiguous.contains(text))
      text = kPairs.substr(2 * kAmbiguous.find(text), 2);
    if (!is_letters(text)) return;
    alleles.clear();
    for (std::size_t i = 0; i < text.size(); ++i) alleles.push_back(text.substr(i, 1));
  }

  // A dosage does not say which of several alternate alleles it counts.
  [[nodiscard]] bool can_place_dosage() {
    if (site_.alternates.empty()) site_.alternates.emplace_back();
    return site_.alternates.size() == 1;
  }

 private:
  VariantPosition& site_;
  const bool all_known_;
  const bool has_long_allele_;
};

// What went amiss in decoding a call, if anything.
enum class CallProblem : std::uint8_t { none, foreign_allele, no_reference, inexact_dosage };

struct DecodedCall {
  Genotype genotype;
  CallProblem problem = CallProblem::none;
};

DecodedCall decode_dosage(double dosage, const CallReading& reading, SiteAlleles& site) {
  if (dosage < 0) return {.problem = CallProblem::foreign_allele};
  const bool has_one_alternate = site.can_place_dosage();
  if (!reading.dosage_ploidy) return {.genotype = {.dosage = dosage}};
  if (reading.dosages_count_reference) {
    constexpr double kPrecision = 1e9;  // So that 2 less 1.8 is 0.2.
    dosage = std::round((*reading.dosage_ploidy - dosage) * kPrecision) / kPrecision;
  }
  Genotype genotype{.dosage = dosage};
  if (dosage != std::floor(dosage) || (dosage > 0 && !has_one_alternate))
    return {.genotype = genotype, .problem = CallProblem::inexact_dosage};
  genotype.alleles.resize(static_cast<std::size_t>(*reading.dosage_ploidy));
  std::fill_n(genotype.alleles.rbegin(), static_cast<int>(dosage), 1);
  return {.genotype = genotype};
}

// Gives an unphased call the uncalled alleles that its server left out, after the called ones.
void restore_uncalled_alleles(std::vector<int>& alleles, std::size_t ploidy) {
  std::erase(alleles, Genotype::kUnknown);
  std::ranges::sort(alleles);
  alleles.resize(std::max(alleles.size(), ploidy), Genotype::kUnknown);
}

DecodedCall decode_call(std::string_view call, std::size_t ploidy, const CallFormat& format,
                        const CallReading& reading, SiteAlleles& site) {
  const bool has_allele_n = site.has_allele_n(format, reading);
  const auto is_unknown = [&](std::string_view text) {
    return is_unknown_allele(text, format) && (!has_allele_n || (text != "N" && text != "N/A"));
  };
  if (is_unknown(call)) return {};
  if (const std::optional<double> number = parse_finite(call);
      number && reading.numbers_are_dosages)
    return decode_dosage(*number, reading, site);
  SplitCall split = split_call(call, format);
  site.split_packed(split.alleles);
  DecodedCall decoded{.genotype = {.phased = split.phased}};
  std::vector<int>& alleles = decoded.genotype.alleles;
  for (const std::string_view allele : split.alleles) {
    const bool uncalled = is_unknown(allele);
    const std::optional<int> number = uncalled ? Genotype::kUnknown : site.number_of(allele);
    alleles.push_back(number.value_or(Genotype::kUnknown));
    if (!number) {
      decoded.problem = CallProblem::foreign_allele;
    } else if (!uncalled && !site.has_reference() && !parse_integer(allele)) {
      decoded.problem = CallProblem::no_reference;
    }
  }
  if (reading.uncalled_alleles_omitted && !split.phased) {
    restore_uncalled_alleles(alleles, ploidy);
  } else if (reading.homozygotes_collapsed && alleles.size() == 1) {
    alleles = std::vector(ploidy, alleles.front());
  }
  if (decoded.problem == CallProblem::none && !std::ranges::contains(alleles, Genotype::kUnknown))
    decoded.genotype.dosage = std::ssize(alleles) - std::ranges::count(alleles, 0);
  return decoded;
}

// Decodes each distinct call of a variant once, and gives equal genotypes one code.
class GenotypeDecoder {
 public:
  GenotypeDecoder(const CallMatrix& calls, CallReading reading)
      : calls_(calls), reading_(std::move(reading)), latest_(calls.spellings.size()) {}

  void decode(VariantRow& variant) {
    SiteAlleles site(variant.site);
    for (std::size_t column = 0; column < variant.calls.size(); ++column) {
      CallCode& cell = variant.calls[column];
      if (cell == kNoCall) continue;
      const std::string& call = calls_.spellings[cell];
      const std::size_t ploidy = reading_.ploidies[column];
      LatestDecoding& latest = latest_[cell];
      if (latest.variant != &variant || latest.ploidy != ploidy) {
        const DecodedCall decoded = decode_call(call, ploidy, calls_.format, reading_, site);
        latest = {.variant = &variant,
                  .ploidy = ploidy,
                  .code = code_of(decoded.genotype),
                  .problem = decoded.problem};
      }
      cell = latest.code;
      if (latest.problem == CallProblem::none) continue;
      if (ProblemCalls& calls = problems_[latest.problem]; calls.count++ == 0)
        calls.example = fmt::format("{} at {}", quote(call), quote(variant.id));
    }
  }

  void report(Caveats& caveats) const {
    for (const auto& [problem, calls] : problems_) {
      const std::string which = fmt::format("{} calls, such as {},", calls.count, calls.example);
      if (problem == CallProblem::foreign_allele) {
        caveats.add_missing_rows(
            which +
            " have an allele that is none of their variant's, which was made missing. "
            "brapi_find_genotype_calls shows them.");
      } else if (problem == CallProblem::no_reference) {
        caveats.warn(which +
                     " are bases of a variant whose reference is not known. Each base counts as an "
                     "alternate allele, and they have no dosage.");
      } else {
        caveats.warn(which +
                     " are dosages with a fraction, or of a variant with several alternate "
                     "alleles. Their genotypes are missing.");
      }
    }
  }

  std::vector<Genotype> genotypes() && { return std::move(genotypes_); }

 private:
  struct LatestDecoding {
    const VariantRow* variant = nullptr;
    std::size_t ploidy = 0;
    CallCode code = kNoCall;
    CallProblem problem = CallProblem::none;
  };

  struct ProblemCalls {
    std::int64_t count = 0;
    std::string example;
  };

  CallCode code_of(const Genotype& genotype) {
    const auto [code, is_new] =
        codes_.try_emplace(genotype, static_cast<CallCode>(genotypes_.size()));
    if (is_new) genotypes_.push_back(genotype);
    return code->second;
  }

  const CallMatrix& calls_;
  const CallReading reading_;
  std::vector<LatestDecoding> latest_;  // By the code of a spelling.
  std::map<Genotype, CallCode> codes_;
  std::vector<Genotype> genotypes_{Genotype()};  // The first is that of kNoCall.
  std::map<CallProblem, ProblemCalls> problems_;
};

}  // namespace

bool Genotype::is_uncalled() const {
  return std::ranges::count(alleles, kUnknown) == std::ssize(alleles);
}

std::string Genotype::text() const {
  std::string text;
  for (const int allele : alleles) {
    if (!text.empty()) text += phased ? '|' : '/';
    text += allele == kUnknown ? "." : std::to_string(allele);
  }
  return text.empty() ? "." : text;
}

Result<GenotypeMatrix> decode_genotypes(CallMatrix calls, const Dialect& dialect,
                                        const DecodeOptions& options, const Work& work) {
  CallReading reading = TRY(choose_call_reading(calls, dialect, options));
  std::optional<Error> dosage_error = reading.dosage_error;
  GenotypeDecoder decoder(calls, std::move(reading));
  for (VariantRow& variant : calls.variants) {
    TRY(work.check());
    decoder.decode(variant);
  }
  decoder.report(calls.caveats);
  return GenotypeMatrix{.call_sets = std::move(calls.call_sets),
                        .variants = std::move(calls.variants),
                        .genotypes = std::move(decoder).genotypes(),
                        .dosage_error = std::move(dosage_error),
                        .caveats = std::move(calls.caveats)};
}

}  // namespace labport::brapi
