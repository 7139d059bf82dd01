// Spectra as Mascot generic format (MGF), each with every peak that its run records.
#pragma once

#include <functional>

#include "base/caveats.h"
#include "mzml/run_repository.h"

namespace labport::mzml {

struct WrittenSpectrum {
  std::size_t position = 0;
  std::size_t peak_count = 0;
  double intensity_sum = 0;
};

struct MgfOutput {
  std::function<Result<void>(std::string_view)> write;
  std::function<void(const WrittenSpectrum&)> on_spectrum;
};

// Writes the spectra at `positions`, which rise and are all in `index`. That needs
// IndexScope::tables. One that is damaged, or is no mass spectrum, is left out whole, with a
// caveat. Memory is that of one spectrum. `name` is the run's as listed, even for a link.
[[nodiscard]] Result<Caveats> write_mgf(const std::string& name, const SourceFile& file,
                                        const RunIndex& index,
                                        std::span<const std::size_t> positions,
                                        const ReadOptions& options, const MgfOutput& output,
                                        const Work& work);

}  // namespace labport::mzml
