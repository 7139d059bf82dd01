// POST /messages, as Anthropic has it.
#include "base/json.h"
#include "base/text.h"
#include "chat/providers/protocol.h"

namespace labport::chat {
namespace {

net::Headers anthropic_credentials(const Settings& settings) {
  net::Headers headers{{"anthropic-version", settings.anthropic_version}};
  if (!settings.api_key.empty()) headers.emplace("x-api-key", settings.api_key);
  return headers;
}

json::object anthropic_tool(ToolDefinition tool) {
  return {{"name", tool.name},
          {"description", tool.description},
          {"input_schema", std::move(tool.schema)}};
}

json::object tool_use_block(const MadeCall& call) {
  return {{"type", "tool_use"},
          {"id", plain_identifier(call.id)},
          {"name", plain_identifier(call.tool)},
          {"input", call.arguments}};
}

json::array anthropic_content(const Message& message) {
  json::array blocks;
  if (message.role == Message::Role::tool) {
    blocks.push_back(json::object{{"type", "tool_result"},
                                  {"tool_use_id", plain_identifier(message.calls.front().id)},
                                  {"content", message.text},
                                  {"is_error", !message.calls.front().ok}});
    return blocks;
  }
  auto call = message.calls.begin();
  if (message.reasoning != nullptr && !message.reasoning->blocks.empty()) {
    // Thinking must come back unchanged, and in its place among the other blocks.
    for (const json::object& block : message.reasoning->blocks) {
      if (string_at(block, "type") != "tool_use") {
        blocks.push_back(block);
      } else if (call != message.calls.end()) {
        blocks.push_back(tool_use_block(*call++));
      }
    }
  } else if (!trim(message.text).empty()) {
    blocks.push_back(json::object{{"type", "text"}, {"text", message.text}});
  }
  while (call != message.calls.end()) blocks.push_back(tool_use_block(*call++));
  return blocks;
}

json::object anthropic_body(const Prompt& prompt, const Settings& settings, ServerNeeds /*needs*/) {
  json::array messages;
  for (const Message& message : prompt.messages) {
    const char* role = message.role == Message::Role::assistant ? "assistant" : "user";
    // The results of one round go in one message.
    if (messages.empty() || messages.back().at("role") != role) {
      messages.push_back(json::object{{"role", role}, {"content", json::array()}});
    }
    json::array& content = messages.back().at("content").as_array();
    for (json::value& block : anthropic_content(message)) content.push_back(std::move(block));
  }
  json::object body{{"model", settings.model},
                    {"system", prompt.system},
                    {"messages", std::move(messages)},
                    {"max_tokens", prompt.reply_tokens},
                    {"stream", true}};
  if (!prompt.tools.empty()) body["tools"] = prompt.tools;
  return body;
}

Reply::End end_of(std::string_view stop_reason) {
  if (stop_reason == "max_tokens" || stop_reason == "pause_turn") return Reply::End::length;
  if (stop_reason == "model_context_window_exceeded") return Reply::End::window;
  return stop_reason == "refusal" ? Reply::End::refusal : Reply::End::done;
}

class AnthropicReader final : public ReplyReader {
 public:
  void read(const json::object& event, Reply& reply) override {
    const json::value whole = event;
    const std::string_view type = text_in(whole, {"type"});
    const std::int64_t index = count_in(whole, {"index"});
    if (type == "message_start") {
      sent_tokens_ = count_in(whole, {"message", "usage", "input_tokens"});
    } else if (type == "content_block_start") {
      begin_block(index, member(event, "content_block"), reply);
    } else if (type == "content_block_delta" && blocks_.contains(index)) {
      add_delta(blocks_.at(index), member(event, "delta"), reply);
    } else if (type == "message_delta") {
      reply.tokens = sent_tokens_ + count_in(whole, {"usage", "output_tokens"});
      const std::string_view stop_reason = text_in(whole, {"delta", "stop_reason"});
      if (!stop_reason.empty()) finish(stop_reason, reply);
    } else if (type == "message_stop" && reply.end == Reply::End::none) {
      finish("", reply);
    }
  }

 private:
  struct Block {
    json::object content;
    std::string partial_json;
  };

  void begin_block(std::int64_t index, const json::value& content, Reply& reply) {
    if (!content.is_object()) return;
    blocks_[index] = {.content = content.get_object()};
    if (text_in(content, {"type"}) == "text") reply.text += text_in(content, {"text"});
  }

  static void add_delta(Block& block, const json::value& delta, Reply& reply) {
    block.partial_json += text_in(delta, {"partial_json"});
    for (const std::string_view key : {"text", "thinking", "signature"}) {
      const std::string_view piece = text_in(delta, {key});
      if (piece.empty()) continue;
      json::value& text = block.content[key];
      (text.is_string() ? text.get_string() : text.emplace_string()).append(piece);
    }
    reply.text += text_in(delta, {"text"});
  }

  void finish(std::string_view stop_reason, Reply& reply) {
    reply.end = end_of(stop_reason);
    bool has_thinking = false;
    std::vector<json::object> kept;
    for (auto& [content, partial_json] : std::exchange(blocks_, {}) | std::views::values) {
      const std::string type(string_at(content, "type").value_or(""));
      has_thinking |= type.ends_with("thinking");
      if (type == "tool_use") {
        reply.calls.push_back({.id = std::string(string_at(content, "id").value_or("")),
                               .tool = std::string(string_at(content, "name").value_or("")),
                               .arguments = partial_json.empty()
                                                ? arguments_text(member(content, "input"))
                                                : partial_json});
        kept.push_back({{"type", type}});
      } else if (type.ends_with("thinking") ||
                 !trim(string_at(content, "text").value_or("")).empty()) {
        kept.push_back(std::move(content));
      }
    }
    if (has_thinking) reply.reasoning.blocks = std::move(kept);
  }

  std::map<std::int64_t, Block> blocks_;
  std::int64_t sent_tokens_ = 0;
};

}  // namespace

Protocol anthropic_protocol() {
  return {.path = "/messages",
          .credentials = anthropic_credentials,
          .tool = anthropic_tool,
          .body = anthropic_body,
          .reader = []() -> std::unique_ptr<ReplyReader> {
            return std::make_unique<AnthropicReader>();
          }};
}

}  // namespace labport::chat
