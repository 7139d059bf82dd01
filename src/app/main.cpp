#include "app/command_line.h"
#include "workspace/worker/worker.h"

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == labport::workspace::kWorkerCommand) labport::workspace::run_worker();
  return labport::app::run_command_line(argc, argv);
}
