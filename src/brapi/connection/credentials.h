#pragma once

#include <boost/describe/enum.hpp>
#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/work.h"
#include "net/client.h"
#include "net/url.h"

namespace labport::brapi {

BOOST_DEFINE_FIXED_ENUM_CLASS(AuthMode, std::uint8_t, none, sgn, oauth2, api_key, bearer)

struct Credentials {
  AuthMode mode = AuthMode::none;
  std::string name;    // Of the user, or the OAuth client.
  std::string secret;  // The password, client secret, key or token.
  std::string header = "Authorization";
  std::string token_url;

  bool operator==(const Credentials&) const = default;
};

// Turns credentials into headers, fetching a token when there is none or it is about to expire.
// Thread-safe: of several callers that need a new token, one fetches it.
class Authenticator {
 public:
  // `exchange` says how to reach the token endpoint. `client` must outlive this.
  Authenticator(Credentials credentials, net::Client& client, net::Request exchange)
      : credentials_(std::move(credentials)), client_(client), exchange_(std::move(exchange)) {}

  [[nodiscard]] Result<net::Headers> headers(const Work& work);

  // Says that the server refused these headers. True if headers() may now give others.
  bool discard_refused_token(const net::Headers& refused);

  [[nodiscard]] std::optional<std::chrono::system_clock::time_point> expires_at();

  // Text from the server, with any secret that it echoed masked.
  [[nodiscard]] std::string redact(std::string text);

 private:
  struct TokenReply {
    net::Url url;
    net::Response response;
  };

  // These three need mutex_.
  [[nodiscard]] Result<void> fetch_token(const Work& work);
  // Where a password's form meets no token route, tries BMS's route on the same origin.
  [[nodiscard]] Result<TokenReply> ask_for_token(const Work& work);
  [[nodiscard]] Result<TokenReply> post_credentials(const Work& work);

  const Credentials credentials_;
  net::Client& client_;
  const net::Request exchange_;
  std::mutex mutex_;            // Guards all below.
  std::string json_token_url_;  // Set once the server has taken the password there, as JSON.
  net::Headers headers_;
  std::vector<std::string> tokens_;  // The last two: a reply to the older may still be under way.
  std::optional<std::chrono::system_clock::time_point> expires_at_;
  std::chrono::steady_clock::time_point renew_at_;
};

}  // namespace labport::brapi
