// Where the user's own folders are.
#pragma once

#include <optional>

#include "base/file.h"

namespace labport {

// `path`, with a leading `~` replaced. Hosts start servers without a shell that would do so.
[[nodiscard]] fs::path with_home_expanded(const fs::path& path);

// The folder that an XDG variable names, or else `under_home`. Nothing if there is no home.
[[nodiscard]] std::optional<fs::path> xdg_folder(const char* variable, const fs::path& under_home);

}  // namespace labport
