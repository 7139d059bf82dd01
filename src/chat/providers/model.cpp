#include "chat/providers/model.h"

#include <boost/algorithm/string/replace.hpp>

#include "base/crypto.h"
#include "base/json.h"
#include "base/json_reflection.h"
#include "base/span.h"
#include "base/text.h"
#include "chat/providers/reply_stream.h"
#include "chat/reasons.h"
#include "net/reasons.h"

namespace labport::chat {
namespace {

constexpr int kMostRetries = 3;
constexpr std::chrono::seconds kLongestPause{60};

// The windows that are assumed where a server does not say.
constexpr std::int64_t kOllamaOwnWindow = 4096;  // Its default, which /v1 cannot change.
constexpr std::int64_t kOllamaAskedWindow = 16'384;
constexpr std::int64_t kUnknownWindow = 32'768;
constexpr std::int64_t kHostedWindow = 128'000;

std::unexpected<ServerError> cut_stream(std::string_view how) {
  return std::unexpected(
      ServerError{.error = fail(kModelFailed, "The model's reply was cut off. {}", how).error(),
                  .remedy = ServerError::Remedy::wait});
}

// Each call needs an id of its own, for its result to name. Some servers begin each reply with the
// same one, which Anthropic refuses in a history.
void give_ids(std::vector<AskedCall>& calls, const Prompt& prompt) {
  constexpr std::size_t kDigits = 24;
  std::set<std::string> seen;
  for (const Message& message : prompt.messages) {
    for (const MadeCall& call : message.calls) seen.insert(plain_identifier(call.id));
  }
  for (AskedCall& call : calls) {
    if (call.id.empty() || !seen.insert(plain_identifier(call.id)).second) {
      call.id = "call_" + random_id().substr(0, kDigits);
    }
  }
}

}  // namespace

Model::Model(Settings settings, Protocol protocol, net::Url url)
    : settings_(std::move(settings)),
      protocol_(protocol),
      url_(std::move(url)),
      client_(settings_.client),
      needs_{.max_completion_tokens = url_.host == "api.openai.com"} {
  if (settings_.context_tokens > 0) {
    window_tokens_ = settings_.context_tokens;
  } else if (settings_.provider == Provider::ollama) {
    window_tokens_ = kOllamaAskedWindow;
  } else if (url_.host == "api.openai.com" || url_.host == "api.anthropic.com") {
    window_tokens_ = kHostedWindow;
  }
}

Result<std::unique_ptr<Model>> Model::create(const Settings& settings) {
  if (!settings.provider) return fail(kChatUnset, "No model is set, so there is nobody to ask.");
  const Provider provider = *settings.provider;
  // Data leaves this machine only for a server that was named.
  if (!settings.url && provider != Provider::ollama) {
    return fail(kChatUnset, "LABPORT_CHAT_URL is not set. It is your own server's, or {}.",
                provider == Provider::openai ? "https://api.openai.com/v1"
                                             : "https://api.anthropic.com/v1");
  }
  if (settings.model.empty()) return fail(kChatUnset, "LABPORT_CHAT_MODEL is not set.");
  const std::array protocols{openai_protocol(), anthropic_protocol(), ollama_protocol()};
  const Protocol& protocol = protocols.at(std::to_underlying(provider));
  net::Url base = settings.url ? *settings.url : TRY(net::Url::parse("http://127.0.0.1:11434"));
  while (base.path.ends_with('/')) base.path.pop_back();
  if (!base.path.ends_with(protocol.path)) base.path += protocol.path;
  // Azure names its API's version in the query.
  const std::string query = base.text.substr(std::min(base.text.find('?'), base.text.size()));
  return std::unique_ptr<Model>(
      new Model(settings, protocol, TRY(net::Url::parse(base.redacted() + query))));
}

json::value Model::look_up(std::string_view path, const Work& work) {
  const Result<net::Response> response =
      client_.fetch({.url = url_.origin + std::string(path),
                     .credentials = protocol_.credentials(settings_),
                     .reach = net::Reach::own_origin,
                     .timeout = std::chrono::seconds(2),
                     .retry = {.retries = 0}},
                    work);
  if (!response || response->status >= 500) return nullptr;
  return parse_json(response->status == 200 ? response->body : "").value_or(json::object());
}

std::int64_t Model::window_tokens(const Work& work) {
  if (const std::scoped_lock lock(mutex_); window_tokens_) return *window_tokens_;
  const json::value properties = look_up("/props", work);
  std::int64_t window = count_in(properties, {"default_generation_settings", "n_ctx"});
  if (window == 0) {
    // Ollama cuts a long prompt in silence, so its window must be known. It lists a model only
    // while that is loaded, and so is asked every time.
    const json::value loaded = look_up("/api/ps", work);
    for (const json::value& model : as_list(member(loaded, {"models"}))) {
      const std::string_view name = text_in(model, {"name"});
      if (name == settings_.model || name == settings_.model + ":latest") {
        window = count_in(model, {"context_length"});
      }
    }
    if (member(loaded, {"models"}).is_array()) return window > 0 ? window : kOllamaOwnWindow;
    // A server that is still starting may yet say.
    if (properties.is_null() || loaded.is_null()) return kUnknownWindow;
    window = kUnknownWindow;
  }
  if (const std::scoped_lock lock(mutex_); work.check()) window_tokens_ = window;
  return window;
}

std::string Model::without_key(std::string text) const {
  if (!settings_.api_key.empty()) boost::replace_all(text, settings_.api_key, "(secret)");
  return text;
}

std::expected<Reply, ServerError> Model::attempt(const Prompt& prompt, ServerNeeds needs,
                                                 const ReplyListener& listener, Deadline deadline,
                                                 const Work& work) {
  // An event of a few hundred bytes carries each token. A server may ignore the limit on those.
  constexpr std::size_t kMostBytesPerToken = 1024;
  ReplyStream stream(protocol_);
  const auto pass_on = [&](const std::string& text) {
    if (!text.empty() && listener.on_text) listener.on_text(text);
  };
  bool has_begun = false;
  Result<net::Response> response = client_.fetch(
      {.method = "POST",
       .url = url_.text,
       .headers = {{"Content-Type", "application/json"}},
       .credentials = protocol_.credentials(settings_),
       .body = to_text(protocol_.body(prompt, settings_, needs)),
       .repeatable = true,
       .reach = net::Reach::own_origin,
       .timeout = settings_.timeout,
       .deadline = deadline,
       .retry = {.retries = 0},
       .max_reply_bytes =
           static_cast<std::size_t>(std::max<std::int64_t>(prompt.reply_tokens, 1024)) *
           kMostBytesPerToken,
       .on_body =
           [&](std::string_view bytes) {
             has_begun = true;
             pass_on(stream.add(bytes));
           }},
      work);
  pass_on(stream.finish());

  Reply& reply = stream.reply();
  if (!reply.error.is_null()) response = net::Response{.status = 200, .body = to_text(reply.error)};
  if (response && (response->status >= 300 || !reply.error.is_null())) {
    response->body = without_key(std::move(response->body));
    return std::unexpected(server_error_of(*response));
  }
  if (!response && response.error().is(net::kReplyTooLarge)) {
    return std::unexpected(
        ServerError{.error = fail(kReplyCut, "The model's reply did not end.").error()});
  }
  if (!response && !(has_begun && response.error().is(net::kUnreachable))) {
    const bool may_pass = response.error().is(net::kUnreachable);
    return std::unexpected(
        ServerError{.error = std::move(response).error(),
                    .remedy = may_pass ? ServerError::Remedy::wait : ServerError::Remedy::none});
  }
  const bool is_empty = trim(reply.text).empty() && reply.calls.empty();
  if (is_empty && (reply.end == Reply::End::done || !has_begun)) {
    return std::unexpected(ServerError{
        .error = fail(kModelFailed,
                      "The model's reply was empty. Some servers answer so when the conversation "
                      "is longer than their window, which LABPORT_CHAT_CONTEXT_TOKENS can state.")
                     .error()});
  }
  if (reply.end == Reply::End::none) {
    return cut_stream(response ? "Its stream ended early, or was not this provider's."
                               : response.error().message);
  }
  give_ids(reply.calls, prompt);
  return std::move(reply);
}

Result<Reply> Model::reply_to(const Prompt& prompt, const ReplyListener& listener,
                              Deadline deadline, const Work& work) {
  const trace::Span span = trace::Span::within(
      work, "chat " + settings_.model,
      {{"gen_ai.operation.name", "chat"},
       {"gen_ai.provider.name", enum_name(settings_.provider.value_or(Provider::openai))},
       {"gen_ai.request.model", settings_.model}},
      trace::Kind::client);
  Reply reply =
      TRY(span.noting(reply_with_retries(prompt, listener, deadline, span.carried_by(work))));
  if (reply.tokens > 0) span.set({"labport.tokens", reply.tokens});
  return reply;
}

Result<Reply> Model::reply_with_retries(const Prompt& prompt, const ReplyListener& listener,
                                        Deadline deadline, const Work& work) {
  using enum ServerError::Remedy;
  ServerNeeds needs = [this] {
    const std::scoped_lock lock(mutex_);
    return needs_;
  }();
  for (int retries = 0;; ++retries) {
    std::expected<Reply, ServerError> reply = attempt(prompt, needs, listener, deadline, work);
    if (reply) {
      if (needs.no_reasoning && listener.on_warning) {
        listener.on_warning("This model cannot use tools while it reasons, so reasoning is off.");
      }
      const std::scoped_lock lock(mutex_);
      needs_ = needs;
      return *std::move(reply);
    }
    if (listener.on_restart) listener.on_restart();
    TRY(work.check());
    auto& [error, remedy, named_pause] = reply.error();
    if (remedy == max_completion_tokens && !std::exchange(needs.max_completion_tokens, true))
      continue;
    if (remedy == no_reasoning && !std::exchange(needs.no_reasoning, true)) continue;
    const std::chrono::milliseconds pause =
        named_pause.value_or(settings_.first_pause * (1 << retries));
    if (remedy != wait || retries >= kMostRetries || pause > kLongestPause ||
        Deadline::clock::now() + pause >= deadline) {
      if (named_pause && remedy == wait) {
        error.message += fmt::format(" It asks for a wait of {} s.",
                                     std::chrono::ceil<std::chrono::seconds>(pause).count());
      }
      return std::unexpected(std::move(error));
    }
    work.report({.stage = "waiting for the model's server"});
    TRY(work.pause(pause));
  }
}

}  // namespace labport::chat
