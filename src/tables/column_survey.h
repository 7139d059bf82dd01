// Choosing a column's type from all its cells. Private to this library.
#pragma once

#include <array>
#include <limits>
#include <string>
#include <unordered_map>

#include "tables/cell_parsing.h"
#include "tables/grid.h"
#include "tables/missing_cells.h"

namespace labport::tables {

// How to read each cell of one column.
struct CellFormat {
  ColumnType type = ColumnType::text;
  DecimalMark mark = DecimalMark::point;
  DateOrder order = DateOrder::day_first;
  bool by_format = false;
  bool already_plain = false;                        // plain() would change no cell.
  MissingMark null_from = MissingMark::placeholder;  // This mark and the surer ones are NULL.

  // A cell that is not NULL, as 1200.5, true, ISO 8601 or its own text. It may be kept in `buffer`.
  [[nodiscard]] std::string_view plain(const RawCell& cell, const Options& options,
                                       std::string& buffer) const;
};

// `mark` is only for a cell that the file itself does not type.
[[nodiscard]] std::optional<ParsedNumber> number_in(const RawCell& cell, DecimalMark mark);

struct NumberSums {
  std::int64_t count = 0;
  double sum = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  void append(const NumberSums& later);
};

// The decimal marks and the separator that the whole file uses. They settle an ambiguous column.
struct FileConventions {
  bool decimal_point = false;
  bool decimal_comma = false;
  char separator = '\0';
};

// Sees every cell of one column, and then decides its format.
class ColumnSurvey {
 public:
  // For a cell that is not empty.
  void add(const RawCell& cell, MissingMark mark, std::int64_t row, const Options& options);

  // As if `later`'s cells had been added here. Its rows count from `rows_before`.
  void append(const ColumnSurvey& later, std::int64_t rows_before);

  // Whether it has cells such as 1.10 and 1.2, so that two could be one number. If so, every cell
  // must also go to compare_spelling(), which takes memory for each distinct one.
  [[nodiscard]] bool may_hold_dotted_ids() const;
  void compare_spelling(std::string_view text);

  [[nodiscard]] bool empty() const;
  [[nodiscard]] bool fits_date_format() const { return filled_ > 0 && formatted_ == filled_; }
  [[nodiscard]] const NumberSums& sums(DecimalMark mark) const {
    return sums_.at(std::to_underlying(mark));
  }

  void add_to(FileConventions& conventions) const;

  [[nodiscard]] CellFormat decide(const std::string& name, const FileConventions& conventions,
                                  const Options& options, Caveats& caveats) const;
  // For a column that is known to be text.
  [[nodiscard]] CellFormat as_text(const std::string& name, Caveats& caveats) const {
    return {.null_from = choose_nulls(name, ColumnType::text, caveats)};
  }

 private:
  // The cells of one sort: how many, and the first.
  struct CountedCells {
    std::int64_t count = 0;
    std::int64_t first_row = 0;
    std::string first;  // In quotes.

    void add(std::string_view text, std::int64_t row) {
      if (count++ == 0) keep_first(text, row);
    }
    void keep_first(std::string_view text, std::int64_t row);
    void append(const CountedCells& later, std::int64_t rows_before);
    [[nodiscard]] bool none() const { return count == 0; }
  };

  // Detects ids such as 1.1 and 1.10, which as numbers would be equal.
  struct DottedIds {
    bool possible = true;  // Whether every cell so far could be such an id.
    std::string padded;    // A cell such as 1.10.
    std::size_t padded_digits = 0;
    std::size_t fewest_digits = std::string::npos;
    std::unordered_map<double, std::string> spellings;  // The first spelling of each number.
    std::string clash;                                  // Two spellings of one number.

    void add(std::string_view text);
    void append(const DottedIds& later);
  };

  // Returns whether the cell is a number.
  bool add_as_number(const RawCell& cell, std::int64_t row);
  void add_as_word(const RawCell& cell, std::int64_t row);
  // Returns whether the cell resembles a date.
  bool add_as_date_time(std::string_view text, bool is_number, std::int64_t row,
                        const Options& options);

  // Each gives nothing if the cells are not of its kind, and the text format if they are ambiguous.
  [[nodiscard]] std::optional<CellFormat> as_number(const std::string& name,
                                                    const FileConventions& conventions,
                                                    const Options& options, Caveats& caveats) const;
  [[nodiscard]] std::optional<CellFormat> as_date_time(const std::string& name,
                                                       Caveats& caveats) const;
  [[nodiscard]] std::optional<DecimalMark> likely_mark(const FileConventions& conventions) const;
  // Why numbers read with `mark` would lose something, or "".
  [[nodiscard]] std::string loss_as_numbers(const std::string& name, DecimalMark mark) const;
  void warn_if_text_is_surprising(const std::string& name, Caveats& caveats) const;
  [[nodiscard]] MissingMark choose_nulls(const std::string& name, ColumnType type,
                                         Caveats& caveats) const;

  // Every member below must also be in append().
  std::int64_t filled_ = 0;            // Not counting missing marks.
  std::array<CountedCells, 5> marks_;  // By MissingMark.
  bool has_dash_ = false;
  std::int64_t nested_ = 0;
  std::int64_t booleans_ = 0;
  std::int64_t two_capitals_ = 0;  // Codes such as NL, or genotypes such as AG.
  CountedCells letter_codes_;      // Those of them that are no genotype.

  std::array<CountedCells, 2> not_number_;  // By DecimalMark, as are the next two.
  std::array<bool, 2> fractional_{};
  std::array<NumberSums, 2> sums_;
  CountedCells ambiguous_numbers_;  // Those that the two marks read differently.
  bool ambiguous_ends_in_zero_ = false;
  bool has_small_integer_ = false;  // From 1 to 999.
  CountedCells id_like_;            // Cells such as 1E3.
  CountedCells plus_signed_;
  DottedIds dotted_ids_;
  CountedCells amounts_;              // Cells such as 5 mg.
  std::int64_t quoted_numbers_ = 0;   // JSON strings such as "0.5".
  std::int64_t day_counts_ = 0;       // Numbers that a spreadsheet could show as recent dates.
  bool beyond_plain_number_ = false;  // A cell has more than digits, points and minus signs.
  bool certainly_real_ = false;
  bool beyond_double_ = false;  // An integer that a DOUBLE would round.

  std::array<CountedCells, 2> not_date_time_;  // By DateOrder.
  std::int64_t formatted_ = 0;
  std::int64_t resembling_dates_ = 0;
  CountedCells ambiguous_dates_;
  CountedCells future_years_;  // Of two digits, with no `century`.
  std::int64_t timestamps_ = 0;
  std::int64_t instants_ = 0;
};

}  // namespace labport::tables
