#include "mzml/cached/peak_index_builder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mzml/arrays/assumed_format.h"
#include "mzml/record_reader.h"

namespace labport::mzml {
namespace {

constexpr double kNoMobility = std::numeric_limits<double>::quiet_NaN();

bool belongs_in_index(const Result<Points>& points) {
  constexpr std::size_t kMostPeaks = std::size_t{1} << 21U;  // A larger one would strain memory.
  if (!points || points->coordinate_type != MsTerm::mz_array || points->size() > kMostPeaks) {
    return false;
  }
  Caveats warnings;
  warn_of_assumed_formats(*points, warnings);
  return warnings.empty();
}

void append_numbers(std::vector<double>& column, const ArrayValues& values) {
  const std::size_t first = column.size();
  column.resize(first + values.size);
  const std::span<double> added = std::span(column).subspan(first);
  for (std::size_t i = 0; i < added.size(); ++i) added[i] = values.number(i);
}

std::uint32_t bytes_needed_by(const std::vector<double>& column) {
  const auto fits_float = [](double value) {
    return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) == value
                                                                : std::isnan(value);
  };
  return std::ranges::all_of(column, fits_float) ? sizeof(float) : sizeof(double);
}

// Returns the rest of the row.
std::span<char> put_number(std::span<char> row, double value, std::uint32_t bytes) {
  if (bytes == sizeof(float)) {
    store(row, 0, static_cast<float>(value));
  } else {
    store(row, 0, value);
  }
  return row.subspan(bytes);
}

}  // namespace

IndexedSpectrum PeakIndexBuilder::add(const Points& points) {
  const std::size_t first = mz_.size();
  append_numbers(mz_, points.coordinates);
  append_numbers(intensities_, points.intensities);
  if (points.mobilities.size > 0) {
    mobilities_.resize(first, kNoMobility);
    append_numbers(mobilities_, points.mobilities);
  }
  const std::span<const double> added = std::span(intensities_).subspan(first);
  return {.segment = segments_.size(),
          .first_peak = static_cast<PeakNumber>(first),
          .peak_count = static_cast<PeakNumber>(points.size()),
          .total_intensity = std::accumulate(added.begin(), added.end(), 0.0)};
}

PeakSegment PeakIndexBuilder::plan_segment() const {
  constexpr std::size_t kBucketsInFullSegment = 4096;
  PeakSegment segment{.offset = written_bytes_,
                      .mz_bytes = bytes_needed_by(mz_),
                      .intensity_bytes = bytes_needed_by(intensities_),
                      .mobility_bytes = mobilities_.empty() ? 0 : bytes_needed_by(mobilities_)};
  if (mz_.empty()) return segment;
  double lowest = mz_.front();
  double highest = lowest;
  for (const double mz : mz_) {
    lowest = std::min(lowest, mz);
    highest = std::max(highest, mz);
  }
  if (lowest == highest) return segment;
  segment.bucket_count = static_cast<std::uint32_t>(
      1 + (kBucketsInFullSegment * std::min(mz_.size(), segment_peaks_) / segment_peaks_));
  segment.lowest_mz = lowest;
  segment.buckets_per_mz = segment.bucket_count / (highest - lowest);
  return segment;
}

// A counting sort by bucket.
void PeakIndexBuilder::write_segment(cache::EntryWriter& writer) {
  if (!mobilities_.empty()) mobilities_.resize(mz_.size(), kNoMobility);
  const PeakSegment segment = plan_segment();
  std::vector<PeakNumber> next_row(segment.bucket_count + 1UZ);
  for (const double mz : mz_) ++next_row[segment.bucket_of(mz) + 1UZ];
  std::partial_sum(next_row.begin(), next_row.end(), next_row.begin());
  writer.append(next_row);

  const std::size_t row_bytes = segment.row_bytes();
  const std::span<char> rows = rows_.room(mz_.size() * row_bytes);
  const std::span<const double> mz = mz_;
  const std::span<const double> intensities = intensities_;
  const std::span<const double> mobilities = mobilities_;
  for (std::size_t peak = 0; peak < mz.size(); ++peak) {
    std::span<char> row = rows.subspan(next_row[segment.bucket_of(mz[peak])]++ * row_bytes);
    store(row, 0, static_cast<PeakNumber>(peak));
    row = put_number(row.subspan(sizeof(PeakNumber)), mz[peak], segment.mz_bytes);
    row = put_number(row, intensities[peak], segment.intensity_bytes);
    if (!mobilities.empty()) put_number(row, mobilities[peak], segment.mobility_bytes);
  }
  writer.append(rows);

  segments_.push_back(segment);
  written_bytes_ += segment.table_bytes() + rows.size();
  for (std::vector<double>* column : {&mz_, &intensities_, &mobilities_}) column->clear();
}

Result<void> PeakIndexBuilder::write(const SourceFile& file, const RunIndex& index,
                                     cache::EntryWriter& writer, const Work& work) {
  for (std::vector<double>* column : {&mz_, &intensities_, &mobilities_}) column->clear();
  segments_.clear();
  written_bytes_ = 0;
  const auto reader = TRY(RecordReader::open(file, index.shared_header(), options_));
  std::vector<IndexedSpectrum> spectra(index.spectra().size());
  writer.begin_array("peaks");
  for (std::size_t position = 0; position < spectra.size(); ++position) {
    TRY(work.check());
    const SpectrumFacts& spectrum = index.spectra()[position];
    if (!spectrum.is_mass_spectrum()) continue;
    const Result<Points> points =
        decoder_.decode(TRY(reader->read(RecordKind::spectrum, spectrum.location)));
    if (belongs_in_index(points)) spectra[position] = add(*points);
    if (mz_.size() < segment_peaks_) continue;
    write_segment(writer);
    TRY(writer.status());
    work.report({.stage = "indexing peaks", .done = position + 1, .total = spectra.size()});
  }
  write_segment(writer);
  writer.add("segments", segments_);
  writer.add("spectra", spectra);
  return writer.status();
}

}  // namespace labport::mzml
