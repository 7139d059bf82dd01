// Any spellings of a BrAPI server's calls: each allele is one that its variant has, and the VCF
// file of them reads back with the same genotypes.
// The first line is the reply's JSON. Each other has a variant's JSON and its calls, between tabs.
#include "brapi/genotypes/formats.h"
#include "brapi/genotypes/genotype_tables.h"
#include "fuzz/table_checks.h"

namespace labport::fuzz {
namespace {

constexpr std::size_t kCallSets = 4;

brapi::CallMatrix matrix_of(std::span<const std::string_view> lines,
                            const brapi::Dialect& dialect) {
  brapi::CallMatrix matrix{.format = brapi::call_format_in(parse_json(lines[0]).value_or(nullptr))};
  for (std::size_t i = 0; i < kCallSets; ++i) matrix.call_sets.emplace_back(fmt::format("s{}", i));
  for (const std::string_view line : lines.subspan(1)) {
    const std::vector<std::string_view> fields = split(line, '\t');
    if (fields.empty()) continue;
    json::value row = parse_json(fields[0]).value_or(nullptr);
    if (!row.is_object()) row.emplace_object();
    standardise_variants(std::array{&row}, dialect);
    brapi::VariantRow variant{.id = fmt::format("v{}", matrix.variants.size()),
                              .site = brapi::position_of_variant(row.get_object())};
    for (const std::string_view call : fields | std::views::drop(1) | std::views::take(kCallSets)) {
      variant.calls.push_back(static_cast<brapi::CallCode>(matrix.spellings.size()));
      matrix.spellings.push_back(standard_spelling(call, dialect));
    }
    variant.calls.resize(kCallSets, brapi::kNoCall);
    matrix.variants.push_back(std::move(variant));
  }
  return matrix;
}

void check_vcf(const brapi::GenotypeMatrix& matrix, std::string_view text) {
  StoredRows read;
  const std::optional<Caveats> caveats = read_checked(file_of(text, "calls.vcf"), {}, read);
  require(caveats && !caveats->incomplete(), "the VCF file is sound");
  std::map<std::pair<StoredCell, StoredCell>, StoredCell> genotypes;
  for (const StoredRow& row : read.rows) genotypes[{row[0], row[1]}] = row[2];
  StoredRows table;
  require(write_call_table(matrix, table, {}).has_value(), "the calls are a table");
  for (const StoredRow& row : table.rows) {
    require(genotypes.at({row[0], row[2]}) == row[3], "the file and the table agree");
  }
}

}  // namespace

void try_input(std::string_view input) {
  constexpr std::array kDialects{"spec", "breedbase", "gigwa", "bms", "brapi-test"};
  const brapi::Dialect& dialect =
      *brapi::choose_dialect(kDialects.at(take_choice(input) % kDialects.size()), {}).dialect;
  brapi::DecodeOptions options;
  const std::size_t choice = take_choice(input);
  if (choice % 8 != 0) options.ploidy = static_cast<int>(choice % 8);
  if (choice / 8 % 3 != 0) options.dosage_allele = static_cast<brapi::DosageAllele>(choice / 8 % 2);
  const std::string text = as_utf8(input);
  if (text.empty()) return;
  brapi::CallMatrix calls = matrix_of(split(text, '\n'), dialect);

  std::string written;
  const auto write = [&](std::string_view piece) -> Result<void> {
    written += piece;
    return {};
  };
  require(write_vcf_lite(calls, write).has_value(), "the calls are written as spelt");
  Result<brapi::GenotypeMatrix> matrix = decode_genotypes(std::move(calls), dialect, options, {});
  if (!accepted(matrix)) return;
  std::ignore = accepted(write_plink(*matrix, write, write));
  written.clear();
  require(write_vcf(*matrix, write).has_value(), "the VCF file is written");
  check_vcf(*matrix, written);
}

}  // namespace labport::fuzz
