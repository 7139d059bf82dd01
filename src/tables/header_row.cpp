#include "tables/header_row.h"

#include <algorithm>

#include "base/reasons.h"
#include "base/text.h"
#include "tables/cell_parsing.h"
#include "tables/reasons.h"

namespace labport::tables {
namespace {

constexpr std::size_t kSampleRows = 200;

struct SampledRow {
  std::vector<std::string> cells;  // Up to the last that holds anything.
  std::size_t filled = 0;
  std::size_t values = 0;  // Numbers and dates, which a header seldom has.

  explicit SampledRow(RawRow row) {
    for (const RawCell& cell : row) {
      cells.emplace_back(cell.text);
      if (!cell.text.empty()) ++filled;
      if (parse_number(cell.text, DecimalMark::point) ||
          parse_number(cell.text, DecimalMark::comma) || resembles_date(cell.text)) {
        ++values;
      }
    }
    while (cells.back().empty()) cells.pop_back();
  }
};

// The first rows that hold anything.
Result<std::vector<SampledRow>> sample(const Grid& grid, std::size_t count) {
  std::vector<SampledRow> rows;
  const Result<void> scanned = grid.scan([&](RawRow row) -> Result<void> {
    if (!is_empty(row)) rows.emplace_back(row);
    if (rows.size() == count) return fail(kCancelled, "The sample is complete.");
    return {};
  });
  if (rows.size() < count) TRY(scanned);
  return rows;
}

template <class Measure>
std::size_t median(std::span<const SampledRow> rows, Measure measure) {
  std::vector<std::size_t> values(rows.size());
  std::ranges::transform(rows, values.begin(), measure);
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The header is the first row that is about as wide as the later ones, which are surely data. In
// doubt it is an earlier row, because a title taken for the header loses no data.
std::size_t likeliest_header(std::span<const SampledRow> rows) {
  // Settings above a short table may outnumber its rows.
  constexpr std::size_t kLastRows = 3;
  const auto typical = [&](auto measure) {
    const auto half = rows.subspan(rows.size() / 2);
    const auto last = rows.last(std::min(rows.size(), kLastRows));
    return std::max(median(half, measure), median(last, measure));
  };
  const std::size_t width = typical([](const SampledRow& row) { return row.cells.size(); });
  const std::size_t filled = typical(&SampledRow::filled);
  const auto is_full = [&](const SampledRow& row) { return row.filled * 2 > filled; };
  const auto wide = std::ranges::find_if(
      rows, [&](const SampledRow& row) { return row.cells.size() >= width && is_full(row); });
  if (wide == rows.end()) return 0;
  // Words above numbers or dates are a header. Otherwise it may have left its last columns unnamed.
  const bool evident = wide->values == 0 && typical(&SampledRow::values) > 0;
  const auto header = evident ? wide : std::find_if(rows.begin(), wide, [&](const SampledRow& row) {
    return row.filled > 1 && row.values == 0 && is_full(row);
  });
  return static_cast<std::size_t>(header - rows.begin());
}

// Several rows that begin with #, above one that could be a header, as cBioPortal writes. A lone
// one may be the header itself.
std::size_t comment_rows(std::span<const SampledRow> rows) {
  const auto next = std::ranges::find_if_not(
      rows, [](const SampledRow& row) { return row.cells.front().starts_with('#'); });
  const auto count = static_cast<std::size_t>(next - rows.begin());
  if (count < 2 || next == rows.end()) return 0;
  return next->values == 0 ? count : count - 1;
}

std::string shown(const SampledRow& row) { return quote(join(row.cells, " | ")); }

}  // namespace

bool is_empty(RawRow row) {
  return std::ranges::all_of(row, &std::string_view::empty, &RawCell::text);
}

Result<HeaderPosition> find_header(const Grid& grid, const Options& options, Caveats& caveats) {
  if (grid.keys) return HeaderPosition{.names = *grid.keys};
  const auto asked = static_cast<std::size_t>(options.skip_rows.value_or(0));
  const std::vector<SampledRow> rows = TRY(sample(grid, asked + kSampleRows));
  if (rows.size() <= asked) {
    return fail(kBadTable, "The file has {} rows that hold anything.", rows.size());
  }
  const std::size_t comments = comment_rows(rows);
  const std::size_t skipped =
      options.skip_rows ? asked : comments + likeliest_header(std::span(rows).subspan(comments));
  if (skipped > 0 && !options.skip_rows) {
    caveats.warn(fmt::format(
        "{} row(s) above the table were left out, the first being {}. Pass `skip_rows` to choose.",
        skipped, shown(rows.front())));
  }
  if (options.header == false) return HeaderPosition{.rows_before_data = skipped};
  const SampledRow& header = rows[skipped];
  if (header.values > 0 && !options.skip_rows) {
    caveats.warn(fmt::format(
        "The header, {}, looks like data. If so, pass `header` as false; if it is a title, pass "
        "`skip_rows`.",
        shown(header)));
  }
  return HeaderPosition{.rows_before_data = skipped + 1, .names = header.cells};
}

}  // namespace labport::tables
