#include <array>

#include "base/reasons.h"
#include "mzml/metadata/records.h"
#include "tools/mzml/common.h"

namespace labport::tools {
namespace {

using mzml::RunIndex;

// ook0 is the later spelling of inverse_reduced.
BOOST_DEFINE_FIXED_ENUM_CLASS(MobilityType, std::uint8_t, inverse_reduced, drift_time, ook0)

struct FindArgs {
  Arg<std::string> file = file_arg();
  Arg<std::optional<std::int64_t>> ms_level{"1 for MS1, 2 for MS/MS, and so on.", {.min = 1}};
  BoundArg retention_time_min_seconds{"Met by any scan.", {.min = 0, .alias = "rt_min"}};
  BoundArg retention_time_max_seconds{"Met by any scan.", {.min = 0, .alias = "rt_max"}};
  Arg<std::optional<mzml::Polarity>> polarity{"Scan polarity."};
  BoundArg precursor_mz_min{"Must overlap the isolation window, or else the selected ion.",
                            {.min = 0}};
  BoundArg precursor_mz_max{"See precursor_mz_min.", {.min = 0}};
  BoundArg selected_mz_min{"Met by a selected ion, whatever its window.", {.min = 0}};
  BoundArg selected_mz_max{"See selected_mz_min.", {.min = 0}};
  Arg<std::optional<mzml::SpectrumType>> spectrum_type{"How peaks are represented."};
  Arg<std::optional<MobilityType>> mobility_type{"Scans that record this quantity."};
  BoundArg ion_mobility_min{"In the recorded unit of mobility_type.",
                            {.min = 0, .alias = "mobility_min"}};
  BoundArg ion_mobility_max{"See ion_mobility_min.", {.min = 0, .alias = "mobility_max"}};
  BoundArg faims_voltage_min{"Signed volts."};
  BoundArg faims_voltage_max{"Signed volts."};
  Arg<bool> include_structure{"Give each spectrum's whole metadata, which is long.", false};
  Arg<std::int64_t> start_index = start_arg();
  Arg<std::int64_t> limit = limit_arg(kUsualRecordsAPage, kMostRecordsAPage);
  Arg<std::int64_t> scan_limit{"Most spectra to examine.", 10'000, {.min = 1, .max = 100'000}};
  RevisionArg expected_revision = revision_arg();
};

// The single values are those of the first scan and the first precursor.
struct SpectrumRow {
  std::size_t position = 0;
  Inline<mzml::SpectrumOverview> overview;
  std::optional<double> rt;
  std::optional<double> precursor_mz;
  std::optional<std::int32_t> precursor_charge;
  std::optional<std::array<double, 2>> isolation_mz_range;
  std::optional<double> ook0;
  Inline<std::optional<mzml::SpectrumDetails>> details;
};

struct SpectrumPage {
  std::vector<SpectrumRow> spectra;
  std::size_t scanned = 0;
  std::optional<std::size_t> next_index;
  bool exhausted = false;
};

Result<std::optional<mzml::Bounds>> criterion(const BoundArg& min, const BoundArg& max,
                                              std::string_view names) {
  const mzml::Bounds bounds = TRY(bounds_of(min, max, names));
  return bounds.is_set() ? std::optional(bounds) : std::nullopt;
}

Result<mzml::SpectrumFilter> filter_of(const FindArgs& args) {
  mzml::SpectrumFilter filter{
      .ms_level = *args.ms_level, .polarity = *args.polarity, .spectrum_type = *args.spectrum_type};
  filter.time_seconds =
      TRY(criterion(args.retention_time_min_seconds, args.retention_time_max_seconds,
                    "The retention time bounds"));
  filter.precursor_mz =
      TRY(criterion(args.precursor_mz_min, args.precursor_mz_max, "The precursor m/z bounds"));
  filter.selected_mz =
      TRY(criterion(args.selected_mz_min, args.selected_mz_max, "The selected m/z bounds"));
  filter.faims_voltage =
      TRY(criterion(args.faims_voltage_min, args.faims_voltage_max, "The FAIMS voltage bounds"));
  const mzml::Bounds mobility =
      TRY(bounds_of(args.ion_mobility_min, args.ion_mobility_max, "The ion mobility bounds"));
  if (*args.mobility_type == MobilityType::drift_time) {
    filter.drift_time = mobility;
  } else if (*args.mobility_type) {
    filter.inverse_reduced_mobility = mobility;
  } else if (mobility.is_set()) {
    return fail(kInvalidArguments, "Ion mobility bounds need a mobility_type.");
  }
  return filter;
}

// An instrument isolates an ion's tallest isotope but may record its monoisotopic m/z, which a
// search of the windows then misses. The counts are of the whole run, so each page says the same.
void warn_of_missed_selected_ions(const RunIndex& index, const mzml::SpectrumFilter& filter,
                                  Caveats& caveats) {
  if (!filter.precursor_mz || filter.selected_mz) return;
  mzml::SpectrumFilter by_ion = filter;
  by_ion.selected_mz = std::exchange(by_ion.precursor_mz, std::nullopt);
  std::size_t found = 0;
  std::size_t missed = 0;
  for (const mzml::SpectrumFacts& facts : index.spectra()) {
    if (!by_ion.matches(facts)) continue;
    ++found;
    if (!filter.matches(facts)) ++missed;
  }
  if (missed == 0) return;
  caveats.warn(fmt::format(
      "selected_mz_min and selected_mz_max would find {} spectra in these bounds. This search "
      "misses {} of them, whose selected ion lies outside its isolation window.",
      found, missed));
}

SpectrumRow row_of(const mzml::SpectrumFacts& facts, std::size_t position) {
  SpectrumRow row{.position = position,
                  .overview = {mzml::overview_of(facts)},
                  .rt = facts.scans.front().time_seconds.get(),
                  .ook0 = facts.scans.front().inverse_reduced_mobility.get()};
  if (facts.precursors.empty()) return row;
  const mzml::PrecursorFacts& precursor = facts.precursors.front();
  row.precursor_mz = precursor.mz().get();
  row.precursor_charge = precursor.charge;
  if (const auto range = precursor.window.and_then(&mzml::IsolationWindow::range)) {
    row.isolation_mz_range = {range->lower, range->upper};
  }
  return row;
}

// Adds each row's details, and drops the rows that then exceed `room_bytes`. It reads a few records
// at a time, so that most of the dropped ones are never read.
Result<void> add_structure(std::vector<SpectrumRow>& rows, std::size_t room_bytes, MzmlTools& tools,
                           const SourceFile& file, const RunIndex& index, const Work& work) {
  constexpr std::size_t kFirstBatch = 8;
  std::size_t bytes = 0;
  for (std::size_t done = 0; done < rows.size();) {
    // As many as should fit, going by those so far.
    const std::size_t room = room_bytes - std::min(bytes, room_bytes);
    const std::size_t wanted = done == 0 ? kFirstBatch : (room * done / bytes) + 2;
    const auto batch = std::span(rows).subspan(done, std::min(wanted, rows.size() - done));
    std::vector<std::size_t> positions(batch.size());
    std::ranges::transform(batch, positions.begin(), &SpectrumRow::position);
    std::vector<std::size_t> sizes(batch.size());
    TRY(tools.repository.read_each(file, index, mzml::RecordKind::spectrum, positions, work,
                                   [&](std::size_t i, const mzml::Record& record) -> Result<void> {
                                     batch[i].details.fields =
                                         TRY(mzml::describe_spectrum(record)).details.fields;
                                     sizes[i] = runtime::json_bytes(batch[i]);
                                     return {};
                                   }));
    for (const std::size_t size : sizes) {
      bytes += size;
      if (done > 0 && bytes > room_bytes) {
        rows.resize(done);
        return {};
      }
      ++done;
    }
  }
  return {};
}

Result<FileResult<SpectrumPage>> find_spectra(MzmlTools& tools, const FindArgs& args, Call& call) {
  const mzml::SpectrumFilter filter = TRY(filter_of(args));
  const SourceFile file = TRY(open_run(tools, args.file, args.expected_revision));
  const auto search = [&](const RunIndex& index, Caveats& caveats) -> Result<SpectrumPage> {
    PageRange examined(as_size(args.start_index), as_size(args.scan_limit), index.spectra().size());
    std::vector<SpectrumRow> rows;
    for (std::size_t position = examined.first; position < examined.last; ++position) {
      const mzml::SpectrumFacts& facts = index.spectra()[position];
      if (filter.matches(facts)) rows.push_back(row_of(facts, position));
      if (rows.size() == as_size(args.limit)) examined.last = position + 1;
    }
    warn_of_missed_selected_ions(index, filter, caveats);
    const std::size_t matched = rows.size();
    const std::size_t bytes = page_bytes(tools, call, *args.limit > kUsualRecordsAPage);
    if (*args.include_structure) {
      TRY(add_structure(rows, bytes, tools, file, index, call.work()));
    } else if (!rows.empty()) {
      runtime::keep_items_that_fit(rows, bytes);
      cut_oversized(rows.front(), bytes, kAskForStructure, call, caveats);
    }
    if (rows.size() < matched) examined.last = rows.back().position + 1;
    return SpectrumPage{.spectra = std::move(rows),
                        .scanned = examined.last - examined.first,
                        .next_index = examined.next_index(),
                        .exhausted = !examined.next_index()};
  };
  return read_index_result<SpectrumPage>(tools, file, call.work(), search);
}

}  // namespace

void add_find_spectra(MzmlTools& tools) {
  add_tool(tools,
           {.name = "find_spectra",
            .description = "Page the spectra that meet every criterion; bounds are inclusive. Even "
                           "after an empty page, go on from next_index until exhausted is true. "
                           "Next: get_spectrum."},
           find_spectra);
}

}  // namespace labport::tools
