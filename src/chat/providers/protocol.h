// What differs between the providers' APIs: the body of a request, and the events of a reply.
#pragma once

#include <functional>
#include <memory>

#include "chat/conversation.h"
#include "chat/settings.h"
#include "net/message.h"

namespace labport::chat {

struct AskedCall {
  std::string id;
  std::string tool;
  std::string arguments;  // JSON, unless the model erred.
};

struct Message {
  enum class Role : std::uint8_t { user, assistant, tool };

  Role role{};
  std::string text;
  const Reasoning* reasoning = nullptr;  // Of an assistant's message.
  // The calls that an assistant's message makes, or the one that a tool's message answers.
  std::span<const MadeCall> calls;
};

struct ToolDefinition {
  std::string name;
  std::string description;
  json::object schema;
};

struct Prompt {
  std::string system;
  std::vector<Message> messages;
  json::array tools;  // Each from Protocol::tool().
  std::int64_t window_tokens = 0;
  std::int64_t reply_tokens = 0;
};

struct Reply {
  enum class End : std::uint8_t { none, done, length, refusal, window };

  std::string text;
  Reasoning reasoning;
  std::vector<AskedCall> calls;
  End end = End::none;      // Still `none` if the stream was cut.
  std::int64_t tokens = 0;  // Sent and received, if the server said.
  json::value error;        // One that came inside a reply with status 200.
};

// Gathers one reply. It ignores what it does not know.
class ReplyReader {
 public:
  ReplyReader() = default;
  ReplyReader(const ReplyReader&) = delete;
  ReplyReader& operator=(const ReplyReader&) = delete;
  ReplyReader(ReplyReader&&) = delete;
  ReplyReader& operator=(ReplyReader&&) = delete;
  virtual ~ReplyReader() = default;

  // Adds one event to `reply`. Its text only ever grows.
  virtual void read(const json::object& event, Reply& reply) = 0;
};

// What a server has shown that it needs, by refusing a request.
struct ServerNeeds {
  bool max_completion_tokens = false;
  bool no_reasoning = false;
};

struct Protocol {
  std::string_view path;
  net::Headers (*credentials)(const Settings&);
  json::object (*tool)(ToolDefinition);
  json::object (*body)(const Prompt&, const Settings&, ServerNeeds);
  std::unique_ptr<ReplyReader> (*reader)();
};

[[nodiscard]] Protocol openai_protocol();
[[nodiscard]] Protocol anthropic_protocol();
[[nodiscard]] Protocol ollama_protocol();

// What the protocols share.

[[nodiscard]] net::Headers bearer_credentials(const Settings& settings);
[[nodiscard]] json::object function_tool(ToolDefinition tool);

// An id or a tool's name as every provider accepts it in a history, whatever the model made up.
[[nodiscard]] std::string plain_identifier(std::string_view text);

// The whole number at a path of keys, or 0.
[[nodiscard]] std::int64_t count_in(const json::value& value,
                                    std::initializer_list<std::string_view> path);

// Arguments, or a piece of them, whether a server sent text or an object.
[[nodiscard]] std::string arguments_text(const json::value& arguments);

}  // namespace labport::chat
