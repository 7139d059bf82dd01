// What the mzML handlers have in common: arguments, and the keys of a result about a file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/args.h"
#include "base/json.h"
#include "mzml/index/spectrum_filter.h"
#include "tools/mzml/mzml_tools.h"
#include "tools/mzml/paging.h"

namespace labport::tools {

using runtime::Call;

inline constexpr std::int64_t kMostRecordsAPage = 100;
inline constexpr std::int64_t kUsualRecordsAPage = 20;
inline constexpr std::int64_t kUsualPointsAPage = 100;
inline constexpr std::int64_t kMostValuesAPage = 1000;
inline constexpr std::int64_t kMostIdsABatch = 20;

using RevisionArg = Arg<std::optional<std::string>>;
using BoundArg = Arg<std::optional<double>>;
using PositionArg = Arg<std::optional<std::int64_t>>;

[[nodiscard]] Arg<std::string> file_arg();
[[nodiscard]] RevisionArg revision_arg();
[[nodiscard]] Arg<std::int64_t> start_arg();
[[nodiscard]] Arg<std::int64_t> limit_arg(std::int64_t usual, std::int64_t most);
[[nodiscard]] Arg<mzml::RecordKind> kind_arg();
[[nodiscard]] PositionArg position_arg();

// Fails if they are reversed. `names` reads like "mz_min and mz_max".
[[nodiscard]] Result<mzml::Bounds> bounds_of(const BoundArg& min, const BoundArg& max,
                                             std::string_view names);

// "" when the caller expects none.
[[nodiscard]] std::string_view expected_revision(const RevisionArg& revision);

[[nodiscard]] Result<SourceFile> open_run(const MzmlTools& tools, const Arg<std::string>& file,
                                          const RevisionArg& revision);

// Finds a record by its id, its position or both. One of the two must be given.
[[nodiscard]] Result<mzml::FoundRecord> find_record(MzmlTools& tools, const SourceFile& file,
                                                    mzml::RecordKind kind,
                                                    const std::optional<std::string>& id,
                                                    const PositionArg& position, const Work& work);

template <class Data>
struct FileResult {
  std::string file;
  std::string revision;
  Data data;
  Omittable<std::vector<std::string>> warnings;
  Omittable<bool> incomplete;  // True if part of the file could not be read.
};

// Runs `read(caveats)`, which returns the data. Fails if the file changed meanwhile.
template <class Data, class Read>
[[nodiscard]] Result<FileResult<Data>> read_file_result(const SourceFile& file, const Read& read) {
  Caveats caveats;
  Data data = TRY(file.if_unchanged<Data>(read(caveats)));
  return FileResult<Data>{.file = file.name(),
                          .revision = file.stamp().revision(),
                          .data = std::move(data),
                          .warnings = unless_empty(caveats.warnings())};
}

// The same for `read(index, caveats)`, where the caveats begin as the run's own.
template <class Data, class Read>
[[nodiscard]] Result<FileResult<Data>> read_index_result(MzmlTools& tools, const SourceFile& file,
                                                         const Work& work, const Read& read) {
  return read_file_result<Data>(file, [&](Caveats& caveats) -> Result<Data> {
    const std::shared_ptr<const mzml::RunIndex> index = TRY(tools.repository.index(file, work));
    caveats = index->caveats();
    return read(*index, caveats);
  });
}

template <class Args, class Output>
void add_tool(MzmlTools& tools, runtime::ToolInfo info,
              Result<Output> (*handler)(MzmlTools&, const Args&, Call&)) {
  info.max_result_bytes = tools.limits.result_bytes;
  tools.registry.add(runtime::make_tool(std::move(info), tools, handler));
}

void add_server_info(MzmlTools& tools);
void add_file_tools(MzmlTools& tools);
void add_run_tools(MzmlTools& tools);
void add_find_spectra(MzmlTools& tools);
void add_spectrum_tools(MzmlTools& tools);
void add_chromatogram_tools(MzmlTools& tools);
void add_get_array(MzmlTools& tools);
void add_export_tools(MzmlTools& tools);
void add_prompts(MzmlTools& tools);
void add_run_loaders(MzmlTools& tools);
void add_batch_prompt(MzmlTools& tools);

}  // namespace labport::tools
