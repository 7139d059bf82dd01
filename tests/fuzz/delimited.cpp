// Any bytes as delimited text: its types, rows and warnings do not depend on the size of its parts.
#include "fuzz/table_checks.h"

namespace labport::fuzz {

void try_input(std::string_view input) {
  const tables::Options whole = take_options(input);
  tables::Options cut = whole;
  cut.part_bytes = 1 + take_choice(input);
  const SourceFile file = file_of(input, "input.csv");
  require_same(outcome_of(file, whole), outcome_of(file, cut), "parts change no answer");
}

}  // namespace labport::fuzz
