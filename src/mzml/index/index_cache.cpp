#include "mzml/index/index_cache.h"

#include "base/catching.h"
#include "base/span.h"
#include "mzml/cached/run_index_entry.h"

namespace labport::mzml {

std::shared_ptr<const RunIndex> IndexCache::use(const FileStamp& stamp) {
  if (oversized_ && oversized_->stamp == stamp) {
    bytes_since_oversized_used_ = 0;
    return oversized_->index;
  }
  const auto found = by_stamp_.find(stamp);
  if (found == by_stamp_.end()) return nullptr;
  by_use_.splice(by_use_.begin(), by_use_, found->second);
  return found->second->index;
}

void IndexCache::forget(const FileStamp& stamp) {
  if (oversized_ && oversized_->stamp == stamp) oversized_.reset();
  const auto found = by_stamp_.find(stamp);
  if (found == by_stamp_.end()) return;
  const auto entry = found->second;
  bytes_ -= entry->index->memory_bytes();
  by_stamp_.erase(found);
  by_use_.erase(entry);
}

void IndexCache::keep(Entry entry) {
  forget(entry.stamp);
  if (entry.index->memory_bytes() > max_bytes_) {
    oversized_ = std::move(entry);
    bytes_since_oversized_used_ = 0;
    return;
  }
  bytes_since_oversized_used_ += entry.index->memory_bytes();
  if (bytes_since_oversized_used_ > max_bytes_) oversized_.reset();
  bytes_ += entry.index->memory_bytes();
  by_use_.push_front(std::move(entry));
  by_stamp_.emplace(by_use_.front().stamp, by_use_.begin());
  while (bytes_ > max_bytes_) forget(by_use_.back().stamp);
}

std::shared_ptr<const RunIndex> IndexCache::find(const SourceFile& file) {
  const std::scoped_lock lock(mutex_);
  return use(file.stamp());
}

Result<std::shared_ptr<const RunIndex>> IndexCache::get(const SourceFile& file,
                                                        const ReadOptions& options,
                                                        const Work& work, IndexScope scope) {
  const FileStamp& stamp = file.stamp();
  std::unique_lock lock(mutex_);
  built_.wait(lock, work.stop, [&] { return !building_.contains(stamp); });
  TRY(work.check());
  if (auto index = use(stamp); index && index->scope() >= scope) return index;

  building_.insert(stamp);
  lock.unlock();
  auto index = catching([&]() -> Result<std::shared_ptr<const RunIndex>> {
    const trace::Span span = trace::Span::reading(work, "read mzML", stamp.size);
    return TRY(span.noting(RunIndexEntry::read_or_build(disk_, file, options, work, scope))).index;
  });
  lock.lock();
  building_.erase(stamp);
  built_.notify_all();
  if (index) keep({.stamp = stamp, .index = *index});
  return index;
}

}  // namespace labport::mzml
