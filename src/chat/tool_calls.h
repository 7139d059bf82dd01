// Running the calls that a model asks for: as the user, and never in place of their consent.
#pragma once

#include "chat/listener.h"
#include "chat/providers/model.h"
#include "chat/tool_offer.h"
#include "runtime/tool_runner.h"

namespace labport::chat {

// For one question. All that it refers to must outlive it.
struct ToolCalls {
  runtime::ToolRunner& runner;
  const ToolOffer& offer;
  const Settings& settings;
  const Caller& caller;
  const Listener& listener;
  const Work& work;
  Deadline& deadline;  // A tool is stopped at it. The person's time to answer moves it on.

  // The call with its result or its error. It notes the tools that the model wants.
  [[nodiscard]] MadeCall make(const AskedCall& asked, Conversation& conversation);

 private:
  [[nodiscard]] Result<void> run(MadeCall& call, Conversation& conversation);
  [[nodiscard]] Result<runtime::ToolOutput> run_with_answers(const runtime::CheckedCall& checked);
  [[nodiscard]] Result<void> ask_person(const std::string& question);
};

// A call that is recorded, but was not run.
[[nodiscard]] MadeCall unmade_call(const AskedCall& asked, const Error& why);

}  // namespace labport::chat
