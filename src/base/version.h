#pragma once

#include <string_view>

namespace labport {

inline constexpr std::string_view kProgramName = "labport";
inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace labport
