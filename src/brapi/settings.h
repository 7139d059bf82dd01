#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "base/variables.h"
#include "net/settings.h"
#include "net/url.h"

namespace labport::brapi {

struct Limits {
  std::size_t inline_rows = 1000;
  std::size_t inline_bytes = 24'000;
  std::size_t page_size = 1000;
  std::size_t max_rows = 50'000;  // Of one list.
  std::size_t max_calls = 100'000;
  std::size_t max_columns = 10'000;
  std::size_t concurrency = 4;  // Requests to one server, whoever asks.
  std::size_t retries = 3;
  std::chrono::milliseconds first_pause{500};
  std::chrono::milliseconds request_timeout{30'000};
  std::chrono::milliseconds companion_timeout{8000};
  std::chrono::milliseconds poll_timeout{60'000};
  std::chrono::milliseconds poll_interval{1000};
  std::size_t profile_seconds = 3600;
};

// docs/settings.md lists the variables.
struct Settings {
  Limits limits;
  bool allow_private = false;
  bool may_write = false;
  bool isolated = true;
  std::map<std::string, net::Url> operator_urls;  // By alias. They may be private.
  Variables variables;                            // For those of each alias.
  net::ClientSettings client;

  // Each flag is ALIAS=URL, or empty. No server is contacted.
  [[nodiscard]] static Result<Settings> read(const Variables& variables,
                                             const std::vector<std::string>& flags);
};

// Letters, digits, _ and -.
[[nodiscard]] bool is_plain_name(std::string_view name);

// Its `text` has no query, and no slash at the end.
[[nodiscard]] Result<net::Url> parse_base_url(std::string_view text);

}  // namespace labport::brapi
