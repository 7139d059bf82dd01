// The files of a cBioPortal study folder, as its meta files name them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/file.h"

namespace labport::catalogue {

struct StudyFiles {
  std::string description;  // The study's name.
  // At least one of the first two is there.
  std::optional<fs::path> patients;
  std::optional<fs::path> samples;
  std::optional<fs::path> mutations;
  std::optional<fs::path> sequenced_list;  // The case list of the samples with mutation data.
  std::optional<fs::path> panel_matrix;    // Names the gene panel of each sample.
  std::vector<fs::path> meta_files;
  Caveats caveats;

  // Nothing if `folder` is no study. A kind of file that no meta file names is looked for under its
  // usual name. Fails with `bad_catalogue` if a meta file names one that is absent or elsewhere.
  [[nodiscard]] static Result<std::optional<StudyFiles>> find(const fs::path& folder);

  [[nodiscard]] std::vector<fs::path> paths() const;
};

// The sample ids in a case list.
[[nodiscard]] Result<std::vector<std::string>> read_case_list(const fs::path& path);

// The parts of `text` between tabs or spaces.
[[nodiscard]] std::vector<std::string> split_ids(std::string_view text);

}  // namespace labport::catalogue
