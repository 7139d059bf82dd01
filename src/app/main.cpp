#include <cstdio>
#include <cstdlib>

#include "app/command_line.h"
#include "base/span.h"
#include "workspace/worker/worker.h"

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == labport::workspace::kWorkerCommand) labport::workspace::run_worker();
  const int status = labport::app::run_command_line(argc, argv);
  if (labport::trace::recorder() == nullptr) return status;
  // The telemetry module's threads may still be waiting for a collector, and use its statics.
  std::ignore = std::fflush(nullptr);
  std::_Exit(status);
}
