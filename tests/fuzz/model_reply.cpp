// Any bytes from a model's server, for each provider: the reply does not depend on how they arrive,
// and its text is what was shown meanwhile.
#include "base/json.h"
#include "base/json_reflection.h"
#include "chat/providers/reply_stream.h"
#include "chat/providers/server_error.h"
#include "fuzz/target.h"

namespace labport::fuzz {
namespace {

std::string reply_to(const chat::Protocol& protocol, std::string_view bytes, std::size_t piece) {
  chat::ReplyStream stream(protocol);
  std::string shown;
  for (std::size_t at = 0; at < bytes.size(); at += piece)
    shown += stream.add(bytes.substr(at, piece));
  shown += stream.finish();
  const chat::Reply& reply = stream.reply();
  require_same(shown, reply.text, "the text is what was shown");
  require(reply.tokens >= 0, "tokens are a count");
  return to_text(json::array{reply.text, to_json(reply.reasoning), to_json(reply.calls),
                             std::to_underlying(reply.end), reply.tokens, reply.error});
}

}  // namespace

void try_input(std::string_view input) {
  constexpr std::array kStatuses{200, 400, 401, 404, 413, 429, 500, 529};
  const std::array protocols{chat::openai_protocol(), chat::anthropic_protocol(),
                             chat::ollama_protocol()};
  const chat::Protocol& protocol = protocols.at(take_choice(input) % protocols.size());
  const std::size_t choice = take_choice(input);
  require_same(reply_to(protocol, input, 1 + choice), reply_to(protocol, input, input.size() + 1),
               "pieces change no reply");
  const chat::ServerError refusal = chat::server_error_of(
      {.status = kStatuses.at(choice % kStatuses.size()), .body = std::string(input)});
  require(!refusal.error.message.empty(), "a refusal has a message");
}

}  // namespace labport::fuzz
