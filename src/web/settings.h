// How the page is set up. app/settings/table.cpp names the variable of each member.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace labport::web {

struct Settings {
  std::uint64_t upload_bytes = std::uint64_t{1} << 30U;  // Of one dropped file. Zero is off.
  std::string oauth_client_id = "labport";
  std::vector<std::string> oauth_origins;  // Besides the issuer's own.
};

}  // namespace labport::web
