#include <algorithm>
#include <set>

#include "base/text.h"
#include "brapi/genotypes/formats.h"
#include "brapi/genotypes/text_fields.h"

namespace labport::brapi {
namespace {

bool is_bases(std::string_view allele) {
  return !allele.empty() && allele.find_first_not_of("ACGTNacgtn") == std::string_view::npos;
}

// VCF has only bases, or a name in angle brackets. Such names are added to `symbols`.
std::string alternates_field(const VariantPosition& site, std::set<std::string>& symbols) {
  std::vector<std::string> alternates;
  for (const std::string& allele : site.alternates) {
    if (is_bases(allele) || allele == "*") {
      alternates.push_back(allele);
      continue;
    }
    const bool is_symbol = allele.size() > 2 && allele.starts_with('<') && allele.ends_with('>');
    const std::string name = safe_field(is_symbol ? allele.substr(1, allele.size() - 2) : allele,
                                        fmt::format("ALT{}", alternates.size() + 1), ",<>=\"");
    alternates.push_back('<' + *symbols.insert(name).first + '>');
  }
  return alternates.empty() ? "." : join(alternates, ",");
}

std::string vcf_header(const GenotypeMatrix& matrix, const std::vector<const VariantRow*>& sorted,
                       bool with_dosage) {
  std::string text = "##fileformat=VCFv4.3\n##source=labport\n";
  for (std::string warning : matrix.caveats.warnings()) {
    std::ranges::replace_if(warning, [](unsigned char c) { return c < ' '; }, ' ');
    text += fmt::format("##labport_warning={}\n", warning);
  }
  std::set<std::string> symbols;
  std::string contig;
  for (const VariantRow* variant : sorted) {
    alternates_field(variant->site, symbols);
    const std::string before = std::exchange(contig, chromosome_field(variant->site));
    if (contig != before) text += fmt::format("##contig=<ID={}>\n", contig);
  }
  for (const std::string& symbol : symbols)
    text += fmt::format("##ALT=<ID={},Description=\"Bases not given\">\n", symbol);
  text += "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">\n";
  if (with_dosage) text += "##FORMAT=<ID=DS,Number=1,Type=Float,Description=\"Dosage\">\n";
  text += "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO";
  if (!matrix.call_sets.empty()) text += "\tFORMAT\t" + join(sample_fields(matrix.call_sets), "\t");
  return text + '\n';
}

// Ends `line` with a variant's calls, each of which is a tab and a field in `fields`.
Result<void> write_record(std::string line, const VariantRow& variant,
                          const std::vector<std::string>& fields, const WriteText& write) {
  for (const CallCode code : variant.calls) line += fields[code];
  line += '\n';
  return write(line);
}

}  // namespace

Result<void> write_vcf(GenotypeMatrix& matrix, const WriteText& write) {
  const std::vector<const VariantRow*> sorted = in_genome_order(matrix.variants);
  if (!std::ranges::all_of(sorted, [](auto* variant) { return is_bases(variant->site.reference); }))
    matrix.caveats.warn("REF is N where the server names no reference bases.");
  // DS is needed only if some dosage has no genotype.
  const bool with_dosage = std::ranges::any_of(matrix.genotypes, [](const Genotype& genotype) {
    return genotype.dosage && genotype.alleles.empty();
  });
  TRY(write(vcf_header(matrix, sorted, with_dosage)));
  std::vector<std::string> fields;
  for (const Genotype& genotype : matrix.genotypes) {
    std::string& field = fields.emplace_back('\t' + genotype.text());
    if (with_dosage) field += genotype.dosage ? fmt::format(":{}", *genotype.dosage) : ":.";
  }
  std::set<std::string> symbols;
  for (const VariantRow* variant : sorted) {
    const VariantPosition& site = variant->site;
    TRY(write_record(fmt::format("{}\t{}\t{}\t{}\t{}\t.\t.\t.\t{}", chromosome_field(site),
                                 site.position.value_or(0), safe_field(variant->id, ".", ";"),
                                 is_bases(site.reference) ? site.reference : "N",
                                 alternates_field(site, symbols), with_dosage ? "GT:DS" : "GT"),
                     *variant, fields, write));
  }
  return {};
}

Result<void> write_vcf_lite(const CallMatrix& matrix, const WriteText& write) {
  std::string header = "#CHROM\tPOS\tID\tREF\tALT";
  for (const std::string& name : sample_fields(matrix.call_sets)) header += '\t' + name;
  TRY(write(header + '\n'));
  std::vector<std::string> fields;
  fields.reserve(matrix.spellings.size());
  for (const std::string& call : matrix.spellings)
    fields.push_back('\t' + safe_field(is_uncalled(call, matrix.format) ? "" : call, "."));
  for (const VariantRow& variant : matrix.variants) {
    const VariantPosition& site = variant.site;
    TRY(write_record(fmt::format("{}\t{}\t{}\t{}\t{}", safe_field(site.chromosome, "."),
                                 site.position ? std::to_string(*site.position) : ".",
                                 safe_field(variant.id, "."), safe_field(site.reference, "."),
                                 safe_field(join(site.alternates, ","), ".")),
                     variant, fields, write));
  }
  return {};
}

}  // namespace labport::brapi
