// Any bytes as a JSON table: an array has a row for each item, as the items have on lines.
#include "fuzz/table_checks.h"

namespace labport::fuzz {

void try_input(std::string_view input) {
  tables::Options options = take_options(input);
  options.encoding.reset();
  StoredRows table;
  if (!read_checked(file_of(input, "input.json"), options, table)) return;
  const json::value document = parse_json(input).value_or(nullptr);
  if (!document.is_array()) return;
  require(table.rows.size() == document.get_array().size(), "each item is a row");
  std::string lines;
  for (const json::value& item : document.get_array()) lines += to_text(item) + '\n';
  require_same(outcome_of(file_of(to_text(document), "input.json"), options),
               outcome_of(file_of(lines, "input.jsonl"), options), "lines read as an array does");
}

}  // namespace labport::fuzz
