#include "app/commands.h"
#include "app/local_client.h"
#include "app/readable.h"
#include "app/server.h"
#include "base/json.h"

namespace labport::app {
namespace {

constexpr std::string_view kClosing = R"(
To ask such questions of your own runs, give an MCP host this command:

  labport serve --data /path/to/runs

Or call a tool yourself:

  labport call summarize_run file=run.mzML --data /path/to/runs
)";

// Asks one question, and shows the parts of the answer that the JSON pointers name.
Result<json::value> step(LocalClient& client, std::string_view question, std::string_view tool,
                         const json::object& arguments,
                         std::initializer_list<std::string_view> shown) {
  TRY(print(fmt::format("\n{}\n> {} {}\n", question, tool, to_text(arguments))));
  json::value result = TRY(client.call(tool, arguments));
  json::object excerpt;
  for (const std::string_view pointer : shown) {
    excerpt[pointer.substr(pointer.rfind('/') + 1)] = result.at_pointer(pointer);
  }
  TRY(print(readable(excerpt)));
  return result;
}

Result<void> tour_runs(LocalClient& client) {
  const json::value listing =
      TRY(step(client, "Which runs are there?", "list_files", {}, {"/entries"}));
  const json::value file = listing.at_pointer("/entries/0/file");
  TRY(step(client, "What does the first one hold?", "summarize_run", {{"file", file}},
           {"/data/spectrum_count", "/data/ms_levels", "/data/retention_time_span_seconds",
            "/data/isolation_windows"}));
  TRY(step(client, "Is the file sound?", "validate_file", {{"file", file}, {"decode_binary", true}},
           {"/data/valid", "/data/arrays_decoded"}));
  const json::value found = TRY(step(
      client, "When was tryptophan (m/z 205.097) first fragmented?", "find_spectra",
      {{"file", file}, {"precursor_mz_min", 205.09}, {"precursor_mz_max", 205.1}, {"limit", 1}},
      {"/data/spectra/0/id", "/data/spectra/0/rt"}));
  const json::value id = found.at_pointer("/data/spectra/0/id");
  TRY(step(client, "Which fragments did it give?", "get_spectrum",
           {{"file", file}, {"spectrum_id", id}, {"include_peaks", true}}, {"/data/peaks/points"}));
  TRY(step(client, "The fourth injection looks odd. How does it differ from the first?",
           "compare_runs", {{"files", json::array{file, listing.at_pointer("/entries/3/file")}}},
           {"/differences/spectrum_count", "/differences/ms_levels"}));
  return {};
}

}  // namespace

Result<ExitStatus> run_demo(Settings settings, const std::stop_token& /*stop*/) {
  settings.demo = true;
  const std::unique_ptr<Server> server = TRY(Server::create(settings));
  mcp::Dispatcher dispatcher(server->registry(), settings.request_limits);
  const std::unique_ptr<LocalClient> client = TRY(LocalClient::connect(dispatcher));
  TRY(print(
      "An MCP conversation with labport, about five synthetic LC-MS runs of leaf extracts.\n"));
  TRY(tour_runs(*client));
  TRY(print(kClosing));
  return ExitStatus::success;
}

}  // namespace labport::app
