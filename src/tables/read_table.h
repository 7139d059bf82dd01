// Users' CSV, TSV, JSON, JSONL, VCF, xlsx and xls files as typed rows.
//
// A column gets a type only if every cell has one reading in it. Otherwise it stays text, as
// written, and a warning says why. No row that holds anything is left out without a word.
#pragma once

#include <boost/describe/enum.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/file.h"
#include "base/row_sink.h"

namespace labport::tables {

enum class Format : std::uint8_t { delimited, json, workbook, parquet, vcf };

BOOST_DEFINE_FIXED_ENUM_CLASS(DecimalMark, std::uint8_t, point, comma)

struct Options {
  std::optional<std::string> sheet;
  std::optional<std::string> encoding;     // Else what a byte order mark says, or UTF-8.
  std::optional<std::string> date_format;  // As for strptime.
  std::optional<DecimalMark> decimal_mark;
  std::optional<std::int64_t> skip_rows;  // Rows above the header, not counting empty ones.
  std::optional<bool> header;             // Else a first row that is like the rest is data.
  // The first of the hundred years in which the %y of `date_format` falls, such as 1900.
  std::optional<std::int64_t> century;
  // Cells that are NULL in any column, besides the usual marks. An empty list turns those off.
  std::optional<std::vector<std::string>> missing;
  bool keep_totals = false;       // Closing rows of sums or means are data.
  bool keep_ragged_rows = false;  // Rows of too few or too many cells are filled from the left.
  // In delimited text, whether '=A1 is a guarded =A1. If unset, it is not, with a warning.
  std::optional<bool> strip_apostrophes;
  std::size_t max_columns = 10'000;
  // What a gzipped file or a workbook may inflate to. More fails with `table_too_large`.
  std::int64_t max_unpacked_bytes = std::int64_t{1} << 40;
  std::size_t part_bytes = std::size_t{2} << 20U;  // Threads share text in parts of this size.
  std::vector<std::string> text_columns;           // They stay as written, whatever they look like.
  bool text_columns_exist = false;                 // So that one that does not is an error.
  // Text whatever they look like, if the table has them. Marks of a missing value are still NULL.
  std::vector<std::string> id_columns;
};

// In lower case, and for a gzipped file that of its contents: ".csv" for A.CSV.gz.
[[nodiscard]] std::string ending_of(std::string_view file_name);

[[nodiscard]] std::optional<Format> format_named(std::string_view file_name);

// By the file's name. Fails with `unsupported_table`, also if its first bytes say otherwise.
[[nodiscard]] Result<Format> format_of(const SourceFile& file);

// For any format but Parquet, which is typed already and which SQL reads directly. Delimited text
// and workbooks go through files whose names begin with `scratch`; JSON is held in memory.
[[nodiscard]] Result<Caveats> read_table(const SourceFile& file, const fs::path& scratch,
                                         const Options& options, RowSink& sink);

}  // namespace labport::tables
