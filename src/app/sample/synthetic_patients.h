// A synthetic cohort of 240 patients, the same every time.
//
// A mutation in TP53 doubles the hazard of death, and comes with greater age and a later stage,
// which raise it too. The new treatment lowers it. Sex, smoking and the other genes do nothing.
#pragma once

#include "base/file.h"

namespace labport::app::sample {

// JSON Lines: a patient on each, with their mutations nested.
[[nodiscard]] Result<void> write_patients(const fs::path& path);

}  // namespace labport::app::sample
