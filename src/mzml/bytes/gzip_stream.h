// Reading gzip files of one member or many, from any offset.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "mzml/bytes/byte_stream.h"

namespace labport::mzml {

// Saved inflater states for one revision of one file. Streams add to them as they read, so that a
// later seek inflates only from the nearest one. Their number is capped: a larger file has them
// further apart. Thread-safe.
class GzipCheckpoints {
 public:
  struct Point;

  explicit GzipCheckpoints(std::uint64_t spacing) : spacing_(spacing) {}

  [[nodiscard]] bool wants(std::uint64_t offset) const;
  void add(std::shared_ptr<const Point> point);

  // The last point at or before `offset`, or null.
  [[nodiscard]] std::shared_ptr<const Point> before(std::uint64_t offset) const;

  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  [[nodiscard]] std::uint64_t next_wanted() const;  // Needs mutex_.

  mutable std::mutex mutex_;  // Guards all below.
  std::uint64_t spacing_;
  std::vector<std::shared_ptr<const Point>> points_;
};

// Each member's checksum is verified as it ends. `checkpoints` must outlive the stream.
[[nodiscard]] std::unique_ptr<ByteStream> open_gzip(std::unique_ptr<ByteStream> packed,
                                                    GzipCheckpoints& checkpoints);

// Begins at the deflate data of one member, at `file_offset`, which the stream counts as offset 0.
// `file` must outlive the stream.
[[nodiscard]] std::unique_ptr<ByteStream> open_gzip_member(const SourceFile& file,
                                                           std::uint64_t file_offset);

}  // namespace labport::mzml
