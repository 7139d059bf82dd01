// How a shared server is set up. app/settings/table.cpp names the variable of each member.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "http/options.h"
#include "mcp/auth/settings.h"
#include "mcp/dispatcher.h"
#include "net/url.h"
#include "runtime/log_level.h"

namespace labport::mcp::streamable_http {

struct SessionSettings {
  bool enabled = true;
  bool isolated = true;          // Each session owns what it makes, apart from its user's others.
  bool tenant_is_owner = false;  // Outside isolated sessions, a tenant's users are one owner.
  // Subscriptions count towards both of these limits.
  std::size_t in_all = 1000;
  std::size_t per_user = 100;
  std::chrono::milliseconds idle{1'800'000};
};

struct Settings {
  http::BindAddress bind;
  std::string path = "/mcp";
  std::optional<net::Url> public_url;
  std::string resource_identifier;  // If empty, the endpoint's URL.
  std::vector<std::string> allowed_origins;
  std::vector<std::string> allowed_hosts;
  bool serves_page = false;  // Its page may then call, under any name that the server was given.
  runtime::LogLevel log_level = runtime::LogLevel::info;
  RequestLimits requests{
      .unread_reply_bytes = http::ReplyBudget::Limits().per_account,
      .calls = {.running_per_user = 16, .waiting = 1024, .waiting_per_user = 64}};
  std::string state_key;  // Signs request states. Replicas share it.
  http::ConnectionLimits connections;
  SessionSettings sessions;
  auth::Settings auth;
};

}  // namespace labport::mcp::streamable_http
