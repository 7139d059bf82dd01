// Signed tokens, on jwt-cpp, which nothing else includes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace labport::mcp::auth {

// Keys that may have signed a token. Each is tied to the algorithms of its kind, so a token cannot
// choose to have a public key taken for a secret. Immutable, and cheap to copy.
class Keys {
 public:
  Keys() = default;
  [[nodiscard]] static Keys of_secret(const std::string& secret);

  // The RSA and elliptic-curve signing keys of a JWK set. Others are passed over.
  [[nodiscard]] static Keys of_jwks(const json::object& set);

  [[nodiscard]] bool empty() const { return keys_.empty(); }

  // The claims of a token that has an expiry and is in date. Nothing if none of these keys signed
  // it, as a newer one may have. Fails with `invalid_token`, in words that repeat nothing of it.
  [[nodiscard]] Result<std::optional<json::object>> verify(std::string_view token) const;

 private:
  struct Key;
  std::vector<std::shared_ptr<const Key>> keys_;
};

}  // namespace labport::mcp::auth
