#pragma once

#include <memory>

#include "mzml/bytes/byte_stream.h"

namespace labport::mzml {

// Reads `source` on a thread of its own, a few chunks ahead, so that inflating and parsing overlap.
[[nodiscard]] std::unique_ptr<ByteStream> read_ahead(std::unique_ptr<ByteStream> source,
                                                     std::size_t chunk_bytes);

}  // namespace labport::mzml
