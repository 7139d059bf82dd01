// Writes a matrix as the rows of dataframes.
#pragma once

#include <span>

#include "base/row_sink.h"
#include "brapi/genotypes/genotype_matrix.h"

namespace labport::brapi {

inline constexpr std::size_t kCallSetColumns = 2;  // Those before the variants of a wide table.

// A row for each call set: germplasmDbId, callSetDbId, and its call of each variant as spelt.
[[nodiscard]] Result<void> write_wide_table(const CallMatrix& matrix, RowSink& sink);

// A row for each call set: germplasmDbId, callSetDbId and callSetName.
[[nodiscard]] Result<void> write_call_set_table(std::span<const CallSet> call_sets, RowSink& sink);

// A row for each call that the server sent. `genotype` is as VCF's GT, and NULL if uncalled.
[[nodiscard]] Result<void> write_call_table(const GenotypeMatrix& matrix, RowSink& sink,
                                            const Work& work);

// A row for each variant. Its position counts from 1.
[[nodiscard]] Result<void> write_variant_table(std::span<const VariantRow> variants, RowSink& sink);

}  // namespace labport::brapi
