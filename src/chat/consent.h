// Which of a model's calls wait for the person.
//
// A write to a server is not among these, because its tool asks for itself, with a preview of the
// rows. A conversation never lets the model skip that question.
#pragma once

#include "chat/settings.h"
#include "runtime/tool.h"

namespace labport::chat {

// The question for the person, or nothing if the call needs none. `arguments` are as the tool has
// read them, so that no other spelling of a flag slips by.
[[nodiscard]] std::optional<std::string> consent_question(const runtime::ToolInfo& tool,
                                                          const json::object& arguments,
                                                          const Settings& settings);

}  // namespace labport::chat
