// The entry point of the mzML reader: opens runs under the data root, and gives their indexes and
// records.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_root.h"
#include "base/fair_limiter.h"
#include "base/work.h"
#include "mzml/index/index_cache.h"
#include "mzml/index/run_index.h"
#include "mzml/record_reader.h"

namespace labport::mzml {

// Whether a name ends in .mzML, .mzML.gz or .igz, in any case.
[[nodiscard]] bool has_mzml_suffix(std::string_view name);

// One record, with the reader that holds it.
struct FoundRecord {
  std::unique_ptr<RecordReader> reader;
  Record record;
  Caveats caveats;
};

// Thread-safe. Nothing is ever written under the root. A file can change after it was indexed, so a
// caller that reads records must end with SourceFile::check_unchanged().
class RunRepository {
 public:
  RunRepository(DataRoot root, const ReadOptions& options, std::size_t cache_bytes,
                cache::Cache disk = {})
      : root_(std::move(root)),
        options_(options),
        cache_(cache_bytes, std::move(disk)),
        load_slots_({.total = 8 * options.threads, .per_account = 2 * options.threads}) {}

  // Fails with `file_changed` unless the file has the revision, where one is given.
  [[nodiscard]] Result<SourceFile> open(std::string_view path,
                                        std::string_view revision = "") const;

  // The file's index, from the cache or by reading the file. Callers that already read several
  // files in parallel pass fewer `threads`.
  [[nodiscard]] Result<std::shared_ptr<const RunIndex>> index(
      const SourceFile& file, const Work& work, IndexScope scope = IndexScope::search,
      std::optional<std::size_t> threads = {});

  // The first record with exactly this id. In a large file that has no run index yet, it tries
  // where the file's own index points before it reads the whole, and then warns that the rest is
  // unchecked.
  [[nodiscard]] Result<FoundRecord> find(const SourceFile& file, RecordKind kind,
                                         std::string_view id, const Work& work);

  [[nodiscard]] Result<FoundRecord> read_at(const SourceFile& file, const RunIndex& index,
                                            RecordKind kind, std::size_t position) const;

  // Calls `use(i, record)` for each `positions[i]`, on several threads where that pays.
  using UseRecord = std::function<Result<void>(std::size_t, const Record&)>;
  [[nodiscard]] Result<void> read_each(const SourceFile& file, const RunIndex& index,
                                       RecordKind kind, std::span<const std::size_t> positions,
                                       const Work& work, const UseRecord& use) const;

  // One slot for each run that a load of many runs holds in memory. A user may hold a quarter.
  [[nodiscard]] FairLimiter& load_slots() { return load_slots_; }

  [[nodiscard]] const DataRoot& root() const { return root_; }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  [[nodiscard]] std::size_t cache_bytes() const { return cache_.max_bytes(); }
  [[nodiscard]] const cache::Cache& disk_cache() const { return cache_.disk(); }

 private:
  [[nodiscard]] Result<std::optional<FoundRecord>> read_by_embedded_index(const SourceFile& file,
                                                                          RecordKind kind,
                                                                          std::string_view id,
                                                                          const Work& work) const;

  DataRoot root_;
  ReadOptions options_;
  IndexCache cache_;
  FairLimiter load_slots_;
};

// The error for an id that no record has. It shows the ids that the caller may have meant.
[[nodiscard]] std::unexpected<Error> no_such_record(const RunIndex& index, RecordKind kind,
                                                    std::string_view id, const Work& work);

}  // namespace labport::mzml
