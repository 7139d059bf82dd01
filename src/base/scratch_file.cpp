#include "base/scratch_file.h"

#include <fcntl.h>

namespace labport {

Result<ScratchFile> ScratchFile::create(const fs::path& path) {
  Fd descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!descriptor) return fail_errno("create a temporary file");
  return ScratchFile(std::move(descriptor));
}

Result<void> ScratchFile::append(std::string_view bytes) const {
  return write_all(descriptor_.get(), bytes, "a temporary file");
}

}  // namespace labport
