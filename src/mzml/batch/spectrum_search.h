// What the tables of peaks and of ion chromatograms share: choosing a run's spectra and decoding
// them.
#pragma once

#include <vector>

#include "mzml/batch/run_points.h"

namespace labport::mzml {

// Adds each selected mass spectrum of the run to `rows`, and returns their positions in order. One
// whose arrays cannot be read is left out. `outcome` gets all that was not searched, and why.
[[nodiscard]] Result<std::vector<std::size_t>> search_spectra(const RunBatch& batch,
                                                              const OpenRun& run,
                                                              const SpectrumSelection& selection,
                                                              RunPoints& rows, RunOutcome& outcome);

// The caveats of a batch that concern a table with these columns, whose spectra `filter` chose.
[[nodiscard]] Caveats caveats_for_search(const Caveats& caveats, const SpectrumFilter& filter,
                                         const std::vector<Column>& columns);

}  // namespace labport::mzml
