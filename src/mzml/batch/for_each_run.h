// Reads a batch's runs in parallel, and delivers their rows in order.
#pragma once

#include <functional>

#include "base/json_reflection.h"
#include "mzml/batch/batch.h"

namespace labport::mzml {

struct OpenRun {
  const std::string& name;  // As listed, even for a link. It lasts as long as the batch.
  const SourceFile& file;
  std::shared_ptr<const RunIndex> index;
};

struct RunOutcome {
  std::function<Result<void>()> add_rows;  // Writes the run's rows, once it is the run's turn.
  Caveats caveats;                         // Without a subject. The run's own flaws are added.
  std::uint64_t unindexed_bytes = 0;       // As in LoadedRuns.
};

using ReadRun = std::function<Result<RunOutcome>(const OpenRun&)>;
using OnRunFailure = std::function<Result<void>(const std::string& name, const Error& why)>;

// The kind of the caveat for a run that could not be read.
inline constexpr std::string_view kRunFailed = "run_failed";

// `read` is called on several threads. `add_rows` and `on_failure` are called one at a time, in
// the order of the files, and a failure of theirs ends the whole.
[[nodiscard]] Result<LoadedRuns> for_each_run(const RunBatch& batch, IndexScope scope,
                                              const ReadRun& read,
                                              const OnRunFailure& on_failure = {});

// The caveats that concern a table with these columns, each naming only columns that it has.
[[nodiscard]] Caveats caveats_for(const Caveats& caveats, const std::vector<Column>& columns);

[[nodiscard]] inline Cell cell_of(OptionalDouble measure) {
  return measure ? Cell(*measure) : Cell();
}

[[nodiscard]] inline Cell cell_of(std::size_t count) { return static_cast<std::int64_t>(count); }

template <class T>
[[nodiscard]] Cell cell_of(const std::optional<T>& value) {
  if (!value) return {};
  if constexpr (std::is_enum_v<T>) {
    return enum_name(*value);
  } else if constexpr (std::integral<T>) {
    return std::int64_t{*value};
  } else {
    return *value;
  }
}

[[nodiscard]] inline Cell text_or_null(std::string_view text) {
  return text.empty() ? Cell() : Cell(text);
}

}  // namespace labport::mzml
