#include "brapi/connection/connections.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kMostAliases = 256;  // For each caller.
constexpr std::size_t kLongestAlias = 128;

std::pair<std::string, std::string> connections_key(const Caller& caller) {
  return {caller.owner, caller.user};
}

bool shares_connections(const Caller& caller) { return caller.shared && caller.user.empty(); }

Result<void> check_alias(const std::string& alias) {
  if (is_plain_name(alias) && alias.size() <= kLongestAlias) return {};
  return fail(kInvalidArguments, "alias must be up to {} letters, digits, _ and -, not {}.",
              kLongestAlias, quote(alias));
}

}  // namespace

ConnectionPtr Connections::current(const Caller& caller, const std::string& alias) {
  const std::scoped_lock lock(mutex_);
  const auto aliases = by_caller_.find(connections_key(caller));
  if (aliases == by_caller_.end() || !aliases->second.contains(alias)) return nullptr;
  return aliases->second.at(alias);
}

std::shared_ptr<FairLimiter> Connections::request_slots_of(const std::string& origin) {
  const std::size_t total = settings_.limits.concurrency;
  const std::size_t reserved = audience_ == Audience::many_users && total > 1 ? 1 : 0;
  const std::scoped_lock lock(mutex_);
  std::erase_if(request_slots_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<FairLimiter> slots = request_slots_[origin].lock();
  if (!slots) {
    request_slots_[origin] = slots = std::make_shared<FairLimiter>(
        FairLimiter::Limits{.total = total, .per_account = total - reserved});
  }
  return slots;
}

Result<void> Connections::check_change(const Caller& caller, const ServerTarget& target,
                                       const ConnectionPtr& existing) const {
  if (!shares_connections(caller) || !settings_.sessions_isolated) return {};
  std::optional<ServerTarget> usual;
  if (existing) {
    usual = existing->endpoint->target();
  } else if (is_configured(settings_, target.alias) ||
             std::ranges::contains(built_in_aliases(settings_), target.alias)) {
    usual = TRY(resolve(settings_, {.alias = target.alias}));
  }
  if (!usual || (usual->base.text == target.base.text && usual->credentials == target.credentials))
    return {};
  return fail(kSessionRequired, "Others share the alias {}, so it cannot be changed.",
              quote(target.alias));
}

Result<ConnectionPtr> Connections::connect(const Caller& caller, const ConnectRequest& request,
                                           const Work& work) {
  // What strangers have stored must be seen, or another could redirect their alias.
  if (storage_ != nullptr && shares_connections(caller) && !current(caller, request.alias)) {
    std::ignore = find(caller, request.alias, work);
  }
  return open(caller, request, work, true);
}

Result<ConnectionPtr> Connections::open(const Caller& caller, const ConnectRequest& request,
                                        const Work& work, bool is_new) {
  TRY(check_alias(request.alias));
  if (shares_connections(caller) && settings_.sessions_isolated && request.credentials &&
      request.credentials->mode != AuthMode::none) {
    return fail(kSessionRequired, "Others share this workspace, and could use your credentials.");
  }
  ServerTarget target = TRY(resolve(settings_, request));
  TRY(check_change(caller, target, current(caller, request.alias)));
  auto endpoint = std::make_shared<Endpoint>(target, settings_.limits, client_,
                                             request_slots_of(target.base.origin));
  auto connection = std::make_shared<const Connection>(
      TRY(Connection::open(std::move(endpoint), settings_, work)));

  const std::scoped_lock lock(mutex_);
  auto& aliases = by_caller_[connections_key(caller)];
  if (aliases.contains(request.alias)) {
    // Someone may have taken the alias meanwhile.
    TRY(check_change(caller, target, aliases.at(request.alias)));
  } else if (aliases.size() >= kMostAliases && !is_configured(settings_, request.alias)) {
    return fail(kTooManyAliases, "There are {} aliases already.", aliases.size());
  }
  // Under the lock, so that the stored connection is the one in use.
  if (is_new && storage_ != nullptr)
    TRY(store_connection(*storage_, settings_, caller, request, target));
  return aliases[request.alias] = std::move(connection);
}

Result<ConnectionPtr> Connections::find(const Caller& caller, const std::string& alias,
                                        const Work& work, bool refresh) {
  TRY(check_alias(alias));
  ConnectionPtr known = current(caller, alias);
  if (!known && storage_ != nullptr) {
    if (const auto stored = TRY(stored_connection(*storage_, settings_, caller, alias))) {
      return open(caller, *stored, work, false);
    }
  }
  if (!known && is_configured(settings_, alias)) return open(caller, {.alias = alias}, work, false);
  if (!known) {
    std::vector<std::string> others = configured_aliases(settings_);
    const std::scoped_lock lock(mutex_);
    if (!shares_connections(caller) && by_caller_.contains(connections_key(caller)))
      others.append_range(by_caller_.at(connections_key(caller)) | std::views::keys);
    others = std::set(others.begin(), others.end()) | std::ranges::to<std::vector>();
    return fail(kUnknownAlias, "No server is connected as {}.{}", quote(alias),
                others.empty() ? "" : fmt::format(" There are: {}.", join(others, ", ")));
  }
  const std::chrono::seconds lifetime(settings_.limits.server_info_ttl_seconds);
  if (!refresh && std::chrono::system_clock::now() < known->fetched_at + lifetime) return known;
  auto fresh =
      std::make_shared<const Connection>(TRY(Connection::open(known->endpoint, settings_, work)));
  const std::scoped_lock lock(mutex_);
  if (const auto aliases = by_caller_.find(connections_key(caller));
      aliases != by_caller_.end() && aliases->second.contains(alias) &&
      aliases->second.at(alias) == known) {
    aliases->second[alias] = fresh;
  }
  return fresh;
}

void Connections::forget(const std::string& owner) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_caller_, [&](const auto& entry) { return entry.first.first == owner; });
}

}  // namespace labport::brapi
