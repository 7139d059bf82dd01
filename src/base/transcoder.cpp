#include "base/transcoder.h"

#include <iconv.h>

#include <bit>
#include <cerrno>

#include "base/reasons.h"
#include "base/text.h"

namespace labport {

void Transcoder::Close::operator()(void* descriptor) const { iconv_close(descriptor); }

Transcoder::Transcoder(void* descriptor, std::string encoding)
    : descriptor_(descriptor), encoding_(std::move(encoding)) {}

Result<Transcoder> Transcoder::from(const std::string& encoding) {
  // A slash would switch on iconv's //IGNORE, and an empty name the locale's encoding.
  if (!encoding.empty() && !encoding.contains('/')) {
    iconv_t descriptor = iconv_open("UTF-8", encoding.c_str());
    if (std::bit_cast<std::intptr_t>(descriptor) != -1) return Transcoder(descriptor, encoding);
  }
  return fail(kBadEncoding, "The text encoding {} is unknown.", quote(encoding));
}

Result<std::size_t> Transcoder::append(std::string_view bytes, std::string& out) {
  constexpr std::size_t kMostGrowth = 4;
  char* in = const_cast<char*>(bytes.begin());  // NOLINT(*-const-cast): iconv only reads it.
  std::size_t in_left = bytes.size();
  bool invalid = false;
  const std::size_t kept = out.size();
  out.resize_and_overwrite(kept + (bytes.size() * kMostGrowth), [&](char* data, std::size_t size) {
    char* next = data + kept;
    std::size_t room = size - kept;
    const std::size_t status = iconv(descriptor_.get(), &in, &in_left, &next, &room);
    invalid = status == static_cast<std::size_t>(-1) && errno != EINVAL;
    return size - room;
  });
  if (invalid) {
    return fail(kBadEncoding, "The byte 0x{:02X} is not valid in {}.",
                static_cast<unsigned char>(*in), encoding_);
  }
  return bytes.size() - in_left;
}

}  // namespace labport
