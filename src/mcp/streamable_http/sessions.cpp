#include "mcp/streamable_http/sessions.h"

#include "base/crypto.h"
#include "base/session_owner.h"
#include "mcp/reasons.h"
#include "mcp/request_span.h"

namespace labport::mcp::streamable_http {

Caller Sessions::caller_for(const auth::Identity& identity) const {
  if (identity.is_local) return {.owner = kLocalOwner};
  if (identity.anonymous()) return {.owner = "anonymous", .shared = true};
  return {.owner = settings_.tenant_is_owner ? identity.tenant : identity.user,
          .user = identity.user,
          .name = identity.name,
          .scopes = identity.scopes};
}

Result<Sessions::Slot> Sessions::take_slot(const auth::Identity& identity) {
  std::string user = identity.user;
  {
    const std::scoped_lock lock(slots_->mutex);
    if (slots_->in_all >= settings_.in_all) {
      return fail(kTooManySessions, "{} sessions and subscriptions are open.", slots_->in_all);
    }
    std::size_t& taken = slots_->taken[user];
    if (taken >= settings_.per_user && !identity.anonymous()) {
      return fail(kTooManyUserSessions, "You have {} sessions and subscriptions open.", taken);
    }
    ++taken;
    ++slots_->in_all;
  }
  return Slot(slots_.get(), [slots = slots_, user = std::move(user)](void* /*counts*/) {
    const std::scoped_lock lock(slots->mutex);
    --slots->in_all;
    if (--slots->taken[user] == 0) slots->taken.erase(user);
  });
}

Result<std::string> Sessions::add(std::shared_ptr<Session> session,
                                  const auth::Identity& identity) {
  // The owner's name is not the id, which must stay out of file names and logs.
  Entry entry{.session = std::move(session),
              .user = identity.user,
              .owner = settings_.isolated ? std::string(kSessionOwnerPrefix) + random_id() : "",
              .slot = TRY(take_slot(identity)),
              .used_at = Clock::now()};
  const std::scoped_lock lock(mutex_);
  return entries_.emplace(random_id(), std::move(entry)).first->first;
}

Result<Sessions::Entries::iterator> Sessions::look_up(std::string_view id,
                                                      const auth::Identity& identity) {
  const auto found = entries_.find(id);
  if (found == entries_.end() || found->second.user != identity.user) {
    return fail(kSessionNotFound, "There is no such session.");
  }
  return found;
}

Result<Sessions::Entry*> Sessions::use(std::string_view id, const auth::Identity& identity) {
  Entry& entry = TRY(look_up(id, identity))->second;
  if (!entry.slot) {
    entry.slot = TRY(take_slot(identity));
    entry.used_at = Clock::now();
  }
  return &entry;
}

Result<Sessions::SessionAndCaller> Sessions::find(std::string_view id,
                                                  const auth::Identity& identity) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = *TRY(use(id, identity));
  entry.used_at = Clock::now();
  SessionAndCaller found{.session = entry.session, .caller = caller_for(identity)};
  if (!entry.owner.empty()) {
    found.caller.owner = entry.owner;
    found.caller.shared = false;
  }
  return found;
}

Result<void> Sessions::attach(std::string_view id, const auth::Identity& identity,
                              const std::shared_ptr<Channel>& stream) {
  std::unique_lock lock(mutex_);
  const auto earlier = std::exchange(TRY(use(id, identity))->stream, stream).lock();
  lock.unlock();
  if (earlier) earlier->finish(std::nullopt);
  return {};
}

Result<void> Sessions::end(std::string_view id, const auth::Identity& identity) {
  std::unique_lock lock(mutex_);
  const auto node = entries_.extract(TRY(look_up(id, identity)));
  lock.unlock();
  dispose(node.mapped(), fail(kSessionNotFound, "The client ended the session.").error());
  return {};
}

void Sessions::end_idle(Clock::time_point now) {
  std::vector<Entry> idle;
  std::vector<std::shared_ptr<Channel>> dormant_streams;
  {
    const std::scoped_lock lock(mutex_);
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto current = next++;
      Entry& entry = current->second;
      if (entry.session->busy()) entry.used_at = now;
      if (now - entry.used_at < settings_.idle) continue;
      if (entry.owner.empty() || !owners_.has_dataframes(entry.owner)) {
        idle.push_back(std::move(entries_.extract(current).mapped()));
        continue;
      }
      entry.slot = nullptr;
      entry.used_at = now;  // Its dataframes are looked at again after another idle period.
      if (auto stream = std::exchange(entry.stream, {}).lock())
        dormant_streams.push_back(std::move(stream));
    }
  }
  for (const auto& stream : dormant_streams) stream->finish(std::nullopt);
  for (const Entry& entry : idle) {
    dispose(entry, fail(kSessionNotFound, "The session was idle for too long.").error());
  }
}

void Sessions::end_all(const Error& why) {
  std::unique_lock lock(mutex_);
  const Entries all = std::exchange(entries_, {});
  lock.unlock();
  for (const auto& [id, entry] : all) dispose(entry, why);
}

void Sessions::dispose(const Entry& entry, const Error& why) const {
  entry.session->interrupt_all(why);
  measure_session("tcp", entry.opened_at);
  if (const auto stream = entry.stream.lock()) stream->finish(std::nullopt);
  if (!entry.owner.empty()) owners_.on_gone(entry.owner);
}

std::size_t Sessions::size() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

}  // namespace labport::mcp::streamable_http
