#pragma once

#include <string_view>

#include "base/error.h"
#include "base/file.h"

namespace labport {

// A new file in a temporary directory, which only this user can read. It is not synced, and it is
// for the directory's owner to delete.
class ScratchFile {
 public:
  [[nodiscard]] static Result<ScratchFile> create(const fs::path& path);

  [[nodiscard]] Result<void> append(std::string_view bytes) const;

 private:
  explicit ScratchFile(Fd descriptor) : descriptor_(std::move(descriptor)) {}

  Fd descriptor_;
};

}  // namespace labport
