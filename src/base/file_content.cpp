#include "base/file_content.h"

#include <xxhash.h>

#include "base/work.h"

namespace labport {

ContentHasher::ContentHasher()
    : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void ContentHasher::update(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

std::string ContentHasher::finish() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Result<std::optional<std::string>> FileContent::digest(const Work& work) const {
  const std::scoped_lock lock(mutex_);
  if (digest_) return digest_;
  std::error_code absent;
  const Result<SourceFile> file = SourceFile::open(fs::canonical(path_, absent), "an input");
  if (!file || file->stamp() != stamp_) return std::nullopt;
  ContentHasher hasher;
  const Result<void> read = copy_bytes(*file, work, [&](std::string_view bytes) -> Result<void> {
    hasher.update(bytes);
    return {};
  });
  TRY(work.check());
  if (read) digest_ = hasher.finish();
  return digest_;
}

}  // namespace labport
