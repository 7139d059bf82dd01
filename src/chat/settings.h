// Which model answers questions, and how much one question may cost.
#pragma once

#include <boost/describe/enum.hpp>
#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "net/settings.h"
#include "net/url.h"

namespace labport::chat {

BOOST_DEFINE_FIXED_ENUM_CLASS(Provider, std::uint8_t, openai, anthropic, ollama)

struct Settings {
  std::optional<Provider> provider;
  std::optional<net::Url> url;  // What comes before /chat/completions, /messages or /api/chat.
  std::string model;
  std::string api_key;
  std::string anthropic_version = "2023-06-01";

  std::int64_t context_tokens = 0;  // 0 to ask the server.
  std::int64_t reply_tokens = 8192;
  std::int64_t max_rounds = 20;
  std::int64_t max_tokens = 1'000'000;  // Sent and received, for one question.
  std::chrono::milliseconds timeout{600'000};
  std::chrono::milliseconds first_pause{500};

  net::ClientSettings client;
  // The base URL of each BrAPI alias that the operator named.
  std::map<std::string, std::string> operator_urls;
};

}  // namespace labport::chat
