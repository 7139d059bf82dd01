#include "mzml/arrays/assumed_format.h"
#include "mzml/metadata/records.h"
#include "mzml/reasons.h"
#include "tools/mzml/common.h"
#include "tools/mzml/point_page.h"

namespace labport::tools {
namespace {

struct GetArrayArgs {
  Arg<std::string> file = file_arg();
  Arg<std::string> record_id{"The whole id of a spectrum or chromatogram."};
  Arg<std::int64_t> array_index{"Zero-based place in the record's `arrays`.", {.min = 0}};
  Arg<mzml::RecordKind> kind = kind_arg();
  Arg<std::int64_t> start_index = start_arg();
  Arg<std::int64_t> limit = limit_arg(kMostValuesAPage, kMostValuesAPage);
  PositionArg position = position_arg();
  RevisionArg expected_revision = revision_arg();
};

struct ArrayPage {
  std::string record_id;
  mzml::RecordKind kind{};
  std::int64_t array_index = 0;
  mzml::ArrayMetadata metadata;
  std::vector<json::value> values;
  mzml::Dtype dtype{};
  std::size_t total_values = 0;
  std::optional<std::size_t> next_index;
  std::string_view value_representation =
      "Exact, in recorded units. NaN, Infinity, -Infinity and integers beyond 2^53-1 are strings.";
};

Result<mzml::Node> nth_array(const mzml::Record& record, std::int64_t index) {
  const auto arrays = record.arrays();
  const auto count = std::distance(arrays.begin(), arrays.end());
  if (index < count) return *std::next(arrays.begin(), index);
  return fail(mzml::kArrayNotFound, "array_index is {}, but {} has {} arrays.", index,
              record.label(), count);
}

Result<FileResult<ArrayPage>> get_array(MzmlTools& tools, const GetArrayArgs& args, Call& call) {
  const SourceFile file = TRY(open_run(tools, args.file, args.expected_revision));
  return read_file_result<ArrayPage>(file, [&](Caveats& caveats) -> Result<ArrayPage> {
    const mzml::FoundRecord found =
        TRY(find_record(tools, file, *args.kind, *args.record_id, args.position, call.work()));
    caveats = found.caveats;
    const mzml::Node array = TRY(nth_array(found.record, *args.array_index));
    mzml::ArrayDecoder decoder(tools.repository.options().max_array_bytes);
    const mzml::ArrayValues decoded = TRY(decoder.decode(found.record, array));
    mzml::warn_of_assumed_format(array, caveats);
    TRY(check_start(as_size(args.start_index), decoded.size));
    PageRange page(as_size(args.start_index), as_size(args.limit), decoded.size);
    ArrayPage result{.record_id = *args.record_id,
                     .kind = *args.kind,
                     .array_index = *args.array_index,
                     .metadata = mzml::describe_array(array),
                     .values = decoded.exact(page.first, page.last),
                     .dtype = decoded.dtype,
                     .total_values = decoded.size};
    if (call.result_budget()) {
      const std::size_t for_metadata = page_bytes(tools, call) / 8;
      cut_oversized(result.metadata, for_metadata,
                    "get_spectrum and get_chromatogram give them whole with include_structure.",
                    call, caveats);
      runtime::keep_items_that_fit(result.values, page_bytes(tools, call) - for_metadata);
      page.last = page.first + result.values.size();
    }
    result.next_index = page.next_index();
    return result;
  });
}

}  // namespace

void add_get_array(MzmlTools& tools) {
  add_tool(tools,
           {.name = "get_array",
            .description = "Page any one array of a record, in its stored type and unit: "
                           "mobility, charge, wavelength or raw times."},
           get_array);
}

}  // namespace labport::tools
