// `labport ask`: one question, or one on each line of standard input.
#pragma once

#include "app/commands/commands.h"
#include "app/commands/shell_session.h"
#include "app/signals.h"

namespace labport::app {

struct AskOptions {
  std::optional<std::string> question;
  std::optional<std::string> continued;  // The id of a conversation to go on with.
  std::optional<std::string> deleted;    // The id of one to delete, in place of asking.
  TableOptions tables;
  bool json = false;
  bool score = false;
};

// In a conversation at a terminal, Ctrl-C stops the question, and Ctrl-D ends the command.
[[nodiscard]] Result<ExitStatus> run_ask(Settings settings, const AskOptions& options,
                                         StopOnSignal& signals);

}  // namespace labport::app
