#include "mzml/mgf.h"

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "mzml/arrays/assumed_format.h"
#include "mzml/arrays/points.h"
#include "mzml/batch/run_names.h"

namespace labport::mzml {
namespace {

// From a native id such as "controllerType=0 controllerNumber=1 scan=17". An `index=` is no scan.
std::optional<std::int64_t> scan_number_in(std::string_view id) {
  for (const auto word : std::views::split(id, ' ')) {
    const std::string_view pair(word);
    for (const std::string_view key : {"scan=", "scanId=", "spectrum="}) {
      if (pair.starts_with(key)) return parse_integer(pair.substr(key.size()));
    }
  }
  return std::nullopt;
}

// The spectra of one run that have one thing in common.
struct CountedSpectra {
  std::size_t count = 0;
  std::string first;

  void add(std::string_view example) {
    if (count++ == 0) first = example;
  }

  void report(std::string kind, std::string_view what, Caveats& caveats,
              Severity severity = Severity::warning) const {
    if (count == 0) return;
    caveats.add({.severity = severity,
                 .kind = std::move(kind),
                 .text = fmt::format("{} of its spectra {}. The first: {}", count, what, first)});
  }
};

class MgfBlocks {
 public:
  MgfBlocks(const std::string& file, const RunIndex& index) : file_(file), index_(index) {}

  // From BEGIN IONS up to the peaks.
  std::string head(std::size_t position) {
    const SpectrumFacts& facts = index_.spectra()[position];
    const std::string id = quote(facts.location.id) + '.';
    const std::optional<std::int64_t> scan = scan_number_in(facts.location.id);
    const int charge = facts.precursors.empty() ? 0 : facts.precursors.front().charge.value_or(0);
    // As msconvert writes it: search engines take the run and the scan from here.
    std::string title = fmt::format(
        R"({0}.{1}.{1}.{2} File:"{3}", NativeID:"{4}")", run_name_of(file_),
        scan.value_or(static_cast<std::int64_t>(position) + 1),
        charge != 0 ? fmt::to_string(std::llabs(charge)) : "", file_, facts.location.id);
    std::ranges::replace_if(title, [](char c) { return c >= '\0' && c < ' '; }, ' ');
    std::string text = fmt::format("BEGIN IONS\nTITLE={}\n{}", title, precursor_line(position, id));
    if (charge != 0) {
      const bool is_negative = charge < 0 || facts.polarity == Polarity::negative;
      text += fmt::format("CHARGE={}{}\n", std::llabs(charge), is_negative ? '-' : '+');
    }
    if (const auto time = facts.scans.front().time_seconds) {
      text += fmt::format("RTINSECONDS={}\n", *time);
    }
    if (scan) text += fmt::format("SCANS={}\n", *scan);
    if (facts.spectrum_type == SpectrumType::profile) profiles_.add(id);
    if (facts.has_mobility_array) with_mobilities_.add(id);
    return text;
  }

  void report(Caveats& caveats) const {
    without_precursor_.report("no_precursor",
                              "record no precursor, so they lack the PEPMASS that a search needs",
                              caveats);
    by_window_.report("precursor_from_window",
                      "record no selected ion, so PEPMASS is the target of their isolation",
                      caveats);
    several_precursors_.report("several_precursors",
                               "have several precursors, and PEPMASS is the first one's", caveats);
    profiles_.report("profile_spectra",
                     "are profiles, whose points a reader of MGF takes for picked peaks", caveats);
    with_mobilities_.report("mobilities_left_out",
                            "have a mobility for each peak, which MGF cannot hold", caveats);
  }

 private:
  std::string precursor_line(std::size_t position, const std::string& id) {
    const std::vector<PrecursorFacts>& precursors = index_.spectra()[position].precursors;
    OptionalDouble mz;
    if (!precursors.empty()) {
      const PrecursorFacts& first = precursors.front();
      if (precursors.size() > 1 || first.selected_mz.size() > 1) several_precursors_.add(id);
      mz = first.mz();
      if (!mz && first.window && first.window->target_mz) {
        mz = first.window->target_mz;
        by_window_.add(id);
      }
    }
    if (!mz) {
      without_precursor_.add(id);
      return "";
    }
    const OptionalDouble intensity = index_.acquisition(position).precursor_intensity;
    return intensity ? fmt::format("PEPMASS={} {}\n", *mz, *intensity)
                     : fmt::format("PEPMASS={}\n", *mz);
  }

  const std::string& file_;
  const RunIndex& index_;
  CountedSpectra without_precursor_;
  CountedSpectra by_window_;
  CountedSpectra several_precursors_;
  CountedSpectra profiles_;
  CountedSpectra with_mobilities_;
};

}  // namespace

Result<Caveats> write_mgf(const std::string& name, const SourceFile& file, const RunIndex& index,
                          std::span<const std::size_t> positions, const ReadOptions& options,
                          const MgfOutput& output, const Work& work) {
  const auto reader = TRY(RecordReader::open(file, index.shared_header(), options));
  PointsDecoder decoder(options.max_array_bytes);
  MgfBlocks blocks(name, index);
  CountedSpectra left_out;
  Caveats caveats = index.caveats(FlawDetail::none);
  for (const std::size_t position : positions) {
    TRY(work.check());
    const SpectrumFacts& facts = index.spectra()[position];
    const Result<Points> points =
        decoder.decode(TRY(reader->read(RecordKind::spectrum, facts.location)));
    if (!points) {
      left_out.add(points.error().message);
      continue;
    }
    if (!facts.is_mass_spectrum() ||
        (points->size() > 0 && points->coordinate_type != MsTerm::mz_array)) {
      left_out.add(fmt::format("{} is no mass spectrum.", quote(facts.location.id)));
      continue;
    }
    warn_of_assumed_formats(*points, caveats);
    std::string text = blocks.head(position);
    WrittenSpectrum written{.position = position, .peak_count = points->size()};
    for (std::size_t i = 0; i < points->size(); ++i) {
      const double intensity = points->intensities.number(i);
      fmt::format_to(std::back_inserter(text), "{} {}\n", points->coordinate(i), intensity);
      written.intensity_sum += intensity;
    }
    TRY(output.write(text.append("END IONS\n")));
    output.on_spectrum(written);
  }
  TRY(file.check_unchanged());
  left_out.report("spectra_left_out", "were left out", caveats, Severity::missing_rows);
  blocks.report(caveats);
  return caveats;
}

}  // namespace labport::mzml
