#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace labport {

[[nodiscard]] std::string to_base64(std::string_view bytes);

// The bytes, held in `scratch`, or nothing if `text` is not base64. White space is skipped.
[[nodiscard]] std::optional<std::string_view> from_base64(std::string_view text, Scratch& scratch);

}  // namespace labport
