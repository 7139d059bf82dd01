// Closing rows that hold the sums or means of the rows above. Private to this library.
//
// Numbers alone prove little, since 10, 20 and 30 may be three samples. So the row's label must
// also be unlike the others: a word among ids, no label where all have one, or a word for "total".
// A word among words will do only if the numbers match too well for chance.
#pragma once

#include <span>

#include "tables/column_survey.h"
#include "tables/row_sample.h"

namespace labport::tables {

enum class ClosingRows : std::uint8_t {
  data,
  totals,
  unclear,  // The first holds sums or means, but could be a sample that does so by chance.
};

// Judges the table's last rows, `closing`, as a whole. They are totals if the first holds sums or
// means, and the others are like it or are notes. `columns` have seen every row above them, and
// `above` is a sample of those rows.
[[nodiscard]] ClosingRows judge_closing_rows(std::span<const SampledRow> closing,
                                             std::span<const SampledRow> above,
                                             std::span<const ColumnSurvey> columns);

}  // namespace labport::tables
