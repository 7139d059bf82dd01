// A VCF file's calls as a long table.
#pragma once

#include "tables/read_table.h"

namespace labport::tables {

// Writes a row for each sample and record as it reads: `line`, `marker`, `genotype` and `dosage`.
// A record that is cut, ragged or malformed gives no row, and makes the table incomplete.
// Memory holds one line, and a hash of each marker's name.
[[nodiscard]] Result<Caveats> read_vcf(const SourceFile& file, const Options& options,
                                       RowSink& sink);

}  // namespace labport::tables
