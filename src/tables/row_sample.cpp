#include "tables/row_sample.h"

#include <algorithm>

#include "base/reasons.h"
#include "base/text.h"

namespace labport::tables {

void SampledRow::assign(RawRow row, std::int64_t at_line) {
  line = at_line;
  texts.resize(row.size());
  types.resize(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    texts[i] = row[i].text;
    types[i] = row[i].type;
  }
}

std::vector<RawCell> SampledRow::cells() const {
  std::vector<RawCell> row(texts.size());
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = {.text = texts[i], .type = types[i]};
  return row;
}

std::string_view SampledRow::text(std::size_t column) const {
  return column < texts.size() ? std::string_view(texts[column]) : "";
}

std::span<const std::string> SampledRow::trimmed() const {
  std::size_t size = texts.size();
  while (size > 0 && texts[size - 1].empty()) --size;
  return std::span(texts).first(size);
}

std::size_t SampledRow::filled_count() const {
  return texts.size() - static_cast<std::size_t>(std::ranges::count_if(texts, &std::string::empty));
}

std::string SampledRow::shown() const { return quote(join(trimmed(), " | ")); }

Result<std::vector<SampledRow>> first_rows(const Grid& grid, std::size_t count) {
  std::vector<SampledRow> rows;
  for (const GridPart& part : parts_of(grid)) {
    const Result<void> scanned = part([&](RawRow row, std::int64_t line) -> Result<void> {
      if (!is_empty(row)) rows.emplace_back().assign(row, line);
      if (rows.size() == count) return fail(kCancelled, "The sample is complete.");
      return {};
    });
    if (rows.size() == count) break;
    TRY(scanned);
  }
  return rows;
}

Result<std::vector<SampledRow>> last_rows(const Grid& grid, std::size_t count) {
  std::vector<SampledRow> rows;
  for (std::vector<GridPart> parts = parts_of(grid); !parts.empty() && rows.size() < count;
       parts.pop_back()) {
    std::vector<SampledRow> ring(count - rows.size());
    std::size_t seen = 0;
    TRY(parts.back()([&](RawRow row, std::int64_t line) -> Result<void> {
      if (!is_empty(row)) ring[seen++ % ring.size()].assign(row, line);
      return {};
    }));
    ring.resize(std::min(seen, ring.size()));
    std::ranges::move(ring, std::back_inserter(rows));
  }
  std::ranges::sort(rows, {}, &SampledRow::line);
  return rows;
}

}  // namespace labport::tables
