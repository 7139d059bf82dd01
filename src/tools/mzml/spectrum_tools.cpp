// get_spectrum and get_spectra.
#include "base/reasons.h"
#include "mzml/arrays/assumed_format.h"
#include "mzml/metadata/records.h"
#include "mzml/reasons.h"
#include "tools/mzml/common.h"
#include "tools/mzml/point_page.h"

namespace labport::tools {
namespace {

using mzml::RecordKind;

struct GetSpectrumArgs {
  Arg<std::string> file = file_arg();
  Arg<std::optional<std::string>> spectrum_id{"The whole id, as find_spectra gives it."};
  Arg<bool> include_peaks{"Also give [m/z, intensity] pairs.", false};
  Arg<std::int64_t> start_index = start_arg();
  Arg<std::int64_t> limit = limit_arg(kUsualPointsAPage, kMostValuesAPage);
  BoundArg mz_min{"Lowest m/z of a peak.", {.min = 0}};
  BoundArg mz_max{"Highest m/z of a peak.", {.min = 0}};
  Arg<std::optional<std::int64_t>> tallest{"Give only this many peaks, tallest first.",
                                           {.min = 1, .max = kMostValuesAPage}};
  PositionArg position{"Zero-based. In place of spectrum_id, or where ids repeat.", {.min = 0}};
  StructureArg include_structure = structure_arg();
  RevisionArg expected_revision = revision_arg();
};

struct Peaks {
  Inline<PointPage> page;
  std::string coordinate_unit;
  mzml::Unit intensity_unit;
};

struct Spectrum {
  Inline<mzml::SpectrumMetadata> metadata;
  std::optional<Peaks> peaks;
};

Result<Peaks> read_peaks(const mzml::Record& record, const GetSpectrumArgs& args,
                         const mzml::Bounds& bounds, std::size_t max_array_bytes,
                         Caveats& caveats) {
  mzml::PointsDecoder decoder(max_array_bytes);
  const mzml::Points points = TRY(decoder.decode(record));
  mzml::warn_of_assumed_formats(points, caveats);
  Peaks peaks{.coordinate_unit = "m/z", .intensity_unit = mzml::unit_of(points.intensity_term)};
  if (points.coordinate_type == mzml::MsTerm::wavelength_array) {
    if (bounds.is_set()) {
      return fail(mzml::kArrayNotFound, "{} has wavelengths, so m/z bounds do not apply.",
                  record.label());
    }
    peaks.coordinate_unit = mzml::unit_of(points.coordinate_term).name.value_or("wavelength");
    caveats.warn("This is no mass spectrum: its coordinates are wavelengths.");
  }
  if (const std::optional<std::int64_t> count = *args.tallest) {
    peaks.page = {tallest_points(points, static_cast<std::size_t>(*count), bounds)};
  } else {
    peaks.page = {TRY(page_points(points, as_size(args.start_index), as_size(args.limit), bounds))};
  }
  return peaks;
}

Result<FileResult<Spectrum>> get_spectrum(MzmlTools& tools, const GetSpectrumArgs& args,
                                          Call& call) {
  const mzml::Bounds bounds = TRY(bounds_of(args.mz_min, args.mz_max, "mz_min and mz_max"));
  const bool with_peaks = *args.include_peaks || *args.tallest;
  if (*args.tallest && *args.start_index > 0) {
    return fail(kInvalidArguments, "tallest gives a single page, and takes no start_index.");
  }
  if (!with_peaks && (bounds.is_set() || *args.start_index > 0)) {
    return fail(kInvalidArguments, "start_index, mz_min and mz_max need include_peaks.");
  }
  const SourceFile file = TRY(open_run(tools, args.file, args.expected_revision));
  return read_file_result<Spectrum>(file, [&](Caveats& caveats) -> Result<Spectrum> {
    const mzml::FoundRecord found = TRY(find_record(tools, file, RecordKind::spectrum,
                                                    *args.spectrum_id, args.position, call.work()));
    caveats = found.caveats;
    Spectrum spectrum{.metadata = {TRY(mzml::describe_spectrum(found.record))}};
    if (!wants_structure(args.include_structure, call)) {
      spectrum.metadata.fields.details.fields.structure.reset();
      cut_oversized(spectrum.metadata, bytes_beside_points(tools, call), kAskForStructure, call,
                    caveats);
    }
    if (with_peaks) {
      const std::size_t max_bytes = tools.repository.options().max_array_bytes;
      spectrum.peaks = TRY(read_peaks(found.record, args, bounds, max_bytes, caveats));
    }
    return spectrum;
  });
}

struct GetSpectraArgs {
  Arg<std::string> file = file_arg();
  Arg<std::vector<std::string>> spectrum_ids{"Whole ids.",
                                             {.min = 1, .max = kMostIdsABatch, .distinct = true}};
  Arg<std::int64_t> start_index = start_arg();
  StructureArg include_structure = structure_arg();
  RevisionArg expected_revision = revision_arg();
};

struct Spectra {
  std::vector<mzml::SpectrumMetadata> spectra;  // In the order asked for.
  std::vector<std::string> missing_ids;
  Inline<std::optional<NextPage>> next;  // Its index counts in spectrum_ids.
};

Result<FileResult<Spectra>> get_spectra(MzmlTools& tools, const GetSpectraArgs& args, Call& call) {
  const SourceFile file = TRY(open_run(tools, args.file, args.expected_revision));
  const std::vector<std::string>& ids = *args.spectrum_ids;
  const bool with_structure = wants_structure(args.include_structure, call);
  const auto read = [&](const mzml::RunIndex& index, Caveats& caveats) -> Result<Spectra> {
    PageRange page(as_size(args.start_index), ids.size(), ids.size());
    std::vector<std::size_t> positions;
    std::vector<std::size_t> places_in_ids;
    for (std::size_t i = page.first; i < page.last; ++i) {
      if (const auto found = index.find(RecordKind::spectrum, ids[i]); !found.empty()) {
        positions.push_back(found.front());
        places_in_ids.push_back(i);
      }
    }
    Spectra batch{.spectra = std::vector<mzml::SpectrumMetadata>(positions.size())};
    const auto describe = [&](std::size_t i, const mzml::Record& record) -> Result<void> {
      batch.spectra[i] = TRY(mzml::describe_spectrum(record));
      if (!with_structure) batch.spectra[i].details.fields.structure.reset();
      return {};
    };
    TRY(tools.repository.read_each(file, index, RecordKind::spectrum, positions, call.work(),
                                   describe));

    if (call.result_budget()) runtime::keep_items_that_fit(batch.spectra, page_bytes(tools, call));
    if (!with_structure && !batch.spectra.empty()) {
      cut_oversized(batch.spectra.front(), page_bytes(tools, call), kAskForStructure, call,
                    caveats);
    }
    if (batch.spectra.size() < positions.size()) {
      page.last = places_in_ids[batch.spectra.size()];
      caveats.warn(fmt::format("Only {} of the {} spectra fit. Call again with start_index {}.",
                               batch.spectra.size(), positions.size(), page.last));
    }
    for (std::size_t i = page.first; i < page.last; ++i) {
      if (!std::ranges::contains(places_in_ids, i)) batch.missing_ids.push_back(ids[i]);
    }
    if (call.result_budget()) batch.next.fields = NextPage{page.next_index()};
    return batch;
  };
  return read_index_result<Spectra>(tools, file, call.work(), read);
}

}  // namespace

void add_spectrum_tools(MzmlTools& tools) {
  add_tool(tools,
           {.name = "get_spectrum",
            .description = "Read one spectrum's metadata and, with include_peaks, a page of its "
                           "recorded peaks. get_array has its other arrays."},
           get_spectrum);
  add_tool(tools,
           {.name = "get_spectra",
            .description = "Read the metadata of up to 20 spectra by id, without peaks."},
           get_spectra);
}

}  // namespace labport::tools
