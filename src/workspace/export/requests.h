// What exports ask of a worker, besides the WriteFile of workspace/sql/messages.h.
#pragma once

#include "tables/workbook/exported_workbook.h"
#include "workspace/recipe/fingerprint.h"
#include "workspace/sql/messages.h"

namespace labport::workspace {

struct WriteWorkbook {
  static constexpr std::string_view kName = "write_workbook";
  using Reply = WrittenTable;
  Query query;
  std::vector<Caveat> caveats;
  std::vector<tables::AboutRow> steps;
  std::string scratch_directory;  // The worker makes it.
  OutputFile output;
};

// All that is kept of a table in order to recognise it.
struct TableIdentity {
  std::vector<SqlColumn> columns;
  Fingerprint fingerprint;
};

struct IdentifyTable {
  static constexpr std::string_view kName = "identify_table";
  using Reply = TableIdentity;
  Query query;
};

// The spectra of one run that a query's rows name, each once. The lists are equally long.
struct SpectraOfRun {
  std::string file;
  std::vector<std::string> keys;  // Positions or ids.
  // Only if the rows are peaks: how many each spectrum has, and the sum of their intensities.
  std::vector<std::int64_t> peak_counts;
  std::vector<double> intensity_sums;
};

struct NamedSpectra {
  std::vector<SqlColumn> columns;
  bool by_id = false;
  std::vector<SpectraOfRun> runs;  // Sorted by file.
};

// Fails with `cannot_export` unless the query gives `file`, and `position` or `id`, in every row.
struct ListSpectra {
  static constexpr std::string_view kName = "list_spectra";
  using Reply = NamedSpectra;
  Query query;
};

}  // namespace labport::workspace
