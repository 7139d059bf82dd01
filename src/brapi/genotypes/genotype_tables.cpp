#include "brapi/genotypes/genotype_tables.h"

#include <array>

#include "base/text.h"

namespace labport::brapi {
namespace {

Cell null_if_empty(std::string_view text) { return text.empty() ? Cell() : Cell(text); }

}  // namespace

Result<void> write_wide_table(const CallMatrix& matrix, RowSink& sink) {
  std::vector<Column> columns{{.name = "germplasmDbId"}, {.name = "callSetDbId"}};
  for (const VariantRow& variant : matrix.variants) columns.push_back({.name = variant.id});
  sink.set_columns(std::move(columns));
  std::vector<Cell> calls;
  calls.reserve(matrix.spellings.size());
  for (const std::string& call : matrix.spellings)
    calls.push_back(is_uncalled(call, matrix.format) ? Cell() : Cell(call));
  for (std::size_t column = 0; const CallSet& call_set : matrix.call_sets) {
    std::vector<Cell> cells{null_if_empty(call_set.germplasm), call_set.id};
    for (const VariantRow& variant : matrix.variants) cells.push_back(calls[variant.calls[column]]);
    TRY(sink.add_row(cells));
    ++column;
  }
  return {};
}

Result<void> write_call_set_table(std::span<const CallSet> call_sets, RowSink& sink) {
  sink.set_columns({{.name = "germplasmDbId"}, {.name = "callSetDbId"}, {.name = "callSetName"}});
  for (const auto& [id, name, germplasm] : call_sets)
    TRY(sink.add_row(std::array<Cell, 3>{null_if_empty(germplasm), id, null_if_empty(name)}));
  return {};
}

Result<void> write_call_table(const GenotypeMatrix& matrix, RowSink& sink, const Work& work) {
  sink.set_columns({{.name = "callSetDbId"},
                    {.name = "germplasmDbId"},
                    {.name = "variantDbId"},
                    {.name = "genotype"},
                    {.name = "dosage", .type = ColumnType::real}});
  std::vector<std::string> texts;
  texts.reserve(matrix.genotypes.size());
  for (const Genotype& genotype : matrix.genotypes)
    texts.push_back(genotype.is_uncalled() ? "" : genotype.text());
  for (const VariantRow& variant : matrix.variants) {
    TRY(work.check());
    for (std::size_t column = 0; column < variant.calls.size(); ++column) {
      const CallCode code = variant.calls[column];
      if (code == kNoCall) continue;
      const CallSet& call_set = matrix.call_sets[column];
      const std::optional<double>& dosage = matrix.genotypes[code].dosage;
      TRY(sink.add_row(std::array<Cell, 5>{call_set.id, null_if_empty(call_set.germplasm),
                                           variant.id, null_if_empty(texts[code]),
                                           dosage ? Cell(*dosage) : Cell()}));
    }
  }
  return {};
}

Result<void> write_variant_table(std::span<const VariantRow> variants, RowSink& sink) {
  sink.set_columns({{.name = "variantDbId"},
                    {.name = "referenceName"},
                    {.name = "position", .type = ColumnType::integer},
                    {.name = "referenceBases"},
                    {.name = "alternateBases"}});
  for (const VariantRow& variant : variants) {
    const VariantPosition& site = variant.site;
    const std::string alternates = join(site.alternates, ",");
    TRY(sink.add_row(std::array<Cell, 5>{
        variant.id, null_if_empty(site.chromosome), site.position ? Cell(*site.position) : Cell(),
        null_if_empty(site.reference), null_if_empty(alternates)}));
  }
  return {};
}

}  // namespace labport::brapi
