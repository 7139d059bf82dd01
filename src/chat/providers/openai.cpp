// POST /chat/completions, as OpenAI and the servers that imitate it have it.
#include "base/json.h"
#include "chat/providers/protocol.h"

namespace labport::chat {
namespace {

json::object openai_message(const Message& message) {
  if (message.role == Message::Role::user) return {{"role", "user"}, {"content", message.text}};
  if (message.role == Message::Role::tool) {
    return {
        {"role", "tool"}, {"tool_call_id", message.calls.front().id}, {"content", message.text}};
  }
  json::object sent{{"role", "assistant"}, {"content", message.text}};
  if (message.reasoning != nullptr && message.reasoning->key.starts_with("reasoning")) {
    sent[message.reasoning->key] = message.reasoning->text;
  }
  json::array calls;
  for (const MadeCall& call : message.calls) {
    const json::object function{{"name", plain_identifier(call.tool)},
                                {"arguments", to_text(call.arguments)}};
    calls.push_back(json::object{{"id", call.id}, {"type", "function"}, {"function", function}});
  }
  if (!calls.empty()) sent["tool_calls"] = std::move(calls);
  return sent;
}

json::object openai_body(const Prompt& prompt, const Settings& settings, ServerNeeds needs) {
  json::array messages;
  messages.push_back(json::object{{"role", "system"}, {"content", prompt.system}});
  for (const Message& message : prompt.messages) messages.push_back(openai_message(message));
  json::object body{
      {"model", settings.model},
      {"messages", std::move(messages)},
      {"stream", true},
      {"stream_options", json::object{{"include_usage", true}}},
      {needs.max_completion_tokens ? "max_completion_tokens" : "max_tokens", prompt.reply_tokens}};
  if (!prompt.tools.empty()) body["tools"] = prompt.tools;
  if (needs.no_reasoning) body["reasoning_effort"] = "none";
  return body;
}

class OpenAiReader final : public ReplyReader {
 public:
  void read(const json::object& event, Reply& reply) override {
    if (const std::int64_t tokens = count_in(member(event, "usage"), {"total_tokens"})) {
      reply.tokens = tokens;
    }
    const std::span<const json::value> choices = array_at(event, "choices");
    if (choices.empty()) return;
    // A server that does not stream sends the whole `message` at once.
    const json::value& whole = member(choices.front(), {"message"});
    const json::value& piece = member(choices.front(), {"delta"});
    const json::value& delta = piece.is_object() ? piece : whole;
    reply.text += text_in(delta, {"content"});
    reply.text += text_in(delta, {"refusal"});
    for (const std::string_view key : {"reasoning_content", "reasoning"}) {
      if (text_in(delta, {key}).empty()) continue;
      reply.reasoning.key = key;
      reply.reasoning.text += text_in(delta, {key});
      break;
    }
    for (const json::value& call : as_list(member(delta, {"tool_calls"}))) add_piece(call, reply);

    const std::string_view finish = text_in(choices.front(), {"finish_reason"});
    if (finish == "length") {
      reply.end = Reply::End::length;
    } else if (finish == "content_filter") {
      reply.end = Reply::End::refusal;
    } else if (finish == "error" || finish == "abort") {
      // [DONE] follows these too, and would pass half a reply as whole.
      reply.error = {{"message", "It gave up in the middle of a reply."}, {"type", "api_error"}};
    } else if (reply.end == Reply::End::none && (!finish.empty() || &delta == &whole)) {
      reply.end = Reply::End::done;
    }
  }

 private:
  // Servers leave out the index or the id, or give every call the same one.
  void add_piece(const json::value& piece, Reply& reply) {
    const std::string_view id = text_in(piece, {"id"});
    const std::string_view name = text_in(piece, {"function", "name"});
    const json::value& index = member(piece, {"index"});
    AskedCall* call = nullptr;
    for (std::size_t i = 0; i < reply.calls.size(); ++i) {
      const std::string& known_id = reply.calls[i].id;
      const bool id_fits = id.empty() || known_id == id || (known_id.empty() && name.empty());
      if (id_fits && (index.is_null() || indexes_[i] == index)) call = &reply.calls[i];
    }
    // With nothing else to go by, another name, or a name after whole arguments, begins another
    // call.
    const std::string arguments = arguments_text(member(piece, {"function", "arguments"}));
    if (call != nullptr && !name.empty() && !call->tool.empty() &&
        (name != call->tool ||
         ((!arguments.empty() || id.empty()) && parse_json(call->arguments)))) {
      call = nullptr;
    }
    if (call == nullptr) {
      call = &reply.calls.emplace_back();
      indexes_.push_back(index);
    }
    if (call->id.empty()) call->id = id;
    if (call->tool.empty()) call->tool = name;
    call->arguments += arguments;
  }

  std::vector<json::value> indexes_;  // Of each call.
};

}  // namespace

Protocol openai_protocol() {
  return {
      .path = "/chat/completions",
      .credentials = bearer_credentials,
      .tool = function_tool,
      .body = openai_body,
      .reader = []() -> std::unique_ptr<ReplyReader> { return std::make_unique<OpenAiReader>(); }};
}

}  // namespace labport::chat
