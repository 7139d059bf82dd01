// Splits delimited text into rows of cells. Private to this library.
//
// Quotes are read as in RFC 4180, except for a stray one: a quote that opens a cell but is only
// part of its text. It is known by text after its closing quote, or by lines that are whole rows
// when it is ignored. Many programs write tab-separated text without escaping anything.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "tables/grid.h"

namespace labport::tables {

struct TextDialect {
  char separator = '\0';
  std::size_t width = 0;       // The cells of a usual line, if quotes are ignored.
  bool quotes_header = false;  // Then the writer escapes its quotes.
  std::size_t max_cells = 0;
};

// The start of a line.
struct TextPosition {
  std::size_t offset = 0;
  std::int64_t line = 1;
};

enum class Quoting : std::uint8_t {
  regular,
  stray,     // A cell kept a quote as text.
  doubtful,  // A quoted cell spans lines that could each be a row.
  cut_off,   // The text ends inside a quoted cell, so the row is not whole.
};

// The line that begins at `offset`, without its end.
[[nodiscard]] std::string_view line_at(std::string_view text, std::size_t offset);

class RecordSplitter {
 public:
  // `start` must be where a row begins. Lines end in "\n", and `text` must outlive the splitter.
  RecordSplitter(std::string_view text, TextDialect dialect, TextPosition start)
      : text_(text), dialect_(dialect), next_(start) {}

  // Where the next row begins.
  [[nodiscard]] TextPosition position() const { return next_; }

  // Reads the next row. Fails with `bad_table` or `too_many_columns`.
  [[nodiscard]] Result<Quoting> read();

  // Valid until the next read().
  [[nodiscard]] RawRow cells() const { return cells_; }

 private:
  void add_cell(std::string_view text);
  void add_quoted_cell(std::string_view inside);
  void split_ignoring_quotes(std::string_view line);
  [[nodiscard]] Result<Quoting> split_with_quotes(std::size_t& end);
  [[nodiscard]] Result<Quoting> judge_quote_past_line(std::size_t close, bool ends_cell) const;
  [[nodiscard]] bool lines_are_whole_rows(std::size_t end) const;

  std::string_view text_;
  TextDialect dialect_;
  TextPosition next_;
  std::vector<RawCell> cells_;
  std::deque<std::string> unescaped_;  // The text of this row's cells that had doubled quotes.
};

}  // namespace labport::tables
