// A file's cells as text, before any column has a type. Private to this library.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/read_table.h"
#include "tables/text_file.h"

namespace labport::tables {

// The type that the file itself gives a cell.
enum class CellType : std::uint8_t {
  untyped,  // None, as in CSV, so the text may be of any type.
  string,   // Text, though it may spell a date.
  number,   // A number, with a decimal point.
  json,     // An array or object.
};

struct RawCell {
  std::string_view text;  // Trimmed. Empty when missing.
  CellType type = CellType::untyped;
};

using RawRow = std::span<const RawCell>;
using RowVisitor = std::function<Result<void>(RawRow)>;

// `line` rises from row to row. In delimited text it is the line of the file where the row begins.
using NumberedRowVisitor = std::function<Result<void>(RawRow, std::int64_t line)>;
using GridPart = std::function<Result<void>(const NumberedRowVisitor&)>;

// It has either `scan` or `parts`. Each visits rows in order, and may be called again.
struct Grid {
  std::function<Result<void>(const RowVisitor&)> scan;
  std::optional<std::vector<std::string>> keys;  // For a format that has no header row.

  std::vector<GridPart> parts;  // Consecutive, and safe to scan at once.

  // The rest is for delimited text, whose rows have just the cells that were written.
  bool is_delimited = false;
  char separator = '\0';
  bool lacks_last_line_end = false;
};

// A grid that has only `scan` is one part.
[[nodiscard]] std::vector<GridPart> parts_of(const Grid& grid);

[[nodiscard]] bool is_empty(RawRow row);

// Rows whose cells own their text, for formats that are read whole.
class StoredRows {
 public:
  void begin_row() { rows_.emplace_back(); }
  void put(std::size_t column, std::string_view text, CellType type);
  [[nodiscard]] Result<void> scan(const RowVisitor& visit) const;

 private:
  struct Stored {
    std::size_t column;
    std::string text;
    CellType type;
  };
  std::vector<std::vector<Stored>> rows_;
};

// Without white space at either end, no-break spaces included.
[[nodiscard]] std::string_view trim_cell(std::string_view text);

[[nodiscard]] Result<void> check_width(std::size_t columns, const Options& options);

[[nodiscard]] Result<Grid> split_delimited(const SourceFile& file, const fs::path& scratch,
                                           const Options& options, Caveats& caveats);
[[nodiscard]] Result<Grid> split_json(const SourceFile& file, const Options& options,
                                      Caveats& caveats);

}  // namespace labport::tables
