#include "brapi/genotypes/call_reading.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

// What the text of a call shows, whatever its variant.
struct SpellingShape {
  std::size_t alleles = 0;  // 0 if none was called.
  bool is_homozygote = false;
  std::optional<double> number;  // If it is one number.
  bool is_decimal = false;       // That number is written as 1.8 or 1.0 is, so it is no allele.
};

SpellingShape shape_of(std::string_view call, const CallFormat& format) {
  if (is_uncalled(call, format)) return {};
  const std::vector<std::string_view> alleles = split_call(call, format).alleles;
  const std::optional<double> number = alleles.size() == 1 ? parse_finite(call) : std::nullopt;
  return {.alleles = alleles.size(),
          .is_homozygote =
              alleles.size() > 1 && std::ranges::count(alleles, alleles[0]) == std::ssize(alleles),
          .number = number,
          .is_decimal = number && !parse_integer(call)};
}

// What the calls of a matrix show together.
struct CallSurvey {
  std::vector<std::size_t> longest_calls;  // In alleles, for each call set.
  bool has_several_alleles = false;        // In one call.
  bool has_written_out_homozygote = false;
  bool has_only_numbers = true;
  bool has_decimal = false;
  std::optional<double> largest_number;
  const VariantRow* lacks_numbered_allele = nullptr;  // A variant with a number past its alleles.
  std::size_t surely_lacking = 0;  // How many such variants list their alternate alleles.
};

CallSurvey survey_calls(const CallMatrix& matrix) {
  std::vector<SpellingShape> shapes;
  shapes.reserve(matrix.spellings.size());
  for (const std::string& call : matrix.spellings) shapes.push_back(shape_of(call, matrix.format));
  CallSurvey survey{.longest_calls = std::vector<std::size_t>(matrix.call_sets.size())};
  for (const VariantRow& variant : matrix.variants) {
    double largest = -1;
    for (std::size_t column = 0; column < variant.calls.size(); ++column) {
      const SpellingShape& shape = shapes[variant.calls[column]];
      survey.longest_calls[column] = std::max(survey.longest_calls[column], shape.alleles);
      if (shape.number) largest = std::max(largest, *shape.number);
    }
    if (largest < 0) continue;
    survey.largest_number = std::max(survey.largest_number.value_or(0), largest);
    const std::size_t alternates = variant.site.alternates.size();
    // Where the alleles are not known, most variants have two.
    if (largest > static_cast<double>(std::max<std::size_t>(alternates, 1)))
      survey.lacks_numbered_allele = &variant;
    if (alternates > 0 && largest > static_cast<double>(alternates)) ++survey.surely_lacking;
  }
  for (const SpellingShape& shape : shapes) {
    survey.has_several_alleles = survey.has_several_alleles || shape.alleles > 1;
    survey.has_written_out_homozygote = survey.has_written_out_homozygote || shape.is_homozygote;
    survey.has_only_numbers = survey.has_only_numbers && (shape.alleles == 0 || shape.number);
    survey.has_decimal = survey.has_decimal || shape.is_decimal;
  }
  return survey;
}

// Numbers are dosages only where the dialect or the user says so, or where they cannot be alleles.
Result<bool> are_numbers_dosages(const CallMatrix& matrix, const CallSurvey& survey,
                                 const Dialect& dialect, const DecodeOptions& options) {
  if (!survey.largest_number) return false;
  if (dialect.calls_are_dosages) return true;
  if (!survey.has_only_numbers) return false;
  if (survey.has_decimal) return true;
  if (matrix.format.expandHomozygotes == false)
    return options.dosage_allele && survey.lacks_numbered_allele != nullptr;
  // The allele matrix was asked for its GT table, so its numbers are alleles wherever they can be.
  if (survey.lacks_numbered_allele == nullptr)
    return options.dosage_allele && !matrix.from_allele_matrix;
  // A few variants may only have a list of alleles that is out of date.
  constexpr std::size_t kOneIn = 10;
  if (options.dosage_allele || survey.surely_lacking * kOneIn >= matrix.variants.size())
    return true;
  return fail(kDosageAlleleUnknown,
              "Each call is one number, and {} has one that is none of its known alleles. They may "
              "be dosages, but the server does not say so.",
              quote(survey.lacks_numbered_allele->id));
}

Result<void> choose_dosage_reading(CallReading& reading, double largest,
                                   const DecodeOptions& options, Caveats& caveats) {
  if (options.ploidy && largest > *options.ploidy) {
    return fail(kPloidyUnsupported, "A dosage of {} is no genotype of ploidy {}.", largest,
                *options.ploidy);
  }
  if (!options.dosage_allele) {
    caveats.warn(
        "The server sent dosages without saying which allele they count. They are as sent, which "
        "by VCF's convention is assumed to be the alternate allele. No genotype was made from "
        "them: "
        "pass dosageAllele for that.");
    reading.dosage_error = fail(kDosageAlleleUnknown,
                                "The server sent dosages without saying which allele they count.")
                               .error();
    return {};
  }
  reading.dosages_count_reference = options.dosage_allele == DosageAllele::reference;
  reading.dosage_ploidy = options.ploidy;
  if (options.ploidy) return {};
  if (largest <= 2) {
    reading.dosage_ploidy = 2;
    caveats.warn("No dosage is above 2, so they were read in ploidy 2. Pass ploidy for another.");
    return {};
  }
  const auto polyploid =
      fail(kPloidyUnsupported, "A dosage of {} is not diploid, and no ploidy was given.", largest);
  if (reading.dosages_count_reference) return polyploid;
  reading.dosage_error = polyploid.error();
  caveats.warn(polyploid.error().message + " So no genotype was made from the dosages.");
  return {};
}

}  // namespace

Result<CallReading> choose_call_reading(CallMatrix& matrix, const Dialect& dialect,
                                        const DecodeOptions& options) {
  const CallSurvey survey = survey_calls(matrix);
  CallReading reading{
      .numbers_are_dosages = TRY(are_numbers_dosages(matrix, survey, dialect, options)),
      .uncalled_alleles_omitted = dialect.omits_uncalled_alleles};
  std::size_t longest = 2;
  for (const std::size_t alleles : survey.longest_calls) longest = std::max(longest, alleles);
  for (const std::size_t alleles : survey.longest_calls) {
    const std::size_t seen = alleles > 1 ? alleles : longest;
    reading.ploidies.push_back(options.ploidy ? static_cast<std::size_t>(*options.ploidy) : seen);
  }
  Caveats& caveats = matrix.caveats;
  if (reading.numbers_are_dosages) {
    TRY(choose_dosage_reading(reading, survey.largest_number.value_or(0), options, caveats));
    return reading;
  }
  if (options.dosage_allele == DosageAllele::reference) {
    caveats.warn(
        "dosageAllele had no effect, as the server sent genotypes. A dosage here counts their "
        "alternate alleles.");
  }
  // The server was asked to write homozygotes out. If it does not say whether it did, the calls
  // show it. Where each is a single allele, only the dialect can tell haploids from inbred lines.
  const bool seems_to_expand =
      survey.has_written_out_homozygote ||
      (dialect.expands_homozygotes_if_asked && !survey.has_several_alleles);
  reading.homozygotes_collapsed = !matrix.format.expandHomozygotes.value_or(seems_to_expand);
  if (survey.largest_number && survey.has_only_numbers &&
      matrix.format.expandHomozygotes != false) {
    caveats.warn(fmt::format(
        "Each call is one number, which was taken for {}, not a dosage.{}",
        reading.homozygotes_collapsed ? "the allele of a homozygote" : "a haploid allele",
        matrix.from_allele_matrix ? "" : " If they are dosages, pass dosageAllele."));
  }
  return reading;
}

}  // namespace labport::brapi
