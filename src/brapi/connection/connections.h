#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/caller.h"
#include "brapi/connection/connection.h"
#include "brapi/connection/stored_connections.h"

namespace labport::brapi {

using ConnectionPtr = std::shared_ptr<const Connection>;

// Whether other people may be calling at the same time, as over HTTP.
enum class Audience : std::uint8_t { one_user, many_users };

// Each caller's connections, by alias. Thread-safe, and no lock is held while a server is asked.
//
// A connection holds credentials, so it belongs to one signed-in user of one owner, even where
// that owner's dataframes are shared. Only callers who have not signed in can share connections.
//
// All connections to one origin share its request slots. With many users, one account may hold all
// but one of them, so that another's short call need not wait behind slow pages.
class Connections {
 public:
  // With `storage`, which must outlive this, what callers connect to is kept through a restart.
  explicit Connections(Settings settings, Audience audience = Audience::one_user,
                       project::Project* storage = nullptr)
      : settings_(std::move(settings)),
        audience_(audience),
        storage_(storage),
        client_(settings_.client) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }

  // A failure leaves the alias as it was.
  [[nodiscard]] Result<ConnectionPtr> connect(const Caller& caller, const ConnectRequest& request,
                                              const Work& work);

  // An alias that is stored, or that the operator configured, connects on first use. The server's
  // list of endpoints is read again when it is old, or on `refresh`.
  [[nodiscard]] Result<ConnectionPtr> find(const Caller& caller, const std::string& alias,
                                           const Work& work, bool refresh = false);

  // Drops the connections of every user of `owner`.
  void forget(const std::string& owner);

 private:
  using Key = std::pair<std::string, std::string>;  // Caller::owner and Caller::user.

  // `is_new` unless the request only repeats what is stored or configured.
  [[nodiscard]] Result<ConnectionPtr> open(const Caller& caller, const ConnectRequest& request,
                                           const Work& work, bool is_new);
  [[nodiscard]] ConnectionPtr current(const Caller& caller, const std::string& alias);
  [[nodiscard]] std::shared_ptr<FairLimiter> request_slots_of(const std::string& origin);
  // Fails if `target` would redirect an alias that strangers rely on.
  [[nodiscard]] Result<void> check_change(const Caller& caller, const ServerTarget& target,
                                          const ConnectionPtr& existing) const;

  const Settings settings_;
  const Audience audience_;
  project::Project* const storage_;
  net::Client client_;
  std::mutex mutex_;  // Guards all below.
  std::map<Key, std::map<std::string, ConnectionPtr>> by_caller_;
  std::map<std::string, std::weak_ptr<FairLimiter>> request_slots_;  // By origin.
};

}  // namespace labport::brapi
