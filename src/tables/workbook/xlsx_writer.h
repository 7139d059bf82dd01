// Writes an xlsx workbook (ECMA-376): pugixml for its parts, and libzip for the archive.
//
// Each sheet goes to a file of its own a row at a time, with its text inline, so memory does not
// grow with the rows. The caller keeps within the limits below.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/file.h"

namespace labport::tables {

// Excel's limits.
inline constexpr std::int64_t kMostSheetRows = 1'048'576;
inline constexpr std::size_t kMostSheetColumns = 16'384;
inline constexpr std::size_t kMostCellUnits = 32'767;  // Of UTF-16.

// Where a workbook names the program that last wrote it.
inline constexpr const char* kApplicationPart = "docProps/app.xml";

enum class CellStyle : std::uint8_t {
  general,
  heading,
  text,
  integer,  // Shown in full, where `general` would show 1.23E+11.
  date,
  timestamp,
  timestamp_ms,
  instant,
  instant_ms,
};

// Its first row stays in view. Use from one thread at a time.
class SheetWriter {
 public:
  // `widths` are those of the columns, in characters.
  [[nodiscard]] static Result<SheetWriter> create(const fs::path& path,
                                                  std::span<const std::size_t> widths);

  SheetWriter(SheetWriter&&) noexcept;
  SheetWriter& operator=(SheetWriter&&) = delete;
  SheetWriter(const SheetWriter&) = delete;
  SheetWriter& operator=(const SheetWriter&) = delete;
  ~SheetWriter();

  // Each fills a cell of the current row, from the left. Text is UTF-8, and never a formula.
  void add_text(std::size_t column, std::string_view text, CellStyle style = CellStyle::text);
  void add_number(std::size_t column, double number, CellStyle style);
  void add_boolean(std::size_t column, bool flag);
  [[nodiscard]] Result<void> end_row();

  [[nodiscard]] Result<void> finish();

 private:
  struct State;
  explicit SheetWriter(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

struct SheetFile {
  std::string name;
  fs::path path;  // Of a finished SheetWriter.
};

[[nodiscard]] Result<void> write_xlsx(const fs::path& path, std::span<const SheetFile> sheets,
                                      std::string_view application);

// A cell holds the characters that XML cannot as escapes, such as _x000D_. The second function
// undoes only what the first does.
[[nodiscard]] std::string escaped_cell_text(std::string_view text);
[[nodiscard]] std::string unescaped_cell_text(std::string_view text);

}  // namespace labport::tables
