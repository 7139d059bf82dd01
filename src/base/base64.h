#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace labport {

[[nodiscard]] std::string to_base64(std::string_view bytes);

// Whether `text` has only the 64 digits and padding: no white space, and nothing else.
[[nodiscard]] bool has_only_base64_characters(std::string_view text);

// The bytes, held in `scratch`, or nothing if `text` is not base64. White space is skipped.
[[nodiscard]] std::optional<std::string_view> from_base64(std::string_view text, Scratch& scratch);

}  // namespace labport
