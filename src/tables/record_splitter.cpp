#include "tables/record_splitter.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "tables/cell_shape.h"
#include "tables/reasons.h"

namespace labport::tables {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t skip_spaces(std::string_view text, std::size_t at) {
  while (at < text.size() && text[at] == ' ') ++at;
  return at;
}

// The first quote after `open` that is not doubled.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != kNowhere && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

}  // namespace

std::string_view line_at(std::string_view text, std::size_t offset) {
  text.remove_prefix(offset);
  return text.substr(0, text.find('\n'));
}

inline void RecordSplitter::add_cell(std::string_view text) {
  // Enough to fail on, so that a line of a billion separators takes no memory.
  if (cells_.size() > dialect_.max_cells) return;
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  const bool trimmed = text.empty() || (is_visible(text.front()) && is_visible(text.back()));
  cells_.emplace_back().text = trimmed ? text : trim_cell(text);
}

void RecordSplitter::add_quoted_cell(std::string_view inside) {
  if (inside.contains('"') && cells_.size() <= dialect_.max_cells) {
    std::string& text = unescaped_.emplace_back();
    for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) text += inside[i];
    inside = text;
  }
  add_cell(inside);
}

void RecordSplitter::split_ignoring_quotes(std::string_view line) {
  cells_.clear();
  // Cells are short, so a plain loop is quicker than a search for each.
  const char separator = dialect_.separator;
  const char* cell = line.begin();
  for (const char& c : line) {
    if (c == separator) add_cell({std::exchange(cell, &c + 1), &c});
  }
  add_cell({cell, line.end()});
}

// Whether each line from this row's first up to `end` is empty or has the usual number of cells.
bool RecordSplitter::lines_are_whole_rows(std::size_t end) const {
  for (std::size_t at = next_.offset; at < end;) {
    const std::string_view line = line_at(text_, at);
    const auto cells = 1 + static_cast<std::size_t>(std::ranges::count(line, dialect_.separator));
    if (cells != dialect_.width && !trim(line).empty()) return false;
    at += line.size() + 1;
  }
  return true;
}

// For a quote that its own line does not close. `close` is the next quote, if there is one, and
// `ends_cell` says whether a separator or a line end follows that.
Result<Quoting> RecordSplitter::judge_quote_past_line(std::size_t close, bool ends_cell) const {
  const bool tabs = dialect_.separator == '\t';
  const std::size_t last_line = close == kNowhere ? text_.size() : text_.rfind('\n', close) + 1;
  if (!ends_cell) {
    const bool whole_rows = lines_are_whole_rows(last_line);
    if (text_.find('\n', next_.offset) == kNowhere) {
      return tabs && whole_rows && !dialect_.quotes_header ? Quoting::stray : Quoting::cut_off;
    }
    if (whole_rows) return Quoting::stray;
    return fail(kBadTable, "Line {} has a quotation mark that is never closed.", next_.line);
  }
  if (dialect_.quotes_header || dialect_.width < 2 || !lines_are_whole_rows(close + 1)) {
    return Quoting::regular;
  }
  // Tabs are rare inside a cell but commas are not, so those lines must also begin with like ids.
  const auto first_cell = [&](std::size_t offset) {
    const std::string_view line = line_at(text_, offset);
    return line.substr(0, line.find(dialect_.separator));
  };
  return tabs || same_id_shape(first_cell(next_.offset), first_cell(last_line)) ? Quoting::stray
                                                                                : Quoting::doubtful;
}

// `end` is the end of the row's first line, and becomes the end of its last.
Result<Quoting> RecordSplitter::split_with_quotes(std::size_t& end) {
  cells_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  Quoting row = Quoting::regular;
  for (std::size_t at = next_.offset; at <= end; ++at) {
    const std::size_t open = skip_spaces(text_, at);
    if (open < end && text_[open] == '"') {
      const std::size_t close = closing_quote(text_, open);
      const std::size_t after = close == kNowhere ? close : skip_spaces(text_, close + 1);
      const bool ends_cell = close != kNowhere && (after == text_.size() || text_[after] == '\n' ||
                                                   text_[after] == dialect_.separator);
      Quoting cell = ends_cell ? Quoting::regular : Quoting::stray;
      if (close > end) cell = TRY(judge_quote_past_line(close, ends_cell));
      if (cell == Quoting::cut_off) return cell;
      row = std::max(row, cell);
      if (cell != Quoting::stray) {
        add_quoted_cell(text_.substr(open + 1, close - open - 1));
        if (close > end) end = close + line_at(text_, close).size();
        at = after;
        continue;
      }
    }
    const std::string_view rest = text_.substr(at, end - at);
    const std::string_view cell = rest.substr(0, rest.find(dialect_.separator));
    add_cell(cell);
    at += cell.size();
  }
  return row;
}

Result<Quoting> RecordSplitter::read() {
  const std::string_view line = line_at(text_, next_.offset);
  const std::size_t line_end = next_.offset + line.size();
  std::size_t end = line_end;
  Quoting quoting = Quoting::regular;
  if (line.contains('"')) {
    quoting = TRY(split_with_quotes(end));
    // Two stray quotes in one line, such as ditto marks, would hide the tabs between them.
    if (dialect_.separator == '\t' && !dialect_.quotes_header && cells_.size() < dialect_.width &&
        end == line_end && quoting != Quoting::cut_off && lines_are_whole_rows(end)) {
      split_ignoring_quotes(line);
      quoting = Quoting::stray;
    }
  } else {
    split_ignoring_quotes(line);
  }
  if (cells_.size() > dialect_.max_cells) {
    return fail(kTooManyColumns, "The table has more than {} columns.", dialect_.max_cells);
  }
  if (end > line_end) next_.line += count_line_ends(text_.substr(line_end, end - line_end));
  next_ = {.offset = std::min(end + 1, text_.size()), .line = next_.line + 1};
  return quoting;
}

}  // namespace labport::tables
