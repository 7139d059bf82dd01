// A cBioPortal study as documents: patients, with their `samples` and those samples' `mutations`.
#pragma once

#include "catalogue/embedded/document_file.h"
#include "catalogue/embedded/study_files.h"

namespace labport::catalogue {

struct Study {
  DocumentFile patients;
  json::array labels;  // Display names, as the `extended` of a config.
};

// `options`, such as an encoding, apply to each of its tables.
[[nodiscard]] Result<Study> read_study(const StudyFiles& files, const tables::Options& options,
                                       std::size_t max_bytes, const Work& work);

}  // namespace labport::catalogue
