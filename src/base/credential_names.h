#pragma once

#include <algorithm>
#include <array>

#include "base/text.h"

namespace labport {

// Whether a parameter that a user passed to a server is named like a credential.
[[nodiscard]] inline bool names_credential(std::string_view key) {
  std::string name = to_lower(key);
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  if (name == "key" || name == "jwt") return true;
  constexpr std::array kEndings{"token",  "password",  "passwd",    "pwd",        "secret",
                                "apikey", "accesskey", "secretkey", "privatekey", "authorization"};
  return name != "pagetoken" &&
         std::ranges::any_of(kEndings, [&](const char* end) { return name.ends_with(end); });
}

}  // namespace labport
