// The tables `runs` and `spectra`, from the run index alone.
#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ranges>

#include "base/iso_time.h"
#include "base/text.h"
#include "mzml/batch/for_each_run.h"
#include "mzml/batch/run_names.h"
#include "mzml/batch/traces.h"
#include "mzml/metadata/header_sections.h"

namespace labport::mzml {
namespace {

using enum ColumnType;

// A failed run has these first columns of `runs`, and the last.
constexpr std::size_t kFailedRunColumns = 4;

std::vector<Column> run_columns() {
  return {{"file"},
          {"status"},
          {"error"},
          {"size_bytes", integer},
          {"started_at", instant},
          {"instrument"},
          {"serial_number"},
          {"spectrum_count", integer},
          {"ms1_count", integer},
          {"ms2_count", integer},
          {"chromatogram_count", integer},
          {"duration_seconds", real},
          {"warnings"},
          {"run_name"}};
}

std::vector<Column> spectrum_columns() {
  return {{"file"},
          {"position", integer},
          {"id"},
          {"ms_level", integer},
          {"polarity"},
          {"retention_time_seconds", real},
          {"total_ion_current", real},
          {"base_peak_mz", real},
          {"base_peak_intensity", real},
          {"injection_time_ms", real},
          {"precursor_count", integer},
          {"precursor_mz", real},
          {"precursor_charge", integer},
          {"isolation_lower_mz", real},
          {"isolation_upper_mz", real},
          {"faims_voltage", real},
          {"inverse_reduced_mobility", real},
          {"drift_time_ms", real},
          {"array_length", integer},
          {"spectrum_type"},
          {"scan_count", integer},
          {"isolation_target_mz", real},
          {"precursor_intensity", real},
          {"parent_id"},
          {"activation"},
          {"collision_energy", real},
          {"filter_string"},
          {"scan_lower_mz", real},
          {"scan_upper_mz", real},
          {"scan_group", integer}};
}

Result<void> add_spectrum(std::string_view file, const RunIndex& index, std::size_t position,
                          RowSink& sink) {
  static const PrecursorFacts none;
  const SpectrumFacts& facts = index.spectra()[position];
  const Acquisition& acquisition = index.acquisition(position);
  const std::string activation = acquisition.activation.names();
  // The scan window of a UV spectrum is in nanometres.
  const std::optional<MzRange> scanned =
      facts.is_mass_spectrum() ? acquisition.scan_range() : std::nullopt;
  const ScanFacts& scan = facts.scans.front();
  const PrecursorFacts& precursor = facts.precursors.empty() ? none : facts.precursors.front();
  const std::optional<MzRange> window = precursor.window.and_then(&IsolationWindow::range);
  return sink.add_row(
      std::to_array<Cell>({file,
                           cell_of(position),
                           text_or_null(facts.location.id),
                           cell_of(facts.ms_level),
                           cell_of(facts.polarity),
                           cell_of(scan.time_seconds),
                           cell_of(facts.total_ion_current),
                           cell_of(facts.base_peak_mz),
                           cell_of(facts.base_peak_intensity),
                           cell_of(scan.injection_time_ms),
                           cell_of(facts.precursors.size()),
                           cell_of(precursor.mz()),
                           cell_of(precursor.charge),
                           window ? window->lower : Cell(),
                           window ? window->upper : Cell(),
                           cell_of(scan.faims_voltage),
                           cell_of(scan.inverse_reduced_mobility),
                           cell_of(scan.drift_time_ms),
                           cell_of(facts.default_array_length),
                           cell_of(facts.spectrum_type),
                           cell_of(facts.lists_scans ? facts.scans.size() : 0),
                           precursor.window ? cell_of(precursor.window->target_mz) : Cell(),
                           cell_of(acquisition.precursor_intensity),
                           text_or_null(acquisition.parent_id),
                           text_or_null(activation),
                           cell_of(acquisition.collision_energy),
                           text_or_null(acquisition.filter_string),
                           scanned ? scanned->lower : Cell(),
                           scanned ? scanned->upper : Cell(),
                           cell_of(acquisition.scan_group)}));
}

struct StartTime {
  std::string utc;  // Empty if none is recorded, or it is unreadable.
  std::optional<std::string> warning;
};

// From an xs:dateTime.
StartTime start_time(std::string_view recorded) {
  if (trim(recorded).empty()) return {};
  const auto parsed = parse_iso_date_time(trim(recorded), ZeroPadding::optional);
  // A converter that knows no start time may write the year 1.
  if (!parsed || !parsed->clock ||
      parsed->day < std::chrono::sys_days(std::chrono::year(1000) / 1 / 1)) {
    return {.warning = fmt::format("The start time {} is unreadable.", quote(recorded))};
  }
  const std::string_view fraction = parsed->clock->fraction;
  StartTime start{
      .utc = fmt::format("{:%F %T}{}{}Z", parsed->utc(), fraction.empty() ? "" : ".", fraction)};
  if (!parsed->utc_offset)
    start.warning = "The start time names no time zone, and is taken for UTC.";
  return start;
}

struct InstrumentIdentity {
  std::string model;
  std::string serial_number;
};

// Of the run's default configuration. The vocabulary has a term for each model, so the model is
// the first term that is not something else.
InstrumentIdentity identify_instrument(const Outline& outline) {
  constexpr std::string_view kInstrumentModel = "MS:1000031";
  constexpr std::string_view kCustomization = "MS:1000032";
  constexpr std::string_view kTransmission = "MS:1000236";
  constexpr std::string_view kSerialNumber = "MS:1000529";
  const std::vector<Instrument> all = HeaderSections(outline).instrument_terms();
  const OptionalText wanted =
      text_of(outline.mzml().child("run"), "defaultInstrumentConfigurationRef");
  auto instrument = std::ranges::find(all, wanted, &Instrument::id);
  if (instrument == all.end()) instrument = all.begin();
  InstrumentIdentity identity;
  if (all.empty()) return identity;
  for (const CvParam& term : instrument->terms) {
    const std::string value = term.value.value_or("");
    if (term.accession == kSerialNumber) {
      identity.serial_number = value;
    } else if (identity.model.empty() && term.accession != kCustomization &&
               term.accession != kTransmission) {
      const bool generic = term.accession == kInstrumentModel;
      identity.model = generic ? value : term.name.value_or(term.accession.value_or(""));
    }
  }
  return identity;
}

// From the first to the last scan of a mass spectrum: a UV detector keeps its own hours.
Cell duration_of(const RunIndex& index) {
  std::optional<std::pair<double, double>> span;
  for (const SpectrumFacts& spectrum : index.spectra()) {
    for (const ScanFacts& scan : spectrum.scans) {
      if (!scan.time_seconds || !spectrum.is_mass_spectrum()) continue;
      const double time = *scan.time_seconds;
      span = span ? std::pair(std::min(span->first, time), std::max(span->second, time))
                  : std::pair(time, time);
    }
  }
  return span ? Cell(span->second - span->first) : Cell();
}

Result<void> add_run(std::string_view file, std::uint64_t size, const RunIndex& index,
                     const StartTime& start, const Caveats& of_tables, RowSink& sink) {
  const InstrumentIdentity identity = identify_instrument(index.header().outline);
  const auto count_at = [&](std::int32_t level) -> std::int64_t {
    return std::ranges::count(index.spectra(), level, &SpectrumFacts::ms_level);
  };
  Caveats caveats = index.caveats();
  caveats.append(index.acquisition_flaws().caveats(FlawDetail::count_and_place));
  caveats.append(of_tables);
  const std::string warnings = join(caveats.warnings(), " ");
  return sink.add_row(
      std::to_array<Cell>({file, std::string_view("ok"), Cell(), cell_of(size),
                           text_or_null(start.utc), text_or_null(identity.model),
                           text_or_null(identity.serial_number), cell_of(index.spectra().size()),
                           count_at(1), count_at(2), cell_of(index.count(RecordKind::chromatogram)),
                           duration_of(index), text_or_null(warnings), run_name_of(file)}));
}

// A failed run has a row in the table `runs`, so there it is not missing, but only lacks values.
Caveats caveats_for_runs_table(const Caveats& caveats) {
  std::vector<std::string> value_columns;
  for (const Column& column : run_columns() | std::views::drop(kFailedRunColumns)) {
    if (column.name != "run_name") value_columns.push_back(column.name);
  }
  Caveats adapted;
  for (const Caveat& caveat : caveats.all()) {
    adapted.add(
        caveat.kind != kRunFailed
            ? caveat
            : Caveat{.subject = caveat.subject,
                     .text =
                         "The run could not be read, so its values are NULL. Its `error` says why.",
                     .columns = value_columns});
  }
  return caveats_for(adapted, run_columns());
}

}  // namespace

Result<LoadedRunTables> tabulate_runs(const RunBatch& batch, RowSink& runs, RowSink& spectra) {
  runs.set_columns(run_columns());
  spectra.set_columns(spectrum_columns());
  const auto read = [&](const OpenRun& run) -> Result<RunOutcome> {
    RunOutcome outcome;
    const StartTime start =
        start_time(attribute(run.index->header().outline.mzml().child("run"), "startTimeStamp"));
    if (start.warning) {
      outcome.caveats.add(
          {.kind = "start_time", .text = *start.warning, .columns = {"started_at"}});
    }
    warn_of_scan_groups(*run.index, {}, outcome.caveats);
    outcome.add_rows = [&, file = std::string_view(run.name), size = run.file.stamp().size,
                        index = run.index, start, caveats = outcome.caveats]() -> Result<void> {
      for (std::size_t position = 0; position < index->spectra().size(); ++position) {
        TRY(batch.work.check());
        TRY(add_spectrum(file, *index, position, spectra));
      }
      return add_run(file, size, *index, start, caveats, runs);
    };
    return outcome;
  };
  const auto add_failed_run = [&](const std::string& name, const Error& why) {
    const Result<SourceFile> file = batch.repository.open(name);
    std::vector<Cell> row{name, std::string_view("failed"), why.message,
                          file ? cell_of(file->stamp().size) : Cell()};
    row.resize(run_columns().size());
    row.back() = run_name_of(name);
    return runs.add_row(row);
  };
  LoadedRunTables tables{.loaded =
                             TRY(for_each_run(batch, IndexScope::tables, read, add_failed_run))};
  tables.of_runs = caveats_for_runs_table(tables.loaded.caveats);
  tables.of_spectra = caveats_for(tables.loaded.caveats, spectrum_columns());
  return tables;
}

}  // namespace labport::mzml
