#include "workspace/worker/worker.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/catching.h"
#include "base/platform.h"
#include "db/reasons.h"
#include "workspace/sql/worker_channel.h"
#include "workspace/store/store.h"
#include "workspace/worker/handlers.h"

namespace labport::workspace {
namespace {

constexpr int kSocket = STDIN_FILENO;

// Set by SIGXFSZ, whichever library's write it was that passed the limit.
std::atomic<bool> file_too_large = false;

// Not every library opens its files close-on-exec, and a client's socket must not be held open.
void close_inherited_files() {
  for (const int descriptor : platform::open_descriptors()) ::close(descriptor);
}

void end_with_server() {
  std::thread([] {
    // With no event asked for, only a hang-up ends the wait.
    for (pollfd socket{.fd = kSocket}; socket.revents == 0;) ::poll(&socket, 1, -1);
    std::_Exit(EXIT_SUCCESS);
  }).detach();
}

void set_limit(decltype(RLIMIT_CORE) resource, rlim_t value) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  ::setrlimit(resource, &limit);
}

void confine([[maybe_unused]] const WorkerSetup& setup) {
  set_limit(RLIMIT_CORE, 0);
  // A sanitizer's shadow memory alone is beyond any ceiling.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  platform::limit_memory(setup.memory_ceiling_bytes);
#endif
  std::ignore = std::signal(SIGXFSZ, [](int) { file_too_large = true; });
  // Ctrl-C reaches the whole process group, but what it means is for the server to say.
  std::ignore = std::signal(SIGINT, SIG_IGN);
}

template <class Request>
Result<json::value> serve(Engine& engine, json::value body) {
  const auto request = from_json<Request>(std::move(body));
  if constexpr (requires { request.output; }) {
    set_limit(RLIMIT_FSIZE, static_cast<rlim_t>(request.output.max_bytes));
  } else {
    set_limit(RLIMIT_FSIZE, RLIM_INFINITY);
  }
  const auto reply = handle(engine, request);
  if (reply) return to_json(*reply);
  if (file_too_large.exchange(false)) return workspace_full();
  if constexpr (requires { request.query; }) {
    return std::unexpected(engine.cause_of(reply.error(), request.query));
  } else {
    return std::unexpected(reply.error());
  }
}

template <class... Requests>
Result<json::value> dispatch(Engine& engine, json::key_value_pair& message) {
  Result<json::value> reply = fail(kInternalError, "A SQL worker got an unknown request.");
  const auto try_as = [&]<class Request> {
    if (message.key() == Request::kName) reply = serve<Request>(engine, std::move(message.value()));
  };
  try {
    (try_as.template operator()<Requests>(), ...);
  } catch (const std::bad_alloc&) {
    return fail(db::kOutOfMemory, "The work needed more memory than it may use.");
  }
  return reply;
}

Result<void> serve_all() {
  const auto setup = from_json<WorkerSetup>(TRY(receive_message(kSocket, std::nullopt)));
  confine(setup);
  Result<Engine> engine = Engine::open(setup);
  for (;;) {
    json::value message = TRY(receive_message(kSocket, std::nullopt));
    TRY(send_message(kSocket, to_reply(catching([&]() -> Result<json::value> {
                       if (!engine) return std::unexpected(engine.error());
                       return dispatch<Analyze, Inspect, ListPivotValues, TraceTextNumbers,
                                       Describe, Fetch, SaveQuery, SaveSpool, SaveTable, WriteFile,
                                       WriteWorkbook, IdentifyTable, ListSpectra, Draw>(
                           *engine, *message.as_object().begin());
                     }))));
  }
}

}  // namespace

Work work_reporting_to_server() {
  struct LastSent {
    std::mutex mutex;  // Guards the rest, and the socket.
    std::string stage;
    Deadline time;
  };
  return {.on_progress = [last = std::make_shared<LastSent>()](const Progress& progress) {
    constexpr std::chrono::milliseconds kLeastInterval{50};
    const std::scoped_lock lock(last->mutex);
    const Deadline now = Deadline::clock::now();
    if (progress.stage == last->stage && now - last->time < kLeastInterval) return;
    last->stage = progress.stage;
    last->time = now;
    // It fails only if the server has gone, which ends this process.
    std::ignore = send_message(
        kSocket, to_json(ProgressMessage{
                     .stage = last->stage, .done = progress.done, .total = progress.total}));
  }};
}

void run_worker() {
  close_inherited_files();
  end_with_server();
  std::ignore = catching(serve_all);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace labport::workspace
