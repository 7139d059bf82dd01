// list_chromatograms and get_chromatogram.
#include <numeric>

#include "mzml/arrays/assumed_format.h"
#include "mzml/metadata/records.h"
#include "tools/mzml/common.h"
#include "tools/mzml/point_page.h"

namespace labport::tools {
namespace {

constexpr mzml::RecordKind kKind = mzml::RecordKind::chromatogram;

struct ListArgs {
  Arg<std::string> file = file_arg();
  Arg<std::int64_t> start_index = start_arg();
  Arg<std::int64_t> limit = limit_arg(kMostRecordsAPage, kMostRecordsAPage);
  StructureArg include_structure = structure_arg();
  RevisionArg expected_revision = revision_arg();
};

struct ChromatogramRow {
  std::size_t position = 0;
  Inline<mzml::ChromatogramMetadata> metadata;
};

struct ChromatogramPage {
  std::vector<ChromatogramRow> chromatograms;
  std::optional<std::size_t> next_index;
};

Result<FileResult<ChromatogramPage>> list_chromatograms(MzmlTools& tools, const ListArgs& args,
                                                        Call& call) {
  const SourceFile file = TRY(open_run(tools, args.file, args.expected_revision));
  const auto list = [&](const mzml::RunIndex& index, Caveats& caveats) -> Result<ChromatogramPage> {
    PageRange page(as_size(args.start_index), as_size(args.limit), index.count(kKind));
    std::vector<std::size_t> positions(page.last - page.first);
    std::ranges::iota(positions, page.first);
    std::vector<ChromatogramRow> rows(positions.size());
    const bool with_structure = wants_structure(args.include_structure, call);
    const auto describe = [&](std::size_t i, const mzml::Record& record) -> Result<void> {
      rows[i].position = positions[i];
      rows[i].metadata.fields = TRY(mzml::describe_chromatogram(record));
      if (!with_structure) rows[i].metadata.fields.structure.reset();
      return {};
    };
    TRY(tools.repository.read_each(file, index, kKind, positions, call.work(), describe));
    const std::size_t bytes = page_bytes(tools, call);
    runtime::keep_items_that_fit(rows, bytes);
    if (!rows.empty() && !with_structure)
      cut_oversized(rows.front(), bytes, kAskForStructure, call, caveats);
    page.last = page.first + rows.size();
    return ChromatogramPage{.chromatograms = std::move(rows), .next_index = page.next_index()};
  };
  return read_index_result<ChromatogramPage>(tools, file, call.work(), list);
}

struct GetArgs {
  Arg<std::string> file = file_arg();
  Arg<std::string> chromatogram_id{"The whole id, as inspect_file gives it."};
  Arg<std::int64_t> start_index = start_arg();
  Arg<std::int64_t> limit = limit_arg(kUsualPointsAPage, kMostValuesAPage);
  BoundArg time_min_seconds{"Earliest point.", {.min = 0, .alias = "rt_min"}};
  BoundArg time_max_seconds{"Latest point.", {.min = 0, .alias = "rt_max"}};
  PositionArg position = position_arg();
  StructureArg include_structure = structure_arg();
  RevisionArg expected_revision = revision_arg();
};

struct Chromatogram {
  std::string id;
  mzml::OptionalText type;
  mzml::ChromatogramMetadata metadata;
  std::string_view coordinate_unit = "second";
  mzml::Unit source_time_unit;
  mzml::Unit intensity_unit;
  Inline<PointPage> page;
};

Result<FileResult<Chromatogram>> get_chromatogram(MzmlTools& tools, const GetArgs& args,
                                                  Call& call) {
  const mzml::Bounds bounds =
      TRY(bounds_of(args.time_min_seconds, args.time_max_seconds, "The time bounds"));
  const SourceFile file = TRY(open_run(tools, args.file, args.expected_revision));
  return read_file_result<Chromatogram>(file, [&](Caveats& caveats) -> Result<Chromatogram> {
    const mzml::FoundRecord found =
        TRY(find_record(tools, file, kKind, *args.chromatogram_id, args.position, call.work()));
    caveats = found.caveats;
    mzml::ChromatogramMetadata metadata = TRY(mzml::describe_chromatogram(found.record));
    if (!wants_structure(args.include_structure, call)) {
      metadata.structure.reset();
      cut_oversized(metadata, bytes_beside_points(tools, call), kAskForStructure, call, caveats);
    }
    mzml::PointsDecoder decoder(tools.repository.options().max_array_bytes);
    const mzml::Points points = TRY(decoder.decode(found.record));
    mzml::warn_of_assumed_formats(points, caveats);
    PointPage page =
        TRY(page_points(points, as_size(args.start_index), as_size(args.limit), bounds));
    return Chromatogram{.id = metadata.id,
                        .type = metadata.type,
                        .metadata = metadata,
                        .source_time_unit = mzml::unit_of(points.coordinate_term),
                        .intensity_unit = mzml::unit_of(points.intensity_term),
                        .page = {std::move(page)}};
  });
}

}  // namespace

void add_chromatogram_tools(MzmlTools& tools) {
  add_tool(tools,
           {.name = "list_chromatograms",
            .description = "Page the stored chromatograms' metadata. Next: get_chromatogram."},
           list_chromatograms);
  add_tool(tools,
           {.name = "get_chromatogram",
            .description = "Page a stored chromatogram, such as the TIC, as [seconds, intensity] "
                           "pairs. It computes none."},
           get_chromatogram);
}

}  // namespace labport::tools
