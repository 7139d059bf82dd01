// Any bytes as a VCF file: no two calls have the same line and marker, and a dosage that comes from
// a genotype counts its other alleles.
#include <set>

#include "fuzz/table_checks.h"

namespace labport::fuzz {

void try_input(std::string_view input) {
  StoredRows table;
  if (!read_checked(file_of(input, "input.vcf"), {.max_unpacked_bytes = 1U << 18U}, table)) return;
  std::set<std::pair<StoredCell, StoredCell>> seen;
  for (const StoredRow& row : table.rows) {
    require(seen.emplace(row[0], row[1]).second, "a line has one call of a marker");
    const auto* genotype = std::get_if<std::string>(&row[2]);
    if (genotype == nullptr) continue;
    std::string alleles = *genotype;
    std::ranges::replace(alleles, '|', '/');
    const auto others = std::ranges::count_if(
        split(alleles, '/'), [](std::string_view allele) { return parse_integer(allele) > 0; });
    const StoredCell dosage =
        alleles.contains('.') ? StoredCell() : StoredCell(static_cast<double>(others));
    require(row[3] == dosage, "the dosage is the genotype's");
  }
}

}  // namespace labport::fuzz
