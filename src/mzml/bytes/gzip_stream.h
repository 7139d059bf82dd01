// Reading gzip files of one member or many, from any offset.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "mzml/bytes/byte_stream.h"

namespace labport::mzml {

// Saved inflater states for one revision of one file. Streams add to them as they read, so that a
// later seek inflates only from the nearest one. Their number is capped: a larger file has them
// further apart. Thread-safe.
class GzipCheckpoints {
 public:
  struct Point;

  // Fills `out` with what for_each_point() gave for that offset. False if it cannot.
  using LoadPoint = std::function<bool(std::uint64_t offset, std::span<char> out)>;

  explicit GzipCheckpoints(std::uint64_t spacing) : spacing_(spacing) {}

  // With points that are stored elsewhere, each loaded when it is first needed. If one cannot be,
  // all that are not yet loaded are forgotten, and streams make them again.
  GzipCheckpoints(std::uint64_t spacing, std::span<const std::uint64_t> offsets, LoadPoint load);

  [[nodiscard]] bool wants(std::uint64_t offset) const;
  void add(std::shared_ptr<const Point> point);

  // The last point at or before `offset`. Null if there is none that lies past `after`.
  [[nodiscard]] std::shared_ptr<const Point> before(std::uint64_t offset, std::uint64_t after);

  // Gives the bytes of each point that is in memory, in order. They are ISA-L's own state, and so
  // are of use only where point_format() is the same.
  void for_each_point(const std::function<void(std::uint64_t offset, std::string_view)>& use) const;
  [[nodiscard]] static std::string point_format();

  [[nodiscard]] std::uint64_t spacing() const;

  // With every point loaded.
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  struct Slot {
    std::uint64_t offset = 0;
    std::shared_ptr<const Point> point;  // Null until it is loaded.
  };

  [[nodiscard]] bool has_gap_at(std::uint64_t offset) const;  // Needs mutex_.

  const LoadPoint load_;
  mutable std::mutex mutex_;  // Guards all below.
  std::uint64_t spacing_;
  std::vector<Slot> slots_;  // By offset.
};

// Each member's checksum is verified as it ends. `checkpoints` must outlive the stream.
[[nodiscard]] std::unique_ptr<ByteStream> open_gzip(std::unique_ptr<ByteStream> packed,
                                                    GzipCheckpoints& checkpoints);

// Begins at the deflate data of one member, at `file_offset`, which the stream counts as offset 0.
// `file` must outlive the stream.
[[nodiscard]] std::unique_ptr<ByteStream> open_gzip_member(const SourceFile& file,
                                                           std::uint64_t file_offset);

}  // namespace labport::mzml
