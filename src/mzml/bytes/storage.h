#pragma once

#include <memory>
#include <string>

#include "mzml/bytes/byte_stream.h"
#include "mzml/bytes/gzip_stream.h"
#include "mzml/options.h"

namespace labport::mzml {

// How one revision of a file holds its XML, judged by its first bytes and never by its name.
struct Storage {
  std::shared_ptr<GzipCheckpoints> checkpoints;  // Null unless the file is gzip.
  bool has_embedded_index = false;               // pymzML's, in the first gzip header.
  std::string utf16;  // Its name, if the file is in it. Streams then give UTF-8, and count in that.
  std::string encoding;  // Of what streams give. Empty for UTF-8.

  [[nodiscard]] static Result<Storage> of(const SourceFile& file, const ReadOptions& options);

  // A stream at offset 0. It may not outlive `file` or this.
  [[nodiscard]] Result<std::unique_ptr<ByteStream>> open(const SourceFile& file) const;

  // The same for a pass over all of a file that is not plain: one thread reads it and another
  // unwraps it, both ahead of the caller.
  [[nodiscard]] Result<std::unique_ptr<ByteStream>> open_ahead(const SourceFile& file,
                                                               std::size_t chunk_bytes) const;

  // Whether a seek costs nothing.
  [[nodiscard]] bool is_plain() const { return !checkpoints && utf16.empty(); }
};

// Where pymzML's index begins in a gzip file that has one, and the bytes that mark it.
inline constexpr std::size_t kEmbeddedIndexOffset = 10;
inline constexpr std::string_view kEmbeddedIndexMark = "FU\x01";

}  // namespace labport::mzml
