// A grid whose rows have been chosen and whose columns have types. Private to this library.
//
// Making one reads every cell once. Its rows then come in the plain spelling of their types, which
// is all that a RowSink and DuckDB ever see, so the two cannot read a file differently.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "tables/column_survey.h"
#include "tables/ragged_rows.h"

namespace labport::tables {

// Empty text is NULL. Otherwise see CellFormat::plain().
using PlainRow = std::span<const std::string_view>;

class TypedTable {
 public:
  [[nodiscard]] static Result<TypedTable> of(Grid grid, const Options& options, Caveats& caveats);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

  // The rows are divided, in order, into this many shares: at most one for each thread.
  [[nodiscard]] std::size_t share_count() const;

  // Different shares may be scanned at once.
  [[nodiscard]] Result<void> scan(std::size_t share,
                                  const std::function<Result<void>(PlainRow)>& visit) const;

 private:
  struct Survey;
  struct ColumnSource {
    std::size_t position = 0;
    CellFormat format;
  };

  TypedTable(Grid grid, TableHead head, const Options& options);

  // Visits the rows of one share that are below the header, above `end_line_` and not empty.
  template <class Visit>
  [[nodiscard]] Result<void> scan_raw(std::size_t share, const Visit& visit) const;
  // Whether it is a cell of delimited text that begins with a formula's guard.
  [[nodiscard]] bool is_guarded(std::string_view text) const;
  void add_row(Survey& survey, RawRow row, std::int64_t line) const;
  [[nodiscard]] Result<Survey> survey_rows(Caveats& caveats);
  void survey_closing_rows(std::span<const SampledRow> closing, Survey& survey, Caveats& caveats);
  [[nodiscard]] Result<void> compare_spellings(std::span<ColumnSurvey> surveys) const;
  void choose_columns(std::span<const ColumnSurvey> surveys, Caveats& caveats);

  Grid grid_;
  std::vector<GridPart> parts_;
  TableHead head_;
  Options options_;
  MissingCells missing_;
  RaggedRowCheck ragged_;
  std::int64_t end_line_ = INT64_MAX;  // Rows from here on are not data.
  std::vector<Column> columns_;
  std::vector<ColumnSource> sources_;  // One for each of columns_.
};

// Splits a file by its format, and types the grid. `scratch` is a path that is free for a file.
[[nodiscard]] Result<TypedTable> open_table(const SourceFile& file, const fs::path& scratch,
                                            const Options& options, Caveats& caveats);

}  // namespace labport::tables
