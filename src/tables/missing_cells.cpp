#include "tables/missing_cells.h"

#include <algorithm>

#include "base/missing_marks.h"
#include "tables/cell_parsing.h"

namespace labport::tables {

MissingCells::MissingCells(const Options& options)
    : usual_marks_(!options.missing || !options.missing->empty()) {
  for (const std::string& mark : options.missing.value_or(std::vector<std::string>())) {
    listed_.emplace_back(trim_cell(mark));
    if (const auto number = parse_number(listed_.back(), DecimalMark::point)) {
      listed_numbers_.push_back(number->real);
    }
  }
}

MissingMark MissingCells::look_up(const RawCell& cell) const {
  if (std::ranges::contains(listed_, cell.text)) return MissingMark::listed;
  if (!listed_numbers_.empty()) {
    auto number = parse_number(cell.text, DecimalMark::point);
    if (!number) number = parse_number(cell.text, DecimalMark::comma);
    if (number && std::ranges::contains(listed_numbers_, number->real)) return MissingMark::listed;
  }
  if (!usual_marks_ || !is_missing_mark_or_placeholder(cell.text)) return MissingMark::none;
  // A format that types its text, as JSON does, has its own way to write NULL.
  if (cell.text == "NA" && cell.type == CellType::untyped) return MissingMark::na;
  return is_portal_mark(cell.text) ? MissingMark::portal : MissingMark::placeholder;
}

}  // namespace labport::tables
