// The wide and the long table of some traits. Both have every line that was grown, scored or not.
#pragma once

#include <boost/describe/enum.hpp>
#include <map>

#include "base/row_sink.h"
#include "brapi/phenotypes/trait_series.h"

namespace labport::brapi {

BOOST_DEFINE_FIXED_ENUM_CLASS(Aggregate, std::uint8_t, mean, median, first, all)

// The names of lines by their ids. It borrows from the studies.
using LineNames = std::map<std::string_view, std::string_view>;

[[nodiscard]] LineNames lines_of(const std::vector<StudyObservations>& studies);

// The columns of the wide table that hold the trait's values, one for each series.
[[nodiscard]] std::vector<std::string> wide_columns_of(const Trait& trait);

// Where the wide table has the values of its nth series. Their count is in the next column.
[[nodiscard]] constexpr std::size_t wide_position_of(std::size_t series) { return 2 + 2 * series; }

// A row for each line: its id, its name, and for each series a value and how many it is made from.
// A trait without numbers has its commonest value, and `caveats` tell of ties.
[[nodiscard]] Result<void> write_wide(const LineNames& lines, const std::vector<Trait>& traits,
                                      Aggregate aggregate, RowSink& sink, Caveats& caveats);

// A row for each observation of `traits`, and one for each line that has none.
[[nodiscard]] Result<void> write_long(const LineNames& lines, const std::vector<Trait>& traits,
                                      RowSink& sink);

// NULL for an empty text.
[[nodiscard]] inline Cell text_or_null(std::string_view text) {
  return text.empty() ? Cell() : Cell(text);
}

}  // namespace labport::brapi
