// One pass over a whole file, on as many threads as its storage allows.
//
// A plain file is cut into segments. Each thread guesses where its segment's first record begins,
// and the guess counts only if the segment before it ended exactly there; if not, that stretch is
// read again. The outcome is thus that of reading from start to end, whatever the file holds.
// A gzip file is inflated on one thread and parsed on another.
#pragma once

#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "base/work.h"
#include "mzml/bytes/container_format.h"
#include "mzml/options.h"
#include "mzml/xml/layout_cache.h"
#include "mzml/xml/outline.h"
#include "mzml/xml/param_groups.h"
#include "mzml/xml/record.h"

namespace labport::mzml {

// Gathers what a pass wants from some neighbouring records. Each batch has its own LayoutCache.
class RecordBatch {
 public:
  RecordBatch() = default;
  RecordBatch(const RecordBatch&) = delete;
  RecordBatch& operator=(const RecordBatch&) = delete;
  RecordBatch(RecordBatch&&) = delete;
  RecordBatch& operator=(RecordBatch&&) = delete;
  virtual ~RecordBatch() = default;

  // Runs beside other batches, and its batch may be thrown away, so it must change nothing shared.
  [[nodiscard]] virtual Result<void> add(const Record& record) = 0;

  // Called in file order, for one batch at a time, also for the records ahead of an error.
  virtual void commit() = 0;
};

struct FilePassHooks {
  std::string_view stage;  // The stage that progress reports name.
  RecordParser::Strictness strictness = RecordParser::Strictness::correct_values;
  ReadsParam reads = nullptr;  // If set, records may lack other parameters. See LayoutCache.
  std::function<void(const Outline&)> on_header;            // Optional. Before the first batch.
  std::function<std::unique_ptr<RecordBatch>()> new_batch;  // On any thread.
  // Optional. Never called at the same time as commit().
  OutlineParser::OnIndexEntry on_index_entry;
};

// What a record needs from its file in order to be parsed.
struct RunHeader {
  ContainerFormat container;
  Outline outline;
  std::optional<ParamGroups> groups;  // Set once the first record, or the end, is reached.
};

// Passes every record to a batch, and fills `header` as far as the file can be read.
// `header.container` must be set. The stop token is checked between records.
[[nodiscard]] Result<void> read_whole_file(const SourceFile& file, RunHeader& header,
                                           const FilePassHooks& hooks, const ReadOptions& options,
                                           const Work& work);

// Fills `header` from the text ahead of the first record.
[[nodiscard]] Result<void> read_header(const SourceFile& file, RunHeader& header,
                                       const ReadOptions& options, const Work& work);

}  // namespace labport::mzml
