#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "base/file.h"
#include "base/work.h"
#include "cache/cache.h"
#include "mzml/index/run_index.h"
#include "mzml/options.h"

namespace labport::mzml {

// Run indexes by file revision, in memory, the least recently used leaving first. Thread-safe.
//
// One index that is larger than the whole cache is kept beside the others, so that paging through a
// very large run does not read it again for each page. It leaves for the next such index, or once
// `max_bytes` of others have been built since it was last used.
class IndexCache {
 public:
  static constexpr std::size_t kDefaultBytes = 512 * kMebibyte;

  explicit IndexCache(std::size_t max_bytes = kDefaultBytes, cache::Cache disk = {})
      : max_bytes_(max_bytes), disk_(std::move(disk)) {}

  // Unless an index of that scope or a wider one is here, reads it from the disk or builds it. It
  // replaces a narrower one. Callers that want the same one share a single pass. Fails with
  // `file_changed` if the file changes during the pass.
  [[nodiscard]] Result<std::shared_ptr<const RunIndex>> get(const SourceFile& file,
                                                            const ReadOptions& options,
                                                            const Work& work,
                                                            IndexScope scope = IndexScope::search);

  // Null unless it is here.
  [[nodiscard]] std::shared_ptr<const RunIndex> find(const SourceFile& file);

  [[nodiscard]] std::size_t max_bytes() const { return max_bytes_; }
  [[nodiscard]] const cache::Cache& disk() const { return disk_; }

 private:
  struct Entry {
    FileStamp stamp;
    std::shared_ptr<const RunIndex> index;
  };

  // These three need mutex_.
  [[nodiscard]] std::shared_ptr<const RunIndex> use(const FileStamp& stamp);
  void keep(Entry entry);
  void forget(const FileStamp& stamp);

  const std::size_t max_bytes_;
  const cache::Cache disk_;
  std::mutex mutex_;  // Guards all below.
  std::condition_variable_any built_;
  std::set<FileStamp> building_;
  std::list<Entry> by_use_;  // The most recent first.
  std::map<FileStamp, std::list<Entry>::iterator> by_stamp_;
  std::size_t bytes_ = 0;  // Of by_use_.
  std::optional<Entry> oversized_;
  std::size_t bytes_since_oversized_used_ = 0;
};

}  // namespace labport::mzml
