#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "base/error.h"
#include "mzml/arrays/format.h"
#include "mzml/arrays/values.h"
#include "mzml/xml/record.h"

struct libdeflate_decompressor;
struct ZSTD_DCtx_s;

namespace labport::mzml {

// Turns an array's text into its values: base64, then the compressor, then the transform.
//
// An array never decodes to more than its declared length, and fails unless it has exactly that.
// One that states no type fails unless its values are plausible floats. Buffers are reused, so
// values last until the next call. Use from one thread at a time.
class ArrayDecoder {
 public:
  explicit ArrayDecoder(std::size_t max_array_bytes) : max_bytes_(max_array_bytes) {}

  // `array` is one of record.arrays(). An error names the record and the array.
  [[nodiscard]] Result<ArrayValues> decode(const Record& record, Node array);

  // `binary` is the content of a <binary>. An error's message is a clause, such as "its text is not
  // base64", for the caller to complete.
  [[nodiscard]] Result<ArrayValues> decode(std::string_view binary, const ArrayFormat& format,
                                           std::optional<std::uint64_t> declared);

 private:
  struct Free {
    void operator()(libdeflate_decompressor* decompressor) const;
    void operator()(ZSTD_DCtx_s* context) const;
  };

  // Each gives nothing when the data inflates past `limit`.
  using Inflated = Result<std::optional<std::string_view>>;
  [[nodiscard]] Inflated inflate_zlib(std::string_view bytes, std::size_t limit);
  [[nodiscard]] Inflated inflate_zstd(std::string_view bytes, std::size_t limit);

  [[nodiscard]] Result<ArrayValues> to_values(std::string_view bytes, const ArrayFormat& format,
                                              std::optional<std::uint64_t> declared);

  std::size_t max_bytes_;
  Scratch from_base64_;
  Scratch inflated_;
  Scratch transformed_;
  std::unique_ptr<libdeflate_decompressor, Free> zlib_;
  std::unique_ptr<ZSTD_DCtx_s, Free> zstd_;
};

}  // namespace labport::mzml
