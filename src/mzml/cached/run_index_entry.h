// A run's index in the cache on disk.
//
// The entry has an array for each part of the index, so a search does not read what only tables
// need, and a gzip checkpoint is read when a seek first wants it. A run that cannot be read has no
// entry. An entry holds nothing of the name that the file goes by.
#pragma once

#include <memory>

#include "cache/cache.h"
#include "mzml/index/run_index.h"
#include "mzml/options.h"

namespace labport::mzml {

inline constexpr std::string_view kRunIndexKind = "run";

struct CachedRunIndex {
  std::shared_ptr<const RunIndex> index;
  Result<void> stored;  // Why the cache does not have it, if so.
};

class RunIndexEntry {
 public:
  [[nodiscard]] static cache::Key key(const SourceFile& file, const ReadOptions& options);

  // The index from `disk`, if that has one of this scope or a wider one. Otherwise it is built and
  // stored. Fails as RunIndex::build() does, and with `file_changed`.
  [[nodiscard]] static Result<CachedRunIndex> read_or_build(const cache::Cache& disk,
                                                            const SourceFile& file,
                                                            const ReadOptions& options,
                                                            const Work& work, IndexScope scope);

 private:
  // Null unless there is a sound one.
  [[nodiscard]] static std::shared_ptr<const RunIndex> read(const cache::Cache& disk,
                                                            const cache::Key& key, const Work& work,
                                                            IndexScope scope);
  static void write(const RunIndex& index, cache::EntryWriter& writer);

  // Calls `visit` with each member that is packed as it is, in their order in the entry.
  template <class Index, class Visit>
  static void visit_plain_members(Index& index, const Visit& visit);
};

}  // namespace labport::mzml
