// Any files as a catalogue's folder, which may be a cBioPortal study: it is refused, or can be
// asked about each field.
#include "fuzz/catalogue_answers.h"

namespace labport::fuzz {

void try_input(std::string_view input) {
  // The input picks among these names, so that it cannot write outside the folder.
  constexpr std::array kNames{"documents.jsonl",
                              "documents.csv",
                              "index.json",
                              "config/base.json",
                              "meta_study.txt",
                              "meta_clinical_patient.txt",
                              "meta_clinical_sample.txt",
                              "meta_mutations.txt",
                              "people.txt",
                              "data_clinical_sample.txt",
                              "data_mutations.txt",
                              "data_gene_panel_matrix.txt",
                              "case_lists/cases_sequenced.txt"};
  const fs::path folder = empty_folder();
  for (const auto& [name, bytes] : named_parts(input)) {
    if (!std::ranges::contains(kNames, name)) continue;
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, bytes);
  }
  std::ignore = accepted(catalogue_answers(folder, {}));
}

}  // namespace labport::fuzz
