// What the server asks of a worker, and what it answers. Each request names its Reply.
#pragma once

#include <boost/describe/enum.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/row_sink.h"
#include "plot/spec.h"
#include "tables/read_table.h"
#include "workspace/sql/table_use.h"
#include "workspace/sql/text_numbers.h"
#include "workspace/store/dataframe.h"

namespace labport::workspace {

// `json` is one object a line.
BOOST_DEFINE_FIXED_ENUM_CLASS(FileFormat, std::uint8_t, csv, parquet, json, json_array, tsv)

// The first message, which has no reply.
struct WorkerSetup {
  std::string folder;
  std::string spill_directory;
  std::int64_t memory_bytes = 0;
  std::int64_t memory_ceiling_bytes = 0;
  std::int64_t spill_bytes = 0;
};

struct TableFile {
  std::string name;
  std::string path;
  std::vector<SqlColumn> columns;
};

// SQL that has passed the gate, and the only tables that it can see.
struct Query {
  std::string sql;
  std::vector<TableFile> tables;
};

struct OutputFile {
  std::string path;
  std::int64_t max_bytes = 0;
};

struct WrittenTable {
  std::vector<SqlColumn> columns;
  std::int64_t row_count = 0;
  std::map<std::string, std::string> legend;
  std::vector<Caveat> caveats;
};

struct RowPage {
  std::vector<SqlColumn> columns;
  std::vector<json::object> rows;
  std::int64_t row_count = 0;  // Of the whole result.
};

struct Inspection {
  std::vector<TableUse> tables;
  bool has_unlisted_pivot_values = false;  // ListPivotValues must then rewrite the query.
};

// Passes SQL through the gate.
struct Inspect {
  static constexpr std::string_view kName = "inspect";
  using Reply = Inspection;
  std::string sql;
};

struct ListedPivots {
  std::string sql;
  std::vector<Caveat> caveats;
};

// Reads the values of each PIVOT that lists none, and writes them into the query.
struct ListPivotValues {
  static constexpr std::string_view kName = "list_pivot_values";
  using Reply = ListedPivots;
  Query query;
};

// Refuses a query that misuses text numbers, and gives the columns of its result that hold some.
struct TraceTextNumbers {
  static constexpr std::string_view kName = "trace_text_numbers";
  using Reply = std::vector<TracedColumn>;
  Query query;
  std::vector<TracedTable> tables;
};

struct Describe {
  static constexpr std::string_view kName = "describe";
  using Reply = std::vector<SqlColumn>;
  Query query;
};

struct Fetch {
  static constexpr std::string_view kName = "fetch";
  using Reply = RowPage;
  Query query;
  std::int64_t max_rows = 0;
  std::int64_t max_bytes = 0;
};

// These three write a dataframe's file.
struct SaveQuery {
  static constexpr std::string_view kName = "save_query";
  using Reply = WrittenTable;
  Query query;
  OutputFile output;
};

struct SaveSpool {
  static constexpr std::string_view kName = "save_spool";
  using Reply = WrittenTable;
  std::string path;
  std::vector<Column> columns;
  ColumnNaming naming = ColumnNaming::as_written;
  OutputFile output;
};

struct SaveTable {
  static constexpr std::string_view kName = "save_table";
  using Reply = WrittenTable;
  std::string directory;  // Holds the user's file as `table`, and is free for scratch files.
  std::string name;
  tables::Options options;
  OutputFile output;
};

struct WriteFile {
  static constexpr std::string_view kName = "write_file";
  using Reply = WrittenTable;
  Query query;
  FileFormat format{};
  OutputFile output;
  std::int64_t max_rows = INT64_MAX;  // For the formats that are text.
};

struct Draw {
  static constexpr std::string_view kName = "draw";
  using Reply = plot::Summary;
  Query query;
  plot::Spec spec;
  std::int64_t max_points = 0;
  std::vector<std::string> warnings;  // Of the query. They are kept in the files.
  bool incomplete = false;
  OutputFile png;
  std::optional<OutputFile> svg;
};

}  // namespace labport::workspace
