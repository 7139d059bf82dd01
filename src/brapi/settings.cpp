#include "brapi/settings.h"

#include <algorithm>
#include <cctype>

#include "base/reasons.h"
#include "base/text.h"
#include "net/reasons.h"

namespace labport::brapi {
namespace {

Result<void> read_limits(const Variables& variables, Limits& limits) {
  constexpr std::int64_t kMostCalls = 500'000;
  constexpr std::int64_t kMostRows = 1'000'000'000;
  TRY(variables.read("BRAPI_LOAD_LIMIT", limits.inline_rows));
  TRY(variables.read("LABPORT_BRAPI_INLINE_BYTES", limits.inline_bytes, 1024));
  TRY(variables.read("BRAPI_PAGE_SIZE", limits.page_size, 1, kMostRows));
  TRY(variables.read("BRAPI_SPILL_MAX_ROWS", limits.max_rows, 1, kMostRows));
  TRY(variables.read("BRAPI_GENOTYPE_CALLS_MAX_PULL", limits.max_calls, 1, kMostCalls));
  TRY(variables.read("BRAPI_GENOTYPE_MATRIX_MAX_COLUMNS", limits.max_columns, 1, kMostCalls));
  TRY(variables.read("BRAPI_MAX_CONCURRENT_REQUESTS", limits.concurrency, 1, 256));
  TRY(variables.read("BRAPI_RETRY_MAX_ATTEMPTS", limits.retries, 0, 100));
  TRY(variables.read("BRAPI_RETRY_BASE_DELAY_MS", limits.first_pause, 0));
  TRY(variables.read("BRAPI_REQUEST_TIMEOUT_MS", limits.request_timeout));
  TRY(variables.read("BRAPI_COMPANION_TIMEOUT_MS", limits.companion_timeout));
  TRY(variables.read("BRAPI_SEARCH_POLL_TIMEOUT_MS", limits.poll_timeout));
  TRY(variables.read("BRAPI_SEARCH_POLL_INTERVAL_MS", limits.poll_interval));
  return variables.read("BRAPI_REFERENCE_CACHE_TTL_SECONDS", limits.profile_seconds, 0, kMostRows);
}

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  });
}

Result<net::Url> parse_base_url(std::string_view text) {
  net::Url url = TRY(net::Url::parse(trim(text)));
  if (url.text.find_first_of("?#") != std::string::npos) {
    return fail(net::kInvalidUrl, "A base URL has no query or fragment.");
  }
  while (url.path.ends_with('/')) url.path.pop_back();
  url.text = url.redacted();
  return url;
}

Result<Settings> Settings::read(const Variables& variables, const std::vector<std::string>& flags) {
  Settings settings{.variables = variables, .client = TRY(net::read_client_settings(variables))};
  TRY(read_limits(variables, settings.limits));
  TRY(variables.read("BRAPI_ALLOW_PRIVATE_IPS", settings.allow_private));
  TRY(variables.read("BRAPI_ENABLE_WRITES", settings.may_write));
  TRY(variables.read("BRAPI_SESSION_ISOLATION", settings.isolated));
  for (const std::string& flag : flags) {
    if (flag.empty()) continue;
    const std::size_t equals = flag.find('=');
    const std::string alias = flag.substr(0, equals);
    // The flag is not repeated: someone may have put a password in it.
    if (equals == std::string::npos || !is_plain_name(alias)) {
      return fail(kInvalidSetting,
                  "Write --brapi ALIAS=URL, where ALIAS is letters, digits, _ and -.");
    }
    const Result<net::Url> url = parse_base_url(flag.substr(equals + 1));
    if (!url) return fail(kInvalidSetting, "--brapi {}: {}", alias, url.error().message);
    if (!settings.operator_urls.emplace(alias, *url).second) {
      return fail(kInvalidSetting, "The alias {} is named twice.", quote(alias));
    }
  }
  return settings;
}

}  // namespace labport::brapi
