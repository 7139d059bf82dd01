#include "chat/providers/reply_stream.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace labport::test {
namespace {

using End = chat::Reply::End;

// The same reply in each protocol: some text, and two calls.
std::pair<chat::Protocol, std::string_view> any_stream() {
  const std::array<std::pair<chat::Protocol, std::string_view>, 3> streams{{
      {chat::openai_protocol(), R"(: comment

data: {"choices":[{"delta":{"content":"Voilà"}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"n\""}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":1,"id":"b","function":{"name":"g"}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]},
data: "finish_reason":"tool_calls"}]})"},
      {chat::anthropic_protocol(), R"(event: content_block_start
data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Voilà"}}

data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"f"}}

data: {"type":"content_block_delta","index":1,"delta":{"partial_json":"{\"n\":1}"}}

data: {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"b","name":"g"}}

data: {"type":"message_delta","delta":{"stop_reason":"tool_use"}})"},
      {chat::ollama_protocol(), R"({"message":{"content":"Voilà"},"done":false}
{"message":{"tool_calls":[{"function":{"name":"f","arguments":{"n":1}}},{"function":{"name":"g"}}]}}
{"done":true,"done_reason":"stop"})"},
  }};
  return streams.at(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, streams.size())));
}

RC_GTEST_PROP(ReplyStream, GivesTheSameReplyWhereverItsBytesAreSplit, ()) {
  auto [protocol, rest] = any_stream();
  chat::ReplyStream stream(protocol);
  std::string text;
  while (!rest.empty()) {
    const std::size_t size = std::min(rest.size(), *rc::gen::inRange<std::size_t>(1, 200));
    text += stream.add(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  text += stream.finish();
  const chat::Reply& reply = stream.reply();
  RC_ASSERT(text == "Voilà" && reply.text == text && reply.end == End::done);
  RC_ASSERT(reply.calls.size() == 2U);
  RC_ASSERT(reply.calls[0].tool == "f" && reply.calls[0].arguments == R"({"n":1})");
  RC_ASSERT(reply.calls[1].tool == "g" && reply.calls[1].arguments.empty());
}

RC_GTEST_PROP(ReplyStream, OneThatIsCutAnywhereIsNotWhole, ()) {
  const auto [protocol, whole] = any_stream();
  chat::ReplyStream stream(protocol);
  const auto size = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, whole.size()));
  std::ignore = stream.add(whole.substr(0, size));
  std::ignore = stream.finish();
  RC_ASSERT(stream.reply().end == End::none);
}

}  // namespace
}  // namespace labport::test
