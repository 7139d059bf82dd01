#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "net/settings.h"
#include "net/url.h"

namespace labport::brapi {

struct Limits {
  std::size_t inline_rows = 1000;
  std::size_t inline_bytes = 24'000;
  std::size_t page_size = 1000;
  std::size_t max_rows = 50'000;  // Of one list.
  std::size_t max_calls = 100'000;
  std::size_t max_loaded_calls = 50'000'000;  // Of a whole variant set, as a table or a file.
  std::size_t max_columns = 10'000;
  std::size_t concurrency = 4;  // Requests to one server, whoever asks.
  std::size_t retries = 3;
  std::chrono::milliseconds first_pause{500};
  std::chrono::milliseconds request_timeout{30'000};
  std::chrono::milliseconds best_effort_timeout{8000};
  std::chrono::milliseconds poll_timeout{60'000};
  std::chrono::milliseconds poll_interval{1000};
  std::size_t server_info_ttl_seconds = 3600;
};

// What the variables BRAPI_<ALIAS>_* say. Text that is not set is empty.
struct AliasSettings {
  std::optional<net::Url> base_url;
  std::string username;
  std::string password;
  std::string bearer_token;
  std::string api_key;
  std::string api_key_header;
  std::string oauth_client_id;
  std::string oauth_client_secret;
  std::string oauth_token_url;
  std::optional<std::string> dialect;
};

// app/settings/table.cpp names the variable of each member.
struct Settings {
  Limits limits;
  bool allow_private = false;
  bool may_write = false;
  bool sessions_isolated = true;
  std::map<std::string, net::Url> operator_urls;  // By alias. They may be private.
  std::map<std::string, AliasSettings> aliases;   // By variable_spelling() of the alias.
  std::vector<std::string> disabled_aliases;      // Built-in ones.
  std::string api_key_header = "Authorization";   // For a key that names none.
  net::ClientSettings client;

  // What a settings file that the user did not name has chosen. Such a file may not redirect the
  // credentials that a caller passes. The aliases are spelt as in `aliases`.
  bool proxy_is_from_found_file = false;
  std::set<std::string> urls_from_found_file;

  [[nodiscard]] const AliasSettings& of_alias(std::string_view alias) const;
};

// Letters, digits, _ and -.
[[nodiscard]] bool is_plain_name(std::string_view name);

// Its `text` has no query, and no slash at the end.
[[nodiscard]] Result<net::Url> parse_base_url(std::string_view text);

}  // namespace labport::brapi
