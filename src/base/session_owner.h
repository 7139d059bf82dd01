#pragma once

#include <string_view>

#include "base/caller.h"

namespace labport {

// Begins the name of an owner that is one HTTP session, and so ends with it.
inline constexpr std::string_view kSessionOwnerPrefix = "session:";

[[nodiscard]] inline bool is_session_owner(const Caller& caller) {
  return caller.owner.starts_with(kSessionOwnerPrefix);
}

}  // namespace labport
