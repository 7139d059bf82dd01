#include "workspace/analysis/marker_input.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "stats/reasons.h"
#include "workspace/analysis/column_reader.h"
#include "workspace/analysis/context.h"

namespace labport::workspace {
namespace {

// The query as it comes: a row for each call.
struct CallRows {
  Labels lines;
  Labels markers;
  std::vector<float> dosages;

  [[nodiscard]] std::string describe(std::size_t row) const {
    return fmt::format("line {} at marker {}", quote(lines.names[lines.codes[row]]),
                       quote(markers.names[markers.codes[row]]));
  }
};

// A loaded VCF has the first name, and brapi_load_genotypes' calls the second.
std::string call_column(const ColumnReader& reader, const std::optional<std::string>& given,
                        const std::string& plain, const std::string& brapi) {
  return given.value_or(!reader.has_column(plain) && reader.has_column(brapi) ? brapi : plain);
}

Result<void> check_dosage_range(const CallRows& rows, std::size_t row, int ploidy) {
  const float dosage = rows.dosages[row];
  if (dosage < 0) {
    return fail(stats::kCannotAnalyze,
                "A dosage counts alleles from 0 to the ploidy, but {} has the negative dosage {}. "
                "Add 1 to codes of -1, 0 and 1, and make a code for a missing call NULL.",
                rows.describe(row), dosage);
  }
  if (dosage > static_cast<float>(ploidy)) {
    return fail(stats::kCannotAnalyze,
                "The dosage of {} is {}, which is above the ploidy of {}. Pass the right `ploidy`, "
                "or make a code for a missing call NULL.",
                rows.describe(row), dosage, ploidy);
  }
  return {};
}

Result<void> fill_dosages(const CallRows& rows, MarkerCalls& calls, Caveats& caveats) {
  stats::Dosages& dosages = calls.dosages;
  dosages.values.assign(dosages.lines * dosages.markers, std::numeric_limits<float>::quiet_NaN());
  std::size_t unnamed = 0;
  std::size_t copies = 0;
  std::size_t copied_row = 0;
  float largest = 0;
  for (std::size_t row = 0; row < calls.rows; ++row) {
    const std::uint32_t line = rows.lines.codes[row];
    const std::uint32_t marker = rows.markers.codes[row];
    const float dosage = rows.dosages[row];
    if (line == Labels::kMissing || marker == Labels::kMissing) {
      ++unnamed;
      continue;
    }
    if (std::isnan(dosage)) continue;
    if (dosage < 0 || dosage > largest) {
      TRY(check_dosage_range(rows, row, dosages.ploidy));
      largest = dosage;
    }
    float& stored = dosages.values[(marker * dosages.lines) + line];
    if (std::isnan(stored)) {
      stored = dosage;
      ++calls.called;
    } else if (stored == dosage) {
      ++copies;
      copied_row = row;
    } else {
      return fail(stats::kCannotAnalyze,
                  "There are duplicate calls that disagree: {} has both {} and {}. If a line was "
                  "sampled twice, keep one sample, average them in the query, or pass the sample's "
                  "column (such as callSetDbId) as `line`. Markers need distinct names too.",
                  rows.describe(row), stored, dosage);
    }
  }
  if (calls.called == 0)
    return fail(stats::kCannotAnalyze,
                "None of the query's {} rows has a line, a marker and a dosage.", calls.rows);
  if (unnamed > 0)
    caveats.warn(fmt::format("{} of {} rows were dropped for lack of a line or a marker.", unnamed,
                             calls.rows));
  if (copies > 0) {
    caveats.warn(fmt::format(
        "{} duplicate calls agree with an earlier one, and were counted once, as for {}.", copies,
        rows.describe(copied_row)));
  }
  if (dosages.ploidy > 1 && 2 * largest <= static_cast<float>(dosages.ploidy)) {
    caveats.warn(fmt::format(
        "No dosage is above {}, though the ploidy is {}. If they do not count alleles from 0 to "
        "{}, frequencies and relationships are wrong: rescale them, or change `ploidy`.",
        largest, dosages.ploidy, dosages.ploidy));
  }
  return {};
}

}  // namespace

Result<MarkerCalls> read_marker_calls(AnalysisContext& context, const MarkerSpec& spec) {
  ColumnReader reader = TRY(ColumnReader::open(context));
  CallRows rows;
  const std::string line = call_column(reader, spec.line, "line", "germplasmDbId");
  TRY(reader.bind("line", line, rows.lines));
  TRY(reader.bind("marker", call_column(reader, spec.marker, "marker", "variantDbId"),
                  rows.markers));
  TRY(reader.bind("dosage", spec.dosage, rows.dosages));
  MarkerCalls calls{.rows = TRY(reader.read())};
  // Samples are not taken in their place, as a sample's id may be that of another line's phenotype.
  if (calls.rows > 0 && rows.lines.names.empty() && reader.has_column("callSetDbId")) {
    return fail(stats::kCannotAnalyze,
                "No call has a value in {}. Pass line=\"callSetDbId\" to analyse the samples.",
                quote(line));
  }
  calls.dosages = {.lines = rows.lines.names.size(),
                   .markers = rows.markers.names.size(),
                   .ploidy = static_cast<int>(spec.ploidy)};
  const auto bytes =
      static_cast<double>(calls.dosages.lines * calls.dosages.markers * sizeof(float));
  TRY(context.require_memory(
      bytes, fmt::format("{} lines by {} markers", calls.dosages.lines, calls.dosages.markers)));
  TRY(fill_dosages(rows, calls, context.caveats()));
  calls.lines = std::move(rows.lines.names);
  calls.markers = std::move(rows.markers.names);
  calls.bytes_freed =
      static_cast<double>(calls.rows * (sizeof(float) + (2 * sizeof(std::uint32_t)))) - bytes;
  return calls;
}

Result<LinePhenotypes> read_line_phenotypes(AnalysisContext& context, const MarkerCalls& calls,
                                            const std::vector<bool>& is_called) {
  ColumnReader reader = TRY(ColumnReader::open(context, 1));
  Labels lines;
  std::vector<double> values;
  TRY(reader.bind("phenotypes", "line", lines));
  TRY(reader.bind("phenotypes", "value", values));
  LinePhenotypes phenotypes{.rows = TRY(reader.read())};

  std::vector<std::size_t> counts(lines.names.size());
  std::vector<double> value_of(lines.names.size());
  std::size_t lacking = 0;
  for (std::size_t row = 0; row < phenotypes.rows; ++row) {
    if (lines.codes[row] == Labels::kMissing || std::isnan(values[row])) {
      ++lacking;
      continue;
    }
    ++counts[lines.codes[row]];
    value_of[lines.codes[row]] = values[row];
  }
  if (lacking == phenotypes.rows)
    return fail(stats::kCannotAnalyze,
                "None of the {} rows of `phenotypes` has a line and a value.", lacking);

  std::vector<std::string> repeated;
  std::vector<std::string> unknown;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] == 0) continue;
    const std::string& name = lines.names[code];
    const auto found = std::ranges::lower_bound(calls.lines, name);
    const auto line = static_cast<std::uint32_t>(found - calls.lines.begin());
    if (counts[code] > 1) repeated.push_back(name);
    if (found == calls.lines.end() || *found != name || !is_called[line]) {
      unknown.push_back(name);
    } else {
      phenotypes.lines.push_back(line);
      phenotypes.values.push_back(value_of[code]);
    }
  }
  if (!repeated.empty()) {
    return fail(stats::kCannotAnalyze,
                "`phenotypes` must have one value for each line, but has repeated values for {}. "
                "Give one trait's adjusted means, such as `blue` from analyze_trial.",
                quote_first_few(repeated));
  }
  if (phenotypes.lines.empty()) {
    return fail(stats::kCannotAnalyze,
                "No line of `phenotypes` has marker calls. It has {}, and the calls have {}. Use "
                "the same names or ids in both.",
                quote_first_few(unknown), quote_first_few(calls.lines));
  }
  if (lacking > 0)
    context.caveats().warn(
        fmt::format("{} of {} rows of `phenotypes` were dropped for lack of a line or a value.",
                    lacking, phenotypes.rows));
  if (!unknown.empty()) {
    context.caveats().warn(fmt::format(
        "{} lines of `phenotypes` have no marker calls, so their values were not used: {}.",
        unknown.size(), quote_first_few(unknown)));
  }
  return phenotypes;
}

}  // namespace labport::workspace
