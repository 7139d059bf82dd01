#include "workspace/sql/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/platform.h"
#include "base/version.h"
#include "workspace/sql/messages.h"
#include "workspace/worker/worker.h"

namespace labport::workspace {
namespace {

// No secret gets in, and no answer depends on the machine's time zone.
std::vector<std::string> worker_environment() {
  std::vector<std::string> entries{"TZ=UTC"};
  for (const char* name : {"LD_LIBRARY_PATH", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets any.
    if (const char* value = std::getenv(name)) entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> as_c_list(std::vector<std::string>& strings) {
  std::vector<char*> list(strings.size() + 1);
  std::ranges::transform(strings, list.begin(), [](std::string& text) { return text.data(); });
  return list;
}

// The socket is its standard input. Its standard output must not be the MCP client's.
Result<pid_t> spawn(const fs::path& program, int socket) {
  std::vector<std::string> arguments{std::string(kProgramName), std::string(kWorkerCommand)};
  std::vector<std::string> environment = worker_environment();
  const std::vector<char*> argument_list = as_c_list(arguments);
  const std::vector<char*> environment_list = as_c_list(environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t id = 0;
  const int status = posix_spawn(&id, program.c_str(), &actions, nullptr, argument_list.data(),
                                 environment_list.data());
  posix_spawn_file_actions_destroy(&actions);
  if (status == 0) return id;
  errno = status;
  return fail_errno("start a SQL worker");
}

}  // namespace

Result<std::unique_ptr<WorkerProcess>> WorkerProcess::start(const fs::path& program,
                                                            std::shared_ptr<OwnerFolder> folder,
                                                            const Limits& limits) {
  auto [ours, theirs] = TRY(platform::open_socket_pair());
  TempPath spill(std::move(folder));
  TRY(send_message(ours.get(),
                   to_json(WorkerSetup{.folder = spill.folder()->path(),
                                       .spill_directory = spill.path(),
                                       .memory_bytes = limits.memory_bytes,
                                       .memory_ceiling_bytes = limits.memory_ceiling_bytes(),
                                       .spill_bytes = limits.spill_bytes})));
  const pid_t id = TRY(spawn(program, theirs.get()));
  return std::make_unique<WorkerProcess>(id, std::move(ours), std::move(spill));
}

WorkerProcess::~WorkerProcess() {
  kill();
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void WorkerProcess::kill() {
  // The id stays ours until the destructor has waited for it.
  if (!killed_.exchange(true)) ::kill(id_, SIGKILL);
}

bool WorkerProcess::is_usable() const {
  pollfd ended{.fd = socket_.get(), .events = POLLIN};
  return !killed_ && !folder().closed().stop_requested() && ::poll(&ended, 1, 0) == 0;
}

}  // namespace labport::workspace
