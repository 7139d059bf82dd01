#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace labport::net {

// An http or https URL without credentials, as read by the parser that will also fetch it.
struct Url {
  std::string text;    // Whole and normalised. Its query may be secret: show redacted().
  std::string host;    // In lower case. An IPv6 address keeps its brackets.
  std::string origin;  // `scheme://host[:port]`, without the scheme's default port.
  std::string path;

  // Both fail with `invalid_url`, and do not repeat the text.
  [[nodiscard]] static Result<Url> parse(std::string_view text);
  [[nodiscard]] Result<Url> resolve(std::string_view reference) const;

  [[nodiscard]] bool secure() const { return origin.starts_with("https:"); }
  [[nodiscard]] std::string redacted() const { return origin + path; }
};

// For one segment of a path, or one key or value of a query or form.
[[nodiscard]] std::string percent_encode(std::string_view text);
[[nodiscard]] std::string percent_decode(std::string_view text);

// The decoded values of each key, as a list.
[[nodiscard]] json::object parse_query(std::string_view query);

}  // namespace labport::net
