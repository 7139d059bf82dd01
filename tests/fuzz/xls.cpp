// Any bytes as an xls workbook. Its records are read with or without their container, so the seeds
// have both forms.
#include "fuzz/table_checks.h"

namespace labport::fuzz {

void try_input(std::string_view input) {
  const tables::Options options = take_options(input);
  StoredRows table;
  // Under the ending .xls, most inputs would be read as delimited text.
  std::ignore = read_checked(file_of(input, "input.xlsx"), options, table);
}

}  // namespace labport::fuzz
