#include "mzml/bytes/read_ahead.h"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/bytes.h"
#include "base/catching.h"

namespace labport::mzml {
namespace {

class ReadAhead final : public ByteStream {
 public:
  ReadAhead(std::unique_ptr<ByteStream> source, std::size_t chunk_bytes)
      : source_(std::move(source)), chunk_bytes_(chunk_bytes) {}

  Result<std::size_t> read(std::span<char> out) override {
    if (!producer_.joinable()) {
      producer_ = std::jthread([this](const std::stop_token& stop) { produce(stop); });
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return consumed_ < produced_; });
    lock.unlock();
    // The last chunk, an error or empty, is never consumed, so it answers every later read too.
    Result<std::string_view>& unread = ring_[consumed_ % ring_.size()].unread;
    if (!unread) return std::unexpected(unread.error());
    const std::size_t count = unread->copy(out.data(), out.size());
    unread->remove_prefix(count);
    if (count > 0 && unread->empty()) advance(consumed_);
    return count;
  }

  Result<void> seek(std::uint64_t offset) override {
    producer_ = {};
    produced_ = consumed_ = 0;
    return source_->seek(offset);
  }

 private:
  struct Chunk {
    Scratch bytes;
    Result<std::string_view> unread;
  };

  void advance(std::size_t& counter) {
    const std::scoped_lock lock(mutex_);
    ++counter;
    changed_.notify_all();
  }

  void produce(const std::stop_token& stop) {
    for (bool more = true; more;) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, stop, [this] { return produced_ - consumed_ < ring_.size(); });
      lock.unlock();
      if (stop.stop_requested()) return;
      Chunk& chunk = ring_[produced_ % ring_.size()];
      chunk.unread = catching([&]() -> Result<std::string_view> {
        const std::span<char> room = chunk.bytes.room(chunk_bytes_);
        return std::string_view(room.data(), TRY(source_->read(room)));
      });
      more = chunk.unread && !chunk.unread->empty();
      advance(produced_);
    }
  }

  std::unique_ptr<ByteStream> source_;
  std::size_t chunk_bytes_;
  // Chunks from consumed_ up to produced_ are the reader's; the others are the producer's.
  std::array<Chunk, 8> ring_;
  std::mutex mutex_;  // Guards the counters. Each has one writer, which may read it unlocked.
  std::condition_variable_any changed_;
  std::size_t produced_ = 0;
  std::size_t consumed_ = 0;
  std::jthread producer_;  // Last, so that it ends before the rest goes.
};

}  // namespace

std::unique_ptr<ByteStream> read_ahead(std::unique_ptr<ByteStream> source,
                                       std::size_t chunk_bytes) {
  return std::make_unique<ReadAhead>(std::move(source), chunk_bytes);
}

}  // namespace labport::mzml
