// Sessions, and who owns what on a shared server.
//
// The owner of what a call makes is its session, if it has one and sessions are isolated. Otherwise
// it is the signed-in user, or their tenant if the operator chose so. Without sign-in it is one
// owner that all strangers share.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "mcp/auth/authenticator.h"
#include "mcp/session.h"
#include "mcp/streamable_http/settings.h"

namespace labport::mcp::streamable_http {

// The sessions of legacy clients. Each is bound to the user who opened it: to anyone else it fails
// with `session_not_found`, as an unknown id does. Thread-safe.
//
// An idle session ends, unless that would lose dataframes before they expire. It then becomes
// dormant: it gives up its slot and its stream, and takes a slot again with its next request.
class Sessions {
 public:
  using Clock = std::chrono::steady_clock;
  struct OwnerHooks {
    std::function<bool(const std::string& owner)> has_dataframes;
    std::function<void(const std::string& owner)> on_gone;
  };
  // The place of one session or subscription, which is free again once this is destroyed.
  using Slot = std::shared_ptr<void>;

  struct SessionAndCaller {
    std::shared_ptr<Session> session;
    Caller caller;
  };

  Sessions(SessionSettings settings, OwnerHooks owners)
      : settings_(settings), owners_(std::move(owners)) {}

  // The caller of a request that has no isolated session.
  [[nodiscard]] Caller caller_for(const auth::Identity& identity) const;

  // Gives the new id. This, and a use of a dormant session, can fail with `too_many_sessions` or
  // `too_many_user_sessions`.
  [[nodiscard]] Result<std::string> add(std::shared_ptr<Session> session,
                                        const auth::Identity& identity);
  [[nodiscard]] Result<SessionAndCaller> find(std::string_view id, const auth::Identity& identity);
  [[nodiscard]] Result<void> end(std::string_view id, const auth::Identity& identity);

  // The session finishes `stream` when it ends, or is given another.
  [[nodiscard]] Result<void> attach(std::string_view id, const auth::Identity& identity,
                                    const std::shared_ptr<Channel>& stream);

  // For a subscription, which holds a connection as a session does.
  [[nodiscard]] Result<Slot> take_slot(const auth::Identity& identity);

  // A session is idle while it has no call running, whatever streams it has open.
  void end_idle(Clock::time_point now);
  void end_all(const Error& why);

  [[nodiscard]] std::size_t size() const;

 private:
  struct Entry {
    std::shared_ptr<Session> session;
    std::string user;
    std::string owner;  // Empty unless isolated.
    Slot slot;          // Null while dormant.
    std::weak_ptr<Channel> stream;
    Clock::time_point used_at;
    Clock::time_point opened_at = Clock::now();
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  struct SlotCounts {
    std::mutex mutex;
    std::map<std::string, std::size_t> taken;  // By user.
    std::size_t in_all = 0;
  };

  // These two need mutex_.
  [[nodiscard]] Result<Entry*> use(std::string_view id, const auth::Identity& identity);
  [[nodiscard]] Result<Entries::iterator> look_up(std::string_view id,
                                                  const auth::Identity& identity);
  void dispose(const Entry& entry, const Error& why) const;

  const SessionSettings settings_;
  const OwnerHooks owners_;
  const std::shared_ptr<SlotCounts> slots_ =
      std::make_shared<SlotCounts>();  // Slots may outlive this.
  mutable std::mutex mutex_;
  Entries entries_;  // Guarded by mutex_.
};

}  // namespace labport::mcp::streamable_http
