#include "mzml/bytes/gzip_stream.h"

#include <isa-l/igzip_lib.h>
#include <isa-l/isal_api.h>

#include <algorithm>
#include <optional>

#include "base/bytes.h"
#include "cache/format.h"
#include "mzml/reasons.h"

namespace labport::mzml {

struct GzipCheckpoints::Point {
  std::uint64_t offset = 0;       // In the inflated bytes.
  std::uint64_t file_offset = 0;  // The offset of the first byte that the inflater has not taken.
  bool in_member = false;
  inflate_state inflater{};  // Holds the last 32 KiB of output too, and points to nothing.
};

GzipCheckpoints::GzipCheckpoints(std::uint64_t spacing, std::span<const std::uint64_t> offsets,
                                 LoadPoint load)
    : load_(std::move(load)), spacing_(spacing) {
  for (const std::uint64_t offset : offsets) slots_.push_back({.offset = offset});
}

bool GzipCheckpoints::has_gap_at(std::uint64_t offset) const {
  const auto next = std::ranges::upper_bound(slots_, offset, {}, &Slot::offset);
  const std::uint64_t previous = next == slots_.begin() ? 0 : std::prev(next)->offset;
  return offset >= previous + spacing_ &&
         (next == slots_.end() || next->offset >= offset + spacing_);
}

bool GzipCheckpoints::wants(std::uint64_t offset) const {
  const std::scoped_lock lock(mutex_);
  return has_gap_at(offset);
}

void GzipCheckpoints::add(std::shared_ptr<const Point> point) {
  constexpr std::size_t kMostPoints = 512;  // 43 MiB.
  const std::scoped_lock lock(mutex_);
  const std::uint64_t offset = point->offset;
  if (!has_gap_at(offset)) return;
  slots_.insert(std::ranges::upper_bound(slots_, offset, {}, &Slot::offset),
                {.offset = offset, .point = std::move(point)});
  if (slots_.size() < kMostPoints) return;
  for (std::size_t i = 0; i < slots_.size() / 2; ++i) slots_[i] = std::move(slots_[(2 * i) + 1]);
  slots_.resize(slots_.size() / 2);
  spacing_ *= 2;
}

std::shared_ptr<const GzipCheckpoints::Point> GzipCheckpoints::before(std::uint64_t offset,
                                                                      std::uint64_t after) {
  const std::scoped_lock lock(mutex_);
  for (;;) {
    const auto next = std::ranges::upper_bound(slots_, offset, {}, &Slot::offset);
    if (next == slots_.begin() || std::prev(next)->offset <= after) return nullptr;
    Slot& slot = *std::prev(next);
    if (slot.point) return slot.point;
    auto point = std::make_shared<Point>();
    if (load_(slot.offset, cache::writable_bytes_of<Point>({point.get(), 1}))) {
      slot.point = std::move(point);
    } else {
      std::erase_if(slots_, [](const Slot& other) { return !other.point; });
    }
  }
}

void GzipCheckpoints::for_each_point(
    const std::function<void(std::uint64_t offset, std::string_view)>& use) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [offset, point] : slots_) {
    if (point) use(offset, cache::bytes_of<Point>({point.get(), 1}));
  }
}

std::string GzipCheckpoints::point_format() {
  return fmt::format("{} {}", isal_get_version(), sizeof(Point));
}

std::uint64_t GzipCheckpoints::spacing() const {
  const std::scoped_lock lock(mutex_);
  return spacing_;
}

std::size_t GzipCheckpoints::memory_bytes() const {
  const std::scoped_lock lock(mutex_);
  return slots_.size() * sizeof(Point);
}

namespace {

class GzipStream final : public ByteStream {
 public:
  GzipStream(std::unique_ptr<ByteStream> packed, GzipCheckpoints* checkpoints,
             std::optional<std::uint64_t> member_data)
      : packed_(std::move(packed)), checkpoints_(checkpoints), member_data_(member_data) {
    rewind();
  }

  Result<std::size_t> read(std::span<char> out) override {
    inflate_state& inflater = at_.inflater;
    const auto room = static_cast<std::uint32_t>(std::min(out.size(), kLargestRead));
    inflater.next_out = as_writable_octets(out.data());
    inflater.avail_out = room;
    while (inflater.avail_out > 0 && (at_.in_member || TRY(begin_member()))) TRY(inflate_some());
    const std::size_t got = room - inflater.avail_out;
    at_.offset += got;
    if (checkpoints_ != nullptr && checkpoints_->wants(at_.offset)) save_checkpoint();
    return got;
  }

  Result<void> seek(std::uint64_t offset) override {
    const std::uint64_t nearest = offset < at_.offset ? 0 : at_.offset;
    if (const auto point =
            checkpoints_ != nullptr ? checkpoints_->before(offset, nearest) : nullptr) {
      at_ = *point;
    } else if (offset < at_.offset) {
      rewind();
    }
    return skip(offset - at_.offset);
  }

 private:
  static constexpr std::size_t kInputBytes = std::size_t{128} << 10U;
  // Checkpoints fall between reads, so a read may not pass over many.
  static constexpr std::size_t kLargestRead = std::size_t{1} << 20U;

  void rewind() {
    isal_inflate_init(&at_.inflater);
    at_.inflater.crc_flag = ISAL_GZIP_NO_HDR_VER;
    at_.offset = 0;
    at_.file_offset = member_data_.value_or(0);
    at_.in_member = member_data_.has_value();
  }

  void save_checkpoint() {
    auto point = std::make_shared<GzipCheckpoints::Point>(at_);
    point->file_offset -= std::exchange(point->inflater.avail_in, 0);
    point->inflater.next_in = nullptr;
    point->inflater.next_out = nullptr;
    checkpoints_->add(std::move(point));
  }

  // Whether there is input, after reading more if none was left.
  Result<bool> have_input() {
    if (at_.inflater.avail_in > 0) return true;
    const std::span<char> room = input_.room(kInputBytes);
    if (packed_offset_ != at_.file_offset) TRY(packed_->seek(at_.file_offset));
    packed_offset_ = at_.file_offset;
    const std::size_t got = TRY(packed_->read(room));
    packed_offset_ = at_.file_offset += got;
    at_.inflater.next_in = as_writable_octets(room.data());
    at_.inflater.avail_in = static_cast<std::uint32_t>(got);
    return got > 0;
  }

  [[nodiscard]] std::unexpected<Error> damaged(std::string_view problem) const {
    return fail(kCorruptFile, "The gzip data {} near byte {} of the file.", problem,
                at_.file_offset - at_.inflater.avail_in);
  }

  static std::unexpected<Error> cut_short() {
    return fail(kTruncatedFile, "The file ends in the middle of its gzip data.");
  }

  // Skips the zeros with which tape and block copies pad a file. Zeros followed by data are damage.
  Result<void> skip_padding() {
    while (TRY(have_input())) {
      const std::span input(at_.inflater.next_in, at_.inflater.avail_in);
      if (std::ranges::any_of(input, std::identity())) return damaged("has a zeroed hole");
      at_.inflater.avail_in = 0;
    }
    return {};
  }

  // Reads the next member's header. Returns false at the end of the file.
  Result<bool> begin_member() {
    inflate_state& inflater = at_.inflater;
    if (TRY(have_input()) && *inflater.next_in == 0) TRY(skip_padding());
    if (inflater.avail_in == 0) return false;
    isal_inflate_reset(&inflater);
    isal_gzip_header header{};
    isal_gzip_header_init(&header);
    for (;;) {
      const int status = isal_read_gzip_header(&inflater, &header);
      if (status == ISAL_DECOMP_OK) break;
      if (status != ISAL_END_INPUT) return damaged("has no valid member header");
      if (!TRY(have_input())) return cut_short();
    }
    inflater.crc_flag = ISAL_GZIP_NO_HDR_VER;
    at_.in_member = true;
    return true;
  }

  Result<void> inflate_some() {
    inflate_state& inflater = at_.inflater;
    const bool had_input = TRY(have_input());
    const std::uint32_t room = inflater.avail_out;
    const int status = isal_inflate(&inflater);
    if (status == ISAL_INCORRECT_CHECKSUM) return damaged("fails its checksum");
    if (status != ISAL_DECOMP_OK) return damaged("is invalid");
    at_.in_member = inflater.block_state != ISAL_BLOCK_FINISH;
    if (at_.in_member && !had_input && inflater.avail_out == room) return cut_short();
    return {};
  }

  std::unique_ptr<ByteStream> packed_;
  std::uint64_t packed_offset_ = 0;
  GzipCheckpoints* checkpoints_;
  std::optional<std::uint64_t> member_data_;
  Scratch input_;
  GzipCheckpoints::Point at_;  // Here file_offset is past all that input_ holds.
};

}  // namespace

std::unique_ptr<ByteStream> open_gzip(std::unique_ptr<ByteStream> packed,
                                      GzipCheckpoints& checkpoints) {
  return std::make_unique<GzipStream>(std::move(packed), &checkpoints, std::nullopt);
}

std::unique_ptr<ByteStream> open_gzip_member(const SourceFile& file, std::uint64_t file_offset) {
  return std::make_unique<GzipStream>(std::make_unique<PlainStream>(file), nullptr, file_offset);
}

}  // namespace labport::mzml
