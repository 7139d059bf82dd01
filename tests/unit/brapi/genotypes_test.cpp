// Reading calls in each spelling, and writing them as VCF and PLINK.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <ranges>

#include "base/text.h"
#include "brapi/genotypes/formats.h"
#include "brapi/paging/seen_rows.h"
#include "support/results.h"

namespace labport::test {
namespace {

using brapi::CallMatrix;
using brapi::Genotype;
using brapi::GenotypeMatrix;
using testing::ElementsAre;
using Texts = std::vector<std::string>;

const brapi::Dialect& dialect_named(const std::string& id) {
  return *brapi::choose_dialect(id, {}).dialect;
}

// One variant, with a call set for each call.
CallMatrix one_variant(const Texts& alleles, const Texts& calls, const std::string& dialect) {
  CallMatrix matrix;
  brapi::VariantRow& variant = matrix.variants.emplace_back("v");
  variant.site = {.chromosome = "1",
                  .position = 1,
                  .reference = alleles.front(),
                  .alternates = {alleles.begin() + 1, alleles.end()}};
  for (const std::string& call : calls) {
    matrix.call_sets.push_back({.id = fmt::format("s{}", variant.calls.size())});
    variant.calls.push_back(static_cast<brapi::CallCode>(matrix.spellings.size()));
    matrix.spellings.push_back(standard_spelling(call, dialect_named(dialect)));
  }
  return matrix;
}

GenotypeMatrix decoded_matrix(const Texts& alleles, const Texts& calls, const std::string& dialect,
                              const brapi::DecodeOptions& options = {}) {
  return value_of(
      decode_genotypes(one_variant(alleles, calls, dialect), dialect_named(dialect), options, {}));
}

Texts genotype_texts(const GenotypeMatrix& matrix) {
  Texts texts;
  for (const brapi::CallCode code : matrix.variants.front().calls)
    texts.push_back(matrix.genotypes[code].text());
  return texts;
}

brapi::WriteText appending(std::string& text) {
  return [&text](std::string_view part) -> Result<void> {
    text += part;
    return {};
  };
}

std::string vcf_of(GenotypeMatrix matrix) {
  std::string text;
  EXPECT_TRUE(write_vcf(matrix, appending(text)));
  return text;
}

Texts parts_of(std::string_view text, char separator) {
  Texts parts;
  for (const auto part : std::views::split(text, separator))
    parts.emplace_back(std::string_view(part));
  return parts;
}

Texts any_alleles() {
  const Texts all{"A", "G", "T", "ACT", "AC", "*", "<DEL>"};
  return {all.begin(), all.begin() + *rc::gen::inRange(2, 8)};
}

// The first has every allele called, so that the calls show their ploidy.
std::vector<Genotype> any_genotypes(std::size_t alleles, std::size_t ploidy) {
  std::vector<Genotype> genotypes{{.alleles = std::vector(ploidy, 0)}};
  for (int i = *rc::gen::inRange(1, 12); i > 0; --i) {
    genotypes.push_back({.alleles = *rc::gen::container<std::vector<int>>(
                             ploidy, rc::gen::inRange(-1, static_cast<int>(alleles))),
                         .phased = *rc::gen::arbitrary<bool>()});
  }
  return genotypes;
}

std::string in_bases(const Genotype& genotype, const Texts& alleles, std::string_view unphased) {
  Texts bases;
  for (const int allele : genotype.alleles) {
    if (allele >= 0) bases.push_back(alleles[static_cast<std::size_t>(allele)]);
    if (allele < 0 && (genotype.phased || unphased == "/")) bases.emplace_back(".");
  }
  return join(bases, genotype.phased ? "|" : unphased);
}

RC_GTEST_PROP(Calls, NumbersAndBasesAreReadBackAndCounted, (bool as_bases)) {
  const Texts alleles = any_alleles();
  const auto source = any_genotypes(alleles.size(), *rc::gen::inRange<std::size_t>(2, 7));
  Texts calls;
  for (const Genotype& one : source)
    calls.push_back(as_bases ? in_bases(one, alleles, "/") : one.text());
  const GenotypeMatrix matrix = decoded_matrix(alleles, calls, "spec");
  for (std::size_t i = 0; i < source.size(); ++i) {
    const Genotype& found = matrix.genotypes[matrix.variants[0].calls[i]];
    RC_ASSERT(found.alleles == source[i].alleles);
    RC_ASSERT(found.phased == source[i].phased);
    const auto alternates = std::ranges::count_if(found.alleles, [](int one) { return one > 0; });
    RC_ASSERT(found.dosage.value_or(-1) ==
              (std::ranges::contains(found.alleles, -1) ? -1 : static_cast<double>(alternates)));
  }
  RC_ASSERT(matrix.caveats.empty());
}

RC_GTEST_PROP(Calls, CommasWithoutUncalledAllelesReadAsSlashesWithThem, ()) {
  const Texts alleles = any_alleles();
  const int ploidy = *rc::gen::inRange(2, 7);
  Texts commas;
  Texts slashes;
  const auto source = any_genotypes(alleles.size(), static_cast<std::size_t>(ploidy));
  for (const Genotype& genotype : source) {
    commas.push_back(in_bases(genotype, alleles, ","));
    slashes.push_back(in_bases(genotype, alleles, "/"));
  }
  const GenotypeMatrix matrix = decoded_matrix(alleles, commas, "breedbase", {.ploidy = ploidy});
  RC_ASSERT(genotype_texts(matrix) ==
            genotype_texts(decoded_matrix(alleles, slashes, "breedbase", {.ploidy = ploidy})));
  for (std::size_t i = 0; i < source.size(); ++i) {
    RC_ASSERT(std::ranges::is_permutation(matrix.genotypes[matrix.variants[0].calls[i]].alleles,
                                          source[i].alleles));
  }
}

RC_GTEST_PROP(Calls, ADosageOfEitherAlleleGivesTheSameGenotype, ()) {
  const int ploidy = *rc::gen::inRange(1, 9);
  const int dosage = *rc::gen::inRange(0, ploidy + 1);
  const auto read = [&](int count, brapi::DosageAllele allele) {
    return genotype_texts(decoded_matrix({"A", "G"}, {std::to_string(count)}, "breedbase",
                                         {.ploidy = ploidy, .dosage_allele = allele}))[0];
  };
  const std::string call = read(dosage, brapi::DosageAllele::alternate);
  RC_ASSERT(std::ranges::count(call, '1') == dosage);
  RC_ASSERT(std::ranges::count(call, '0') == ploidy - dosage);
  RC_ASSERT(call == read(ploidy - dosage, brapi::DosageAllele::reference));
}

RC_GTEST_PROP(Vcf, AnyNameOrCallIsOneField, (const std::string& name, const std::string& call)) {
  CallMatrix calls = one_variant({name, name}, {call, "0/1"}, "spec");
  calls.call_sets[0].id = calls.variants[0].id = calls.variants[0].site.chromosome = name;
  const Texts lines = parts_of(
      vcf_of(value_of(decode_genotypes(std::move(calls), dialect_named("spec"), {}, {}))), '\n');
  for (const std::string& line : lines | std::views::take(lines.size() - 3))
    RC_ASSERT(line.starts_with("##"));
  for (const std::string& line : {lines[lines.size() - 3], lines[lines.size() - 2]}) {
    RC_ASSERT(parts_of(line, '\t').size() == 11U);
    RC_ASSERT(!std::ranges::contains(parts_of(line, '\t'), ""));
  }
}

RC_GTEST_PROP(Plink, ACallIsRightOrMissingAndALostOneIsReported, ()) {
  const Texts alleles = any_alleles();
  const auto source = any_genotypes(alleles.size(), 2);
  Texts calls;
  for (const Genotype& genotype : source) calls.push_back(genotype.text());
  GenotypeMatrix matrix = decoded_matrix(alleles, calls, "spec");
  std::string ped;
  std::string map;
  RC_ASSERT(write_plink(matrix, appending(ped), appending(map)).has_value());
  const Texts lines = parts_of(ped, '\n');
  std::set<std::string> written;
  bool lost = false;
  for (std::size_t i = 0; i < source.size(); ++i) {
    const Texts fields = parts_of(lines[i], '\t');
    if (fields.at(6) == "0" && fields.at(7) == "0") {
      lost = lost || !source[i].is_uncalled();
      continue;
    }
    RC_ASSERT(fields[6] + '/' + fields[7] == in_bases({source[i].alleles}, alleles, "/"));
    written.insert({fields[6], fields[7]});
  }
  RC_ASSERT(written.size() <= 2U);
  RC_ASSERT(lost == join(matrix.caveats.warnings(), " ").contains("written as missing"));
}

TEST(Calls, OneAlleleIsAHomozygoteOnlyWhereHomozygotesAreNotWrittenOut) {
  const auto read = [](const Texts& calls, const std::string& dialect) {
    return genotype_texts(decoded_matrix({"A", "G"}, calls, dialect));
  };
  EXPECT_THAT(read({"G", "A/G"}, "spec"), ElementsAre("1/1", "0/1"));
  EXPECT_THAT(read({"1", "0/0/0/1"}, "spec"), ElementsAre("1/1/1/1", "0/0/0/1"));
  EXPECT_THAT(read({"G", "A/A"}, "spec"), ElementsAre("1", "0/0"));
  EXPECT_THAT(read({"G", "AA"}, "spec"), ElementsAre("1/1", "0/0"));
  EXPECT_THAT(read({"1", "0/1"}, "gigwa"), ElementsAre("1/1", "0/1"));
  EXPECT_THAT(read({"1", "0"}, "gigwa"), ElementsAre("1", "0"));
  EXPECT_THAT(read({"G", "A,G", ""}, "breedbase"), ElementsAre("1/.", "0/1", "./."));
}

TEST(Calls, BasesHaveNoDosageWithoutTheReference) {
  const GenotypeMatrix matrix = decoded_matrix({""}, {"A/A", "A/G"}, "spec");
  EXPECT_THAT(genotype_texts(matrix), ElementsAre("1/1", "1/2"));
  for (const Genotype& genotype : matrix.genotypes) EXPECT_FALSE(genotype.dosage);
}

TEST(Calls, ASeparatorMayHaveAnyLength) {
  const auto read = [](const Texts& calls, brapi::CallFormat format) {
    CallMatrix matrix = one_variant({"A", "G"}, calls, "spec");
    matrix.format = std::move(format);
    return genotype_texts(value_of(decode_genotypes(matrix, dialect_named("spec"), {}, {})));
  };
  brapi::CallFormat format;
  format.sepPhased.emplace("||");
  format.sepUnphased.emplace(" / ");
  EXPECT_THAT(read({"0 / 1", "1||0"}, format), ElementsAre("0/1", "1|0"));
  format.sepUnphased.emplace("");
  EXPECT_THAT(read({"01", "00", "11"}, format), ElementsAre("0/1", "0/0", "1/1"));
}

TEST(Calls, NIsAnAlleleWhereItIsTheReference) {
  EXPECT_THAT(genotype_texts(decoded_matrix({"N", "<DEL>"}, {"N/N", "N/<DEL>"}, "spec")),
              ElementsAre("0/0", "0/1"));
  EXPECT_THAT(genotype_texts(decoded_matrix({"N", "A"}, {"N,N", "N,A", "N", ""}, "breedbase")),
              ElementsAre("0/0", "0/1", "0/.", "./."));
  EXPECT_THAT(genotype_texts(decoded_matrix({"A", "G"}, {"N/N", "N/A", "G/G"}, "spec")),
              ElementsAre("./.", ".", "1/1"));
}

TEST(Calls, AnArraysNoCallIsMissingAndNoLoss) {
  const GenotypeMatrix matrix = decoded_matrix({"A", "G"}, {"AG", "--", "??"}, "spec");
  EXPECT_THAT(genotype_texts(matrix), ElementsAre("0/1", ".", "."));
  EXPECT_FALSE(matrix.caveats.incomplete());
}

TEST(Calls, AnUncalledKaspAlleleAddsNoPloidy) {
  EXPECT_THAT(
      genotype_texts(decoded_matrix({"A", "G"}, {"A,./.", "./.,G", "./.,./."}, "breedbase")),
      ElementsAre("0/.", "1/.", "./."));
}

TEST(Calls, ANumberWithADecimalPointIsADosage) {
  const GenotypeMatrix matrix = decoded_matrix({"A", "G"}, {"0.0", "1.0"}, "spec");
  EXPECT_EQ(matrix.genotypes[matrix.variants[0].calls[1]].dosage, 1);
  EXPECT_THAT(genotype_texts(matrix), ElementsAre(".", "."));
}

TEST(Calls, APartlyPhasedCallIsUnphased) {
  EXPECT_THAT(genotype_texts(decoded_matrix({"A", "G"}, {"0|1/1"}, "spec")), ElementsAre("0/1/1"));
}

TEST(SeenRows, WithALimitOnlyTheLatestRowsAreRemembered) {
  brapi::SeenRows seen("id", 2);
  const auto is_repeat = [&](int id) { return seen.add(json::object{{"id", id}}, 0).repeated; };
  for (int id = 0; id < 5; ++id) EXPECT_FALSE(is_repeat(id));
  EXPECT_TRUE(is_repeat(3));
  EXPECT_TRUE(is_repeat(4));
  EXPECT_FALSE(is_repeat(0));
}

}  // namespace
}  // namespace labport::test
