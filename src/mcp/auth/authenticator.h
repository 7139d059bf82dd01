#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "mcp/auth/issuer_keys.h"
#include "mcp/auth/settings.h"
#include "mcp/auth/token.h"

namespace labport::mcp::auth {

// Who signed in. Without sign-in, every member is empty.
struct Identity {
  std::string name;    // `sub`, else the client's id. Two tenants may have a user of one name.
  std::string user;    // Unique to one user or client of one tenant.
  std::string tenant;  // Unique to the token's `tid`. Without one, the same as `user`.
  std::optional<std::vector<std::string>> scopes;  // Nothing where scopes are not checked.
  bool is_local = false;                           // They have the local token.

  [[nodiscard]] bool anonymous() const { return user.empty(); }
};

// Checks the Authorization header of each request. Thread-safe.
class Authenticator {
 public:
  using OnChecked = std::move_only_function<void(Result<Identity>)>;
  using OnKeyError = std::function<void(const Error&)>;

  // `resource` is this server's URL. `on_key_error` hears why the issuer's keys could not be had.
  Authenticator(Settings settings, std::string resource, OnKeyError on_key_error);
  Authenticator(const Authenticator&) = delete;
  Authenticator& operator=(const Authenticator&) = delete;
  Authenticator(Authenticator&&) = delete;
  Authenticator& operator=(Authenticator&&) = delete;
  ~Authenticator() { stop_.request_stop(); }

  // It never waits: `on_checked` runs at once, or on another thread if keys must be fetched first.
  // It fails with `sign_in_required`, `invalid_token`, `insufficient_scope` or
  // `sign_in_unavailable`.
  void check(std::optional<std::string_view> authorization, OnChecked on_checked);

 private:
  // Nothing if the keys should be fetched first, and `may_wait`.
  [[nodiscard]] std::optional<Result<Identity>> verify(std::string_view token, bool may_wait) const;
  [[nodiscard]] Result<Identity> identify(const json::object& claims) const;
  void fetch_and_verify(std::string_view token, OnChecked on_checked);

  const Settings settings_;
  const std::string resource_;
  const OnKeyError on_key_error_;
  const std::shared_ptr<const Keys> secret_key_;  // Null unless tokens are signed with a secret.
  IssuerKeys issuer_keys_;
  std::atomic<std::size_t> waiting_ = 0;
  std::stop_source stop_;
  ThreadPool fetcher_{1};  // Last, so that its tasks end before the rest goes.
};

}  // namespace labport::mcp::auth
