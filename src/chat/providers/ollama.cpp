// POST /api/chat, which unlike Ollama's imitation of OpenAI takes the size of the window.
#include "base/json.h"
#include "base/text.h"
#include "chat/providers/protocol.h"

namespace labport::chat {
namespace {

// Ollama drops these keys of an argument's schema, so they are put into its description.
// NOLINTNEXTLINE(misc-no-recursion): the schemas are our own, and shallow.
void put_rules_in_words(json::object& schema) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kRules{
      {{"default", "Default"},
       {"minimum", "At least"},
       {"maximum", "At most"},
       {"minItems", "Fewest items"}}};
  std::string description(string_at(schema, "description").value_or(""));
  for (const auto& [key, words] : kRules) {
    if (schema.contains(key)) description += fmt::format(" {}: {}.", words, to_text(schema[key]));
    schema.erase(key);
  }
  if (!description.empty()) schema["description"] = trim(description);
  if (object_at(schema, "items") != nullptr) put_rules_in_words(schema["items"].get_object());
  if (object_at(schema, "properties") == nullptr) return;
  for (auto& property : schema["properties"].get_object()) {
    put_rules_in_words(property.value().as_object());
  }
}

json::object ollama_tool(ToolDefinition tool) {
  put_rules_in_words(tool.schema);
  return function_tool(std::move(tool));
}

json::object ollama_message(const Message& message) {
  if (message.role == Message::Role::user) return {{"role", "user"}, {"content", message.text}};
  if (message.role == Message::Role::tool) {
    return {{"role", "tool"},
            {"tool_name", plain_identifier(message.calls.front().tool)},
            {"tool_call_id", message.calls.front().id},
            {"content", message.text}};
  }
  json::object sent{{"role", "assistant"}, {"content", message.text}};
  if (message.reasoning != nullptr && message.reasoning->key == "thinking") {
    sent["thinking"] = message.reasoning->text;
  }
  json::array calls;
  for (const MadeCall& call : message.calls) {
    const json::object function{{"name", plain_identifier(call.tool)},
                                {"arguments", call.arguments}};
    calls.push_back(json::object{{"id", call.id}, {"function", function}});
  }
  if (!calls.empty()) sent["tool_calls"] = std::move(calls);
  return sent;
}

json::object ollama_body(const Prompt& prompt, const Settings& settings, ServerNeeds /*needs*/) {
  json::array messages;
  messages.push_back(json::object{{"role", "system"}, {"content", prompt.system}});
  for (const Message& message : prompt.messages) messages.push_back(ollama_message(message));
  // Left to itself, Ollama makes room by dropping the oldest messages, and says nothing.
  return {{"model", settings.model},
          {"messages", std::move(messages)},
          {"tools", prompt.tools},
          {"stream", true},
          {"truncate", false},
          {"shift", false},
          {"options",
           json::object{{"num_ctx", prompt.window_tokens}, {"num_predict", prompt.reply_tokens}}}};
}

class OllamaReader final : public ReplyReader {
 public:
  void read(const json::object& event, Reply& reply) override {
    const json::value& message = member(event, "message");
    reply.text += text_in(message, {"content"});
    if (const std::string_view thinking = text_in(message, {"thinking"}); !thinking.empty()) {
      reply.reasoning.key = "thinking";
      reply.reasoning.text += thinking;
    }
    for (const json::value& call : as_list(member(message, {"tool_calls"}))) {
      reply.calls.push_back({.id = std::string(text_in(call, {"id"})),
                             .tool = std::string(text_in(call, {"function", "name"})),
                             .arguments = arguments_text(member(call, {"function", "arguments"}))});
    }
    if (member(event, "done") != true) return;
    reply.end = member(event, "done_reason") == "length" ? Reply::End::length : Reply::End::done;
    reply.tokens = count_in(member(event, "prompt_eval_count"), {}) +
                   count_in(member(event, "eval_count"), {});
  }
};

}  // namespace

Protocol ollama_protocol() {
  return {
      .path = "/api/chat",
      .credentials = bearer_credentials,
      .tool = ollama_tool,
      .body = ollama_body,
      .reader = []() -> std::unique_ptr<ReplyReader> { return std::make_unique<OllamaReader>(); }};
}

}  // namespace labport::chat
