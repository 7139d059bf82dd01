#pragma once

namespace labport::app {

// Runs the command that the arguments name, and returns the process's exit status.
[[nodiscard]] int run_command_line(int argc, char** argv);

}  // namespace labport::app
