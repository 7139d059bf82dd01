#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "base/transcoder.h"

namespace labport::mzml {

// Makes markup UTF-8, from the encoding that its file declares. Use from one thread at a time.
class TextDecoder {
 public:
  // An empty name means UTF-8.
  explicit TextDecoder(std::string encoding) : encoding_(std::move(encoding)) {}

  // Returns how many stray bytes it had to replace with U+FFFD.
  [[nodiscard]] Result<std::size_t> decode(std::string& text) {
    if (encoding_.empty()) return replace_invalid_utf8(text);
    if (is_ascii(text)) return 0;
    if (!transcoder_) transcoder_ = TRY(Transcoder::from(encoding_));
    const std::string bytes = std::exchange(text, {});
    TRY(transcoder_->append(bytes, text));
    return 0;
  }

 private:
  std::string encoding_;
  std::optional<Transcoder> transcoder_;
};

}  // namespace labport::mzml
