// `labport demo`: one question across all three sources, asked as an MCP host would ask it.
#include "app/commands/commands.h"
#include "app/commands/local_client.h"
#include "app/commands/terminal_output.h"
#include "app/server.h"
#include "base/atomic_file.h"
#include "base/base64.h"
#include "base/json.h"

namespace labport::app {
namespace {

constexpr std::string_view kOpening =
    "Do the highest-yielding lines have more proline in their leaves?\n"
    "This is a real MCP conversation with labport, about a synthetic breeding project.\n";

constexpr std::string_view kClosing = R"(
To connect an assistant, print its entry (claude, cursor, vscode, codex or lmstudio):

  labport config claude --demo
  labport config claude --data runs/ --catalogue samples=samples.csv --brapi lab=https://HOST/brapi/v2

To see the same data in a browser:

  labport ui --demo
)";

// The tables are the peaks, the cohort and the observations.
constexpr std::string_view kJoin = R"(WITH heights AS (
    SELECT file, max(intensity) FILTER (target_mz < 150) AS proline,
           max(intensity) FILTER (target_mz > 150) AS standard
    FROM {} GROUP BY file),
  leaves AS (SELECT line, unnest(injections).file AS file FROM {}),
  yields AS (SELECT germplasmDbId AS line, avg(value::DOUBLE) AS yield FROM {} GROUP BY ALL)
  SELECT line, round(yield, 2) AS yield_t_ha, round(proline / standard, 2) AS proline, file
  FROM heights JOIN leaves USING (file) JOIN yields USING (line)
  WHERE standard > (SELECT median(standard) / 10 FROM heights)
  ORDER BY yield DESC)";

// Makes one call, and shows the parts of the answer that the JSON pointers name.
Result<json::value> step(LocalClient& client, std::string_view purpose, std::string_view tool,
                         const json::object& arguments,
                         std::initializer_list<std::string_view> shown) {
  const std::optional<std::string_view> sql = string_at(arguments, "sql");
  TRY(print(
      fmt::format("\n{}\n> {} {}\n", purpose, tool, sql ? std::string(*sql) : to_text(arguments))));
  json::value result = TRY(client.call(tool, arguments)).at("structuredContent");
  json::object excerpt;
  for (const std::string_view pointer : shown)
    excerpt[pointer.substr(pointer.rfind('/') + 1)] = result.at_pointer(pointer);
  TRY(print(readable(excerpt)));
  return result;
}

Result<std::string> load(LocalClient& client, std::string_view purpose, std::string_view tool,
                         const json::object& arguments) {
  const json::value result =
      TRY(step(client, purpose, tool, arguments, {"/dataframe/rowCount", "/dataframe/columns"}));
  return std::string(result.at_pointer("/dataframe/tableName").as_string());
}

// Loads the three sources, and joins them into the dataframe `joined`.
Result<void> gather(LocalClient& client) {
  const json::object leaves{
      {"fieldName", "tissue"}, {"operator", "in"}, {"value", json::array{"leaf"}}};
  const json::value filter = TRY(
      step(client, "1. Build a cohort in the sample catalogue.", "build_sqon",
           {{"catalogueId", "samples"}, {"combination", "and"}, {"clauses", json::array{leaves}}},
           {"/summary"}));
  const std::string cohort = TRY(load(client, "2. Load it.", "load_catalogue",
                                      {{"catalogueId", "samples"}, {"sqon", filter.at("sqon")}}));
  const std::string plots = TRY(load(
      client, "3. Pull every plot's yield from the breeding database.", "brapi_find_observations",
      {{"alias", "demo"},
       {"trials", json::array{"yield-2025"}},
       {"variables", json::array{"yield"}},
       {"loadLimit", 1}}));
  const std::string peaks =
      TRY(load(client, "4. Load the peaks of proline and the internal standard from all runs.",
               "load_peaks", {{"mz", json::array{116.0706, 195.0877}}}));
  TRY(step(client, "5. Did every injection work? The standard is weak in one, which was repeated.",
           "dataframe_query",
           {{"sql", fmt::format("SELECT file, max(intensity) AS standard FROM {}\n  WHERE "
                                "target_mz > 150 GROUP BY file ORDER BY standard LIMIT 3",
                                peaks)}},
           {"/rows"}));
  TRY(step(client, "6. Join the three, without the failed injection.", "dataframe_query",
           {{"sql", fmt::format(kJoin, peaks, cohort, plots)}, {"registerAs", "joined"}},
           {"/rows"}));
  return {};
}

// labport replaces no file, so a second demo takes another name.
Result<fs::path> save(const fs::path& directory, std::string_view png) {
  fs::path path = directory / "labport-demo.png";
  std::error_code ignored;
  for (int number = 2; fs::exists(path, ignored); ++number)
    path = directory / fmt::format("labport-demo-{}.png", number);
  AtomicFile file = TRY(AtomicFile::create(path));
  TRY(file.append(png));
  TRY(std::move(file).publish());
  return path;
}

Result<void> conclude(LocalClient& client, const fs::path& directory) {
  TRY(step(client, "7. Compare the better half of the lines with the rest.", "dataframe_query",
           {{"sql",
             "SELECT round(corr(yield_t_ha, proline), 2) AS correlation,\n"
             "  round(avg(proline) FILTER (half = 1), 2) AS in_better_half, round(avg(proline) "
             "FILTER (half = 2), 2) AS in_rest\n"
             "  FROM (SELECT *, ntile(2) OVER (ORDER BY yield_t_ha DESC) AS half FROM joined)"}},
           {"/rows"}));
  const json::object picture = TRY(client.call(
      "dataframe_plot",
      {{"sql",
        R"sql(SELECT yield_t_ha AS "Grain yield (t/ha)", proline AS "Proline / internal standard" FROM joined)sql"},
       {"kind", "scatter"},
       {"x", "Grain yield (t/ha)"},
       {"y", "Proline / internal standard"},
       {"title", "Leaf proline and yield of 12 synthetic lines"}}));
  for (const json::value& block : array_at(picture, "content")) {
    if (member(block, {"type"}) != "image") continue;
    Scratch bytes;
    const fs::path path =
        TRY(save(directory, from_base64(block.at("data").as_string(), bytes).value_or("")));
    TRY(print(fmt::format("\n8. Plot it.\n> dataframe_plot\nThe plot is in {}\n", path.native())));
  }
  return {};
}

}  // namespace

Result<ExitStatus> run_demo(const std::optional<std::string>& output_directory) {
  const fs::path directory = TRY(existing_directory(output_directory.value_or(".")));
  // No variable or file of the user's can change what it shows.
  const Settings settings{.demo = true};
  const std::unique_ptr<Server> server = TRY(Server::create(settings));
  mcp::Dispatcher dispatcher(server->runner(), settings.request_limits);
  const std::unique_ptr<LocalClient> client = TRY(LocalClient::connect(dispatcher));
  TRY(print(kOpening));
  TRY(gather(*client));
  TRY(conclude(*client, directory));
  TRY(print(kClosing));
  return ExitStatus::success;
}

}  // namespace labport::app
