#include "mzml/cached/peak_lookup.h"

#include <algorithm>

namespace labport::mzml {
namespace {

// Takes a number from the front of a row. A column of no bytes has no number.
double take_number(std::string_view& row, std::uint32_t bytes) {
  if (bytes == 0) return std::numeric_limits<double>::quiet_NaN();
  const double value = bytes == sizeof(float) ? load<float>(row, 0) : load<double>(row, 0);
  row.remove_prefix(bytes);
  return value;
}

}  // namespace

PeakQuery::PeakQuery(std::span<const MzRange> windows) {
  std::vector<MzRange> sorted(windows.begin(), windows.end());
  std::ranges::sort(sorted, {}, &MzRange::lower);
  for (const MzRange& window : sorted) {
    if (ranges_.empty() || window.lower > ranges_.back().upper) ranges_.push_back(window);
    ranges_.back().upper = std::max(ranges_.back().upper, window.upper);
  }
}

PeakQuery PeakQuery::totals() {
  PeakQuery query(std::span<const MzRange>{});
  query.wants_totals_ = true;
  return query;
}

bool PeakQuery::contains(double mz) const {
  const auto range = std::ranges::lower_bound(ranges_, mz, {}, &MzRange::upper);
  return range != ranges_.end() && range->lower <= mz;
}

std::unique_ptr<PeakLookup> PeakLookup::open(const cache::Cache& disk, const SourceFile& file,
                                             const ReadOptions& options, const PeakQuery& query,
                                             std::span<const std::size_t> positions) {
  std::shared_ptr<const cache::Entry> entry = disk.find(peak_index_key(file, options));
  if (!entry) return nullptr;
  auto lookup = std::make_unique<PeakLookup>(std::move(entry), query);
  return lookup->read_tables(positions) ? std::move(lookup) : nullptr;
}

Result<void> PeakLookup::read_tables(std::span<const std::size_t> positions) {
  spectra_ = TRY(entry_->read<IndexedSpectrum>("spectra"));
  segments_ = TRY(entry_->read<PeakSegment>("segments"));
  peaks_to_decode_.resize(segments_.size());
  for (const std::size_t position : positions) {
    if (position >= spectra_.size()) return entry_->reject();
    const IndexedSpectrum& spectrum = spectra_[position];
    if (spectrum.segment < segments_.size()) {
      peaks_to_decode_[spectrum.segment] += spectrum.peak_count;
    }
  }
  return {};
}

Result<std::vector<PeakLookup::Rows>> PeakLookup::rows_to_read(const PeakSegment& segment) {
  const std::span<const MzRange> ranges = query_.ranges();
  std::vector<Rows> parts;
  if (ranges.empty()) return parts;
  const std::size_t lowest = segment.bucket_of(ranges.front().lower);
  const std::size_t count = segment.bucket_of(ranges.back().upper) - lowest + 2;
  const std::string_view starts(
      TRY(TRY(entry_->array<char>("peaks"))
              .read_into(bytes_, segment.offset + (lowest * sizeof(PeakNumber)),
                         count * sizeof(PeakNumber))));
  // Rows less than a block apart are read together.
  const std::size_t near = cache::kBlockBytes / segment.row_bytes();
  for (const MzRange& range : ranges) {
    const Rows rows{.first = load<PeakNumber>(starts, segment.bucket_of(range.lower) - lowest),
                    .end = load<PeakNumber>(starts, segment.bucket_of(range.upper) - lowest + 1)};
    if (rows.first == rows.end) continue;
    if (parts.empty() || rows.first > parts.back().end + near) parts.push_back(rows);
    parts.back().end = rows.end;
  }
  return parts;
}

Result<bool> PeakLookup::search_segment(std::size_t number) {
  const PeakSegment& segment = segments_[number];
  const std::vector<Rows> parts = TRY(rows_to_read(segment));
  std::size_t row_count = 0;
  for (const Rows& rows : parts) row_count += rows.end - rows.first;
  // To read a row and sort it costs about as much as to decode a peak.
  constexpr std::size_t kFewRows = 4096;
  if (row_count > std::max(peaks_to_decode_[number], kFewRows)) return false;

  found_.clear();
  const auto peaks = TRY(entry_->array<char>("peaks"));
  const std::size_t row_bytes = segment.row_bytes();
  for (const Rows& rows : parts) {
    std::string_view rest(TRY(
        peaks.read_into(bytes_, segment.offset + segment.table_bytes() + (rows.first * row_bytes),
                        (rows.end - rows.first) * row_bytes)));
    while (!rest.empty()) {
      Peak peak{.number = load<PeakNumber>(rest, 0)};
      rest.remove_prefix(sizeof(PeakNumber));
      peak.mz = take_number(rest, segment.mz_bytes);
      peak.intensity = take_number(rest, segment.intensity_bytes);
      peak.mobility = take_number(rest, segment.mobility_bytes);
      if (query_.contains(peak.mz)) found_.push_back(peak);
    }
  }
  std::ranges::sort(found_, {}, &Peak::number);
  return true;
}

Points PeakLookup::points_of(std::span<const Peak> peaks) {
  const std::size_t column_bytes = peaks.size() * sizeof(double);
  const std::span<char> room = columns_.room(3 * column_bytes);
  const auto column = [&](std::size_t place, double Peak::* member) {
    const std::span<char> bytes = room.subspan(place * column_bytes, column_bytes);
    for (std::size_t i = 0; i < peaks.size(); ++i) store(bytes, i, peaks[i].*member);
    return ArrayValues{.size = peaks.size(), .bytes = std::string_view(bytes)};
  };
  return {.coordinate_type = MsTerm::mz_array,
          .coordinates = column(0, &Peak::mz),
          .intensities = column(1, &Peak::intensity),
          .mobilities = column(2, &Peak::mobility)};
}

std::optional<Points> PeakLookup::find(std::size_t position) {
  const IndexedSpectrum& spectrum = spectra_[position];
  if (spectrum.segment >= segments_.size()) return std::nullopt;
  if (query_.wants_totals()) {
    const Peak total{.intensity = spectrum.total_intensity};
    return points_of({&total, spectrum.peak_count > 0 ? 1UZ : 0UZ});
  }
  if (std::exchange(segment_, spectrum.segment) != spectrum.segment) {
    is_searched_ = search_segment(spectrum.segment).value_or(false);
  }
  if (!is_searched_) return std::nullopt;
  const auto from = [&](PeakNumber number) {
    return std::ranges::lower_bound(found_, number, {}, &Peak::number);
  };
  return points_of({from(spectrum.first_peak), from(spectrum.first_peak + spectrum.peak_count)});
}

}  // namespace labport::mzml
