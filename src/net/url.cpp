#include "net/url.h"

#include <curl/curl.h>

#include <algorithm>
#include <boost/json/value.hpp>
#include <initializer_list>
#include <memory>
#include <ranges>

#include "base/text.h"
#include "net/reasons.h"

namespace labport::net {
namespace {

using CurlText = std::unique_ptr<char, void (*)(void*)>;

std::string part_of(const CURLU& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(&url, part, &text, flags);
  const CurlText owned(text, curl_free);
  return owned ? owned.get() : "";
}

// Each reference is relative to the one before.
Result<Url> follow(std::initializer_list<std::string_view> references) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  for (const std::string_view reference : references) {
    const CURLUcode code = reference.contains('\0')
                               ? CURLUE_MALFORMED_INPUT
                               : curl_url_set(url.get(), CURLUPART_URL,
                                              std::string(reference).c_str(), CURLU_DISALLOW_USER);
    if (code != CURLUE_OK) {
      return fail(kInvalidUrl, "The URL is not valid: {}.", curl_url_strerror(code));
    }
  }
  const std::string scheme = part_of(*url, CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") {
    return fail(kInvalidUrl, "The URL has the scheme {}.", quote(scheme));
  }
  const std::string host = to_lower(part_of(*url, CURLUPART_HOST));
  const std::string port = part_of(*url, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  return Url{.text = part_of(*url, CURLUPART_URL),
             .host = host,
             .origin = fmt::format("{}://{}{}{}", scheme, host, port.empty() ? "" : ":", port),
             .path = part_of(*url, CURLUPART_PATH)};
}

}  // namespace

Result<Url> Url::parse(std::string_view text) { return follow({text}); }

Result<Url> Url::resolve(std::string_view reference) const { return follow({text, reference}); }

std::string percent_encode(std::string_view text) {
  const std::string whole(text);
  const CurlText encoded(curl_easy_escape(nullptr, whole.c_str(), static_cast<int>(whole.size())),
                         curl_free);
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

std::string percent_decode(std::string_view text) {
  const std::string whole(text);
  int size = 0;
  const CurlText decoded(
      curl_easy_unescape(nullptr, whole.c_str(), static_cast<int>(whole.size()), &size), curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(size)};
}

json::object parse_query(std::string_view query) {
  json::object parameters;
  for (const auto pair : std::views::split(query, '&')) {
    std::string text(pair.begin(), pair.end());
    std::ranges::replace(text, '+', ' ');
    const std::size_t equals = std::min(text.find('='), text.size());
    if (equals == 0) continue;
    parameters.emplace(percent_decode(text.substr(0, equals)), json::array())
        .first->value()
        .get_array()
        .emplace_back(percent_decode(text.substr(std::min(equals + 1, text.size()))));
  }
  return parameters;
}

}  // namespace labport::net
