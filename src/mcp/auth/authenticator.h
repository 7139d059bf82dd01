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
  std::string user;    // `sub`, else the client's id.
  std::string tenant;  // `tid`, else the user; marked, so that one cannot pass for the other.
  std::optional<std::vector<std::string>> scopes;  // Nothing where scopes are not checked.

  [[nodiscard]] bool anonymous() const { return tenant.empty(); }
};

// Judges the Authorization header of each request. Thread-safe.
class Authenticator {
 public:
  using Verdict = std::move_only_function<void(Result<Identity>)>;
  using OnTrouble = std::function<void(const Error&)>;

  // `resource` is this server's URL. `on_trouble` hears why the issuer's keys could not be had.
  Authenticator(Settings settings, std::string resource, OnTrouble on_trouble);
  Authenticator(const Authenticator&) = delete;
  Authenticator& operator=(const Authenticator&) = delete;
  Authenticator(Authenticator&&) = delete;
  Authenticator& operator=(Authenticator&&) = delete;
  ~Authenticator() { stop_.request_stop(); }

  // It never waits: `verdict` runs at once, or on another thread if keys must be fetched first. It
  // fails with `sign_in_required`, `invalid_token`, `insufficient_scope` or `sign_in_unavailable`.
  void check(std::optional<std::string_view> authorization, Verdict verdict);

 private:
  // Nothing if the keys should be fetched first, and `may_wait`.
  [[nodiscard]] std::optional<Result<Identity>> judge(std::string_view token, bool may_wait) const;
  [[nodiscard]] Result<Identity> identify(const json::object& claims) const;
  void fetch_and_judge(std::string_view token, Verdict verdict);

  const Settings settings_;
  const std::string resource_;
  const OnTrouble on_trouble_;
  const std::shared_ptr<const Keys> secret_key_;  // Null unless tokens are signed with a secret.
  IssuerKeys issuer_keys_;
  std::atomic<std::size_t> waiting_ = 0;
  std::stop_source stop_;
  ThreadPool fetcher_{1};  // Last, so that its tasks end before the rest goes.
};

}  // namespace labport::mcp::auth
