#include "cache/format.h"

#include <xxhash.h>

namespace labport::cache {

std::uint64_t block_checksum(std::string_view block, std::uint64_t salt, std::uint64_t number) {
  const std::array<std::uint64_t, 3> parts{XXH3_64bits(block.data(), block.size()), salt, number};
  return XXH3_64bits(parts.data(), sizeof(parts));
}

std::uint64_t trailer_checksum(Trailer trailer) {
  trailer.checksum = 0;
  return XXH3_64bits(&trailer, sizeof(trailer));
}

}  // namespace labport::cache
