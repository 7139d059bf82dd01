// list_files, inspect_file and get_metadata.
#include <ranges>

#include "base/crypto.h"
#include "base/reasons.h"
#include "base/text.h"
#include "mzml/metadata/header_sections.h"
#include "tables/read_table.h"
#include "tools/mzml/common.h"
#include "tools/mzml/split_item.h"

namespace labport::tools {
namespace {

using mzml::RecordKind;
using mzml::RunIndex;

struct ListFilesArgs {
  Arg<std::string> directory{"Under the data root.", "."};
  Arg<std::string> pattern{"A case-sensitive glob for names, directories too.", "*", {.max = 256}};
  Arg<std::int64_t> start_index = start_arg();
  Arg<std::int64_t> limit = limit_arg(kMostRecordsAPage, kMostRecordsAPage);
  RevisionArg expected_revision = revision_arg();
};

struct FileEntry {
  std::string file;
  bool is_directory = false;
  std::optional<std::uint64_t> size_bytes;
  std::optional<std::string> revision;
};

struct FileListing {
  std::string directory;
  std::string revision;  // A digest of the list of names.
  std::vector<FileEntry> entries;
  Omittable<std::vector<FileEntry>> tables;  // For load_table. A page is one range of both lists.
  std::optional<std::size_t> next_index;
};

// Nothing past the end of `entries`.
Result<std::optional<FileEntry>> file_entry_at(std::span<const DirectoryEntry> entries,
                                               std::size_t index) {
  if (index >= entries.size()) return std::nullopt;
  const DirectoryEntry& entry = entries[index];
  if (entry.is_directory) return FileEntry{.file = entry.relative, .is_directory = true};
  const FileStamp stamp = TRY(FileStamp::of(entry.target.absolute));
  return FileEntry{.file = entry.relative, .size_bytes = stamp.size, .revision = stamp.revision()};
}

Result<FileListing> list_files(MzmlTools& tools, const ListFilesArgs& args, Call& call) {
  if (args.pattern->find_first_of(std::string_view("/\\\0", 3)) != std::string::npos) {
    return fail(kInvalidArguments, "pattern matches single names; put the path in directory.");
  }
  const RootedPath directory = TRY(tools.repository.root().resolve(*args.directory));
  const bool with_tables = tools.workspace != nullptr;
  std::vector<DirectoryEntry> entries;
  std::vector<DirectoryEntry> table_files;
  json::array names;
  for (DirectoryEntry& entry : TRY(tools.repository.root().list(directory))) {
    const bool is_entry = entry.is_directory || mzml::has_mzml_suffix(entry.target.relative);
    if (!glob_matches(*args.pattern, fs::path(entry.relative).filename()) ||
        (!is_entry && (!with_tables || !tables::format_named(entry.relative)))) {
      continue;
    }
    names.emplace_back(entry.relative);
    (is_entry ? entries : table_files).push_back(std::move(entry));
  }
  PageRange page(as_size(args.start_index), as_size(args.limit),
                 std::max(entries.size(), table_files.size()));
  FileListing listing{.directory = directory.relative,
                      .revision = sha256(to_text(json::value(std::move(names))))};
  if (const std::string_view expected = expected_revision(args.expected_revision);
      !expected.empty() && expected != listing.revision) {
    return fail(kFileChanged, "The names in {} have changed.", quote(directory.relative));
  }
  std::vector<FileEntry> listed_tables;
  std::size_t bytes = 0;
  for (std::size_t i = page.first; i < page.last; ++i) {
    const std::optional<FileEntry> entry = TRY(file_entry_at(entries, i));
    const std::optional<FileEntry> table = TRY(file_entry_at(table_files, i));
    bytes += (entry ? runtime::json_bytes(*entry) : 0) + (table ? runtime::json_bytes(*table) : 0);
    if (i > page.first && bytes > page_bytes(tools, call)) {
      page.last = i;
      break;
    }
    if (entry) listing.entries.push_back(*entry);
    if (table) listed_tables.push_back(*table);
  }
  if (with_tables) listing.tables = std::move(listed_tables);
  listing.next_index = page.next_index();
  return listing;
}

struct InspectArgs {
  Arg<std::string> file = file_arg();
};

BOOST_DEFINE_FIXED_ENUM_CLASS(AccessStrategy, std::uint8_t, plain, stream, embedded)

struct Inspection {
  std::string mzml_id;
  std::string mzml_version;
  AccessStrategy access_strategy{};
  std::size_t spectrum_count = 0;
  std::size_t chromatogram_count = 0;
  // The counts are of the records found. validate_file checks the declared ones.
  bool counts_validated = false;
  std::vector<std::string> chromatogram_ids;
  bool chromatogram_ids_truncated = false;
  std::vector<mzml::Instrument> instruments;
  std::vector<mzml::Software> software;
};

AccessStrategy strategy_of(const mzml::ContainerFormat& container) {
  if (container.has_embedded_index) return AccessStrategy::embedded;
  return container.checkpoints ? AccessStrategy::stream : AccessStrategy::plain;
}

Inspection inspect(const RunIndex& index) {
  const mzml::Outline& outline = index.header().outline;
  const mzml::HeaderSections sections(outline);
  const std::size_t chromatograms = index.count(RecordKind::chromatogram);
  Inspection inspection{.mzml_id = std::string(mzml::attribute(outline.mzml(), "id")),
                        .mzml_version = std::string(mzml::attribute(outline.mzml(), "version")),
                        .access_strategy = strategy_of(index.header().container),
                        .spectrum_count = index.count(RecordKind::spectrum),
                        .chromatogram_count = chromatograms,

                        .instruments = sections.instrument_terms(),
                        .software = sections.software_terms()};
  for (std::size_t i = 0; i < std::min<std::size_t>(chromatograms, kMostRecordsAPage); ++i) {
    inspection.chromatogram_ids.push_back(index.location(RecordKind::chromatogram, i).id);
  }
  return inspection;
}

Result<FileResult<Inspection>> inspect_file(MzmlTools& tools, const InspectArgs& args, Call& call) {
  const SourceFile file = TRY(tools.repository.open(*args.file));
  return read_index_result<Inspection>(
      tools, file, call.work(), [&](const RunIndex& index, Caveats& caveats) {
        Inspection inspection = inspect(index);
        cut_oversized(inspection, page_bytes(tools, call),
                      "get_metadata and list_chromatograms give them whole, in pages.", call,
                      caveats);
        inspection.chromatogram_ids_truncated =
            inspection.chromatogram_ids.size() < inspection.chromatogram_count;
        return inspection;
      });
}

BOOST_DEFINE_FIXED_ENUM_CLASS(Section, std::uint8_t, run, file_description, instruments, software,
                              samples, processing, scan_settings, parameter_groups, vocabularies,
                              record_lists)

struct MetadataArgs {
  Arg<std::string> file = file_arg();
  Arg<Section> section{"The part of the header.", Section::run};
  Arg<std::int64_t> start_index = start_arg();
  Arg<std::int64_t> limit = limit_arg(kUsualRecordsAPage, kMostRecordsAPage);
  RevisionArg expected_revision = revision_arg();
};

struct MetadataPage {
  Section section{};
  std::vector<json::object> items;  // Their shape depends on the section.
  std::optional<std::size_t> next_index;
};

json::value items_of(const mzml::HeaderSections& sections, Section section) {
  switch (section) {
    case Section::run:
      return to_json(std::array{sections.run()});
    case Section::file_description:
      return to_json(std::array{sections.file_description()});
    case Section::instruments:
      return to_json(sections.instruments());
    case Section::software:
      return to_json(sections.software());
    case Section::samples:
      return to_json(sections.samples());
    case Section::processing:
      return to_json(sections.processing());
    case Section::scan_settings:
      return to_json(sections.scan_settings());
    case Section::parameter_groups:
      return to_json(sections.parameter_groups());
    case Section::vocabularies:
      return to_json(sections.vocabularies());
    case Section::record_lists:
      return to_json(std::array{sections.record_list(RecordKind::spectrum),
                                sections.record_list(RecordKind::chromatogram)});
  }
  std::unreachable();
}

Result<FileResult<MetadataPage>> get_metadata(MzmlTools& tools, const MetadataArgs& args,
                                              Call& call) {
  const SourceFile file = TRY(open_run(tools, args.file, args.expected_revision));
  const auto read = [&](const RunIndex& index, Caveats& caveats) -> Result<MetadataPage> {
    json::value listed = items_of(mzml::HeaderSections(index.header().outline), *args.section);
    std::vector<json::object> items;
    for (json::value& item : listed.as_array()) {
      TRY(call.work().check());
      if (item.is_null()) continue;
      if (!call.result_budget()) {
        items.push_back(std::move(item.as_object()));
        continue;
      }
      // Parts are sized without regard to `limit`, so that start_index means the same on each page.
      items.append_range(split_item(std::move(item.as_object()), page_bytes(tools, call)) |
                         std::views::as_rvalue);
    }
    PageRange page(as_size(args.start_index), as_size(args.limit), items.size());
    items.resize(page.last);
    items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(page.first));
    runtime::keep_items_that_fit(items, page_bytes(tools, call, *args.limit > kUsualRecordsAPage));
    page.last = page.first + items.size();
    if (std::ranges::any_of(items,
                            [](const json::object& item) { return item.contains("part"); })) {
      caveats.warn(
          "An item too large for one result comes as several, each with its `part` of `parts`.");
    }
    return MetadataPage{
        .section = *args.section, .items = std::move(items), .next_index = page.next_index()};
  };
  return read_index_result<MetadataPage>(tools, file, call.work(), read);
}

}  // namespace

void add_file_tools(MzmlTools& tools) {
  add_tool(tools,
           {.name = "list_files",
            .description = fmt::format("List the mzML files{} and subdirectories of one directory. "
                                       "Next: summarize_run or inspect_file.",
                                       tools.workspace != nullptr ? ", `tables`" : "")},
           list_files);
  add_tool(tools,
           {.name = "inspect_file",
            .description = "Give a run's instruments, software, record counts and chromatogram "
                           "ids. get_metadata has more."},
           inspect_file);
  add_tool(
      tools,
      {.name = "get_metadata", .description = "Page one section of a run's header as recorded."},
      get_metadata);
}

}  // namespace labport::tools
