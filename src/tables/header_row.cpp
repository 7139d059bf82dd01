#include "tables/header_row.h"

#include <algorithm>
#include <set>

#include "base/missing_marks.h"
#include "tables/cell_parsing.h"
#include "tables/cell_shape.h"
#include "tables/first_row.h"
#include "tables/reasons.h"

namespace labport::tables {
namespace {

constexpr std::size_t kSampleRows = 200;

struct RowMeasures {
  std::size_t width = 0;  // Up to the last cell that holds anything.
  std::size_t filled = 0;
  std::size_t values = 0;  // Numbers and dates, which a header seldom has.
};

RowMeasures measures_of(const SampledRow& row) {
  const auto values = std::ranges::count_if(row.texts, [](std::string_view text) {
    const TextKind kind = kind_of(text);
    return kind == TextKind::number || kind == TextKind::date;
  });
  return {.width = row.trimmed().size(),
          .filled = row.filled_count(),
          .values = static_cast<std::size_t>(values)};
}

std::size_t median(std::span<const RowMeasures> rows, std::size_t RowMeasures::* measure) {
  std::vector<std::size_t> values(rows.size());
  std::ranges::transform(rows, values.begin(), measure);
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The header is the first row that is about as wide as the later ones, which are surely data. In
// doubt it is an earlier row, because a title taken for the header loses no data.
std::size_t likeliest_header(std::span<const SampledRow> sample) {
  // Settings above a short table may outnumber its rows.
  constexpr std::size_t kLastRows = 3;
  std::vector<RowMeasures> measures(sample.size());
  std::ranges::transform(sample, measures.begin(), measures_of);
  const std::span<const RowMeasures> rows = measures;
  const auto typical = [&](auto measure) {
    const auto half = rows.subspan(rows.size() / 2);
    const auto last = rows.last(std::min(rows.size(), kLastRows));
    return std::max(median(half, measure), median(last, measure));
  };
  const std::size_t width = typical(&RowMeasures::width);
  const std::size_t filled = typical(&RowMeasures::filled);
  const auto is_full = [&](const RowMeasures& row) { return row.filled * 2 > filled; };
  const auto wide = std::ranges::find_if(
      rows, [&](const RowMeasures& row) { return row.width >= width && is_full(row); });
  if (wide == rows.end()) return 0;
  // Words above numbers or dates are a header. Otherwise it may have left its last columns unnamed.
  const bool evident = wide->values == 0 && typical(&RowMeasures::values) > 0;
  const auto header = evident ? wide : std::find_if(rows.begin(), wide, [&](const auto& row) {
    return row.filled > 1 && row.values == 0 && is_full(row);
  });
  return static_cast<std::size_t>(header - rows.begin());
}

// The rows at the top that begin with #, as cBioPortal writes, or that are settings such as
// "Bracket Type=4". A lone row with # may be the header itself, and so may the last above values.
std::size_t preamble_rows(std::span<const SampledRow> rows) {
  const auto count_while = [&](auto is_preamble) {
    const auto next = std::ranges::find_if_not(rows, is_preamble);
    return next == rows.end() ? 0 : static_cast<std::size_t>(next - rows.begin());
  };
  const std::size_t comments =
      count_while([](const SampledRow& row) { return row.text(0).starts_with('#'); });
  if (comments > 1) return measures_of(rows[comments]).values == 0 ? comments : comments - 1;
  const std::size_t settings = count_while(
      [](const SampledRow& row) { return row.trimmed().size() == 1 && row.text(0).contains('='); });
  return measures_of(rows[settings]).values == 0 ? settings : 0;
}

// R's write.table gives the column of row names no cell in the header.
bool has_row_names(const TableHead& head, char separator) {
  std::set<std::string_view> names;
  return separator == '\t' && head.first_data_rows.size() > 1 &&
         std::ranges::all_of(head.first_data_rows, [&](const SampledRow& row) {
           return row.trimmed().size() == head.names.size() + 1 && names.insert(row.text(0)).second;
         });
}

// Such as ",kg,years" or "-,[mg],-": no number, and nothing where every other row has its label.
bool is_row_of_units(const SampledRow& row, std::span<const SampledRow> rest) {
  if (rest.size() < 2) return false;
  bool lacks_label = false;
  bool above_numbers = false;
  for (std::size_t i = 0; i < row.texts.size(); ++i) {
    const std::string_view cell = row.texts[i];
    const auto count = [&](TextKind kind) {
      return std::ranges::count(rest, kind, [&](const auto& one) { return kind_of(one.text(i)); });
    };
    if (is_empty_or_dash(cell) || cell == "[-]" || cell == "(-)") {
      const bool holds_labels = count(TextKind::number) == 0 || (i == 0 && cell.empty());
      lacks_label = lacks_label || (holds_labels && count(TextKind::blank) == 0);
      above_numbers = above_numbers || (!cell.empty() && count(TextKind::number) > 0);
      continue;
    }
    const bool is_value = kind_of(cell) == TextKind::number || kind_of(cell) == TextKind::date ||
                          resembles_amount(cell) || is_missing_mark(cell) || is_portal_mark(cell);
    if (is_value || count(TextKind::number) == 0 || count(TextKind::text) > 0) return false;
    above_numbers = true;
  }
  return lacks_label && above_numbers;
}

// Whether `first` names the columns of `rest`.
bool is_header(const SampledRow& first, std::span<const SampledRow> rest, const Options& options,
               Caveats& caveats) {
  if (options.header || options.skip_rows) return options.header.value_or(true);
  const FirstRow verdict = judge_first_row(first, rest);
  if (verdict == FirstRow::data) {
    caveats.warn(fmt::format(
        "The first row, {}, looks like data and was loaded as data. If it names the columns, pass "
        "`header` as true.",
        first.shown()));
  } else if (verdict == FirstRow::unclear) {
    caveats.warn(fmt::format(
        "{} was taken for the header, but looks like data. If it is, pass `header` as false; if it "
        "is a title, pass `skip_rows`.",
        first.shown()));
  }
  return verdict != FirstRow::data;
}

}  // namespace

Result<TableHead> find_header(const Grid& grid, const Options& options, Caveats& caveats) {
  if (grid.keys) return TableHead{.names = *grid.keys};
  const auto asked = static_cast<std::size_t>(options.skip_rows.value_or(0));
  std::vector<SampledRow> rows = TRY(first_rows(grid, asked + kSampleRows));
  if (rows.size() <= asked) {
    return fail(kBadTable, "The file has {} rows that hold anything.", rows.size());
  }
  std::size_t skipped = asked;
  if (!options.skip_rows) {
    skipped = preamble_rows(rows);
    skipped += likeliest_header(std::span(rows).subspan(skipped));
  }
  if (skipped > asked) {
    caveats.warn(fmt::format(
        "{} row(s) above the table were left out, the first being {}. Pass `skip_rows` to choose.",
        skipped, rows.front().shown()));
  }
  TableHead head{.first_data_line = rows[skipped].line};
  if (is_header(rows[skipped], std::span(rows).subspan(skipped + 1), options, caveats)) {
    head.names = std::move(rows[skipped++].texts);
    ++head.first_data_line;
    if (!options.header && skipped < rows.size() &&
        is_row_of_units(rows[skipped], std::span(rows).subspan(skipped + 1))) {
      caveats.warn(fmt::format(
          "The row below the header, {}, was taken for units and left out. If it is data, pass "
          "`header` as true.",
          rows[skipped].shown()));
      head.first_data_line = rows[skipped++].line + 1;
    }
  }
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(skipped));
  head.first_data_rows = std::move(rows);
  if (!head.names.empty() && has_row_names(head, grid.separator)) {
    head.names.insert(head.names.begin(), "row_name");
    caveats.warn(
        "The header has one cell fewer than the rows, so their first cells are the column "
        "\"row_name\", as R reads them. If it is the last column that lacks a name, add one.");
  }
  return head;
}

}  // namespace labport::tables
