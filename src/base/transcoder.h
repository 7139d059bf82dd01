#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace labport {

// Turns bytes of a named encoding into UTF-8, a piece at a time. Use from one thread at a time.
class Transcoder {
 public:
  // Fails with `bad_encoding` for a name that iconv does not know.
  [[nodiscard]] static Result<Transcoder> from(const std::string& encoding);

  // Appends to `out` and returns the bytes used, which leaves out a last, incomplete character.
  // Fails with `bad_encoding` at a byte that the encoding does not allow.
  [[nodiscard]] Result<std::size_t> append(std::string_view bytes, std::string& out);

 private:
  struct Close {
    void operator()(void* descriptor) const;
  };
  Transcoder(void* descriptor, std::string encoding);

  std::unique_ptr<void, Close> descriptor_;
  std::string encoding_;
};

}  // namespace labport
