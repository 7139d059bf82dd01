#include "tables/unpacked_bytes.h"

#include <isa-l/igzip_lib.h>

#include <memory>
#include <vector>

#include "base/bytes.h"
#include "base/text.h"
#include "tables/reasons.h"

namespace labport::tables {

Result<void> read_unpacked(const SourceFile& file, std::int64_t max_inflated,
                           const std::function<Result<void>(std::string_view)>& take) {
  if (TRY(file.read_text(0, 2)) != "\x1F\x8B") return copy_bytes(file, {}, take);
  const auto inflater = std::make_unique<inflate_state>();
  isal_inflate_init(inflater.get());
  inflater->crc_flag = ISAL_GZIP;
  std::vector<char> packed(std::size_t{1} << 17U);
  std::vector<char> out(std::size_t{1} << 20U);
  std::uint64_t offset = 0;
  std::int64_t inflated = 0;
  for (;;) {
    if (inflater->avail_in == 0) {
      inflater->next_in = as_writable_octets(packed.data());
      inflater->avail_in = static_cast<std::uint32_t>(TRY(file.read_at(offset, packed)));
      offset += inflater->avail_in;
    }
    const bool at_end = inflater->avail_in == 0;
    if (inflater->block_state == ISAL_BLOCK_FINISH) {
      if (at_end) return {};
      isal_inflate_reset(inflater.get());  // Another member follows, as bgzip writes.
      inflater->crc_flag = ISAL_GZIP;
    }
    inflater->next_out = as_writable_octets(out.data());
    inflater->avail_out = static_cast<std::uint32_t>(out.size());
    const int status = isal_inflate(inflater.get());
    const std::size_t size = out.size() - inflater->avail_out;
    if (status != ISAL_DECOMP_OK ||
        (at_end && size == 0 && inflater->block_state != ISAL_BLOCK_FINISH)) {
      return fail(kBadTable, "The gzip data of {} is {}. Fetch the file again.", quote(file.name()),
                  status == ISAL_DECOMP_OK ? "cut off" : "damaged");
    }
    inflated += static_cast<std::int64_t>(size);
    if (inflated > max_inflated) {
      return fail(kTableTooLarge, "{} inflates to more than {} bytes.", quote(file.name()),
                  max_inflated);
    }
    TRY(take({out.data(), size}));
  }
}

}  // namespace labport::tables
