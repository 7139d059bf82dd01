#include "app/commands/replay_command.h"

#include <set>

#include "app/commands/progress_bar.h"
#include "app/commands/terminal_output.h"
#include "app/replay/comparison.h"
#include "app/settings/table.h"
#include "base/temp_directory.h"
#include "base/text.h"
#include "base/version.h"
#include "brapi/connection/aliases.h"
#include "db/names.h"
#include "tools/common/transaction.h"
#include "workspace/reasons.h"

namespace labport::app {
namespace {

// A saved dataframe comes before a file of the same name, which ./NAME then reaches.
Result<workspace::Recipe> find_recipe(const std::string& name, const Settings& settings,
                                      const Work& work) {
  std::error_code absent;
  const fs::path path = fs::canonical(name, absent);
  if (db::is_identifier(name)) {
    const std::unique_ptr<Server> server =
        TRY(Server::create({.data_directory = settings.data_directory,
                            .workspace = settings.workspace,
                            .project = settings.project}));
    runtime::Call call({.owner = kLocalOwner}, work);
    workspace::Transaction& transaction =
        tools::transaction_of(server->workspace_tools().workspace, call);
    const Result<workspace::DataframePtr> saved = transaction.find_saved(name);
    if (saved) {
      return workspace::Recipe{.lineage = (*saved)->lineage,
                               .result = TRY(identify(transaction, **saved))};
    }
    if (!saved.error().is(workspace::kDataframeNotFound)) return std::unexpected(saved.error());
  }
  if (!absent) return workspace::read_recipe(TRY(SourceFile::open(path, name)));
  Error error =
      fail(kFileNotFound, "{} is neither a saved dataframe nor a file.", quote(name)).error();
  error.reason.hint =
      "`labport saved` lists what is kept. Pass --project for another project. For a cohort, make "
      "a recipe with `labport sql \"from NAME\" --format recipe`.";
  return std::unexpected(std::move(error));
}

// Leaves nothing that a step could write to, and nothing saved that its SQL could read.
void turn_off_writing(Settings& settings) {
  settings.tools.clear();  // It may name one that is now off.
  settings.project.directory.reset();
  settings.storage = {};
  settings.output_directory.reset();
  settings.workspace.export_directory.reset();
  if (settings.brapi) settings.brapi->may_write = false;
}

Result<ReplaySources> sources_given(const Settings& settings, const ReplayOptions& options) {
  ReplaySources sources{.has_data_root = settings.data_directory || settings.demo,
                        .brapi = settings.brapi};
  for (const std::string& table : options.tables) {
    const std::size_t equals = table.find('=');
    if (equals == std::string::npos)
      return fail(kInvalidArguments, "{} is not NAME=FILE.", quote(table));
    sources.tables.push_back({.name = table.substr(0, equals), .path = table.substr(equals + 1)});
  }
  return sources;
}

// Lines may hold a stranger's text, so control characters are shown escaped.
void add_section(std::string& report, std::string_view heading,
                 std::span<const std::string> lines) {
  if (lines.empty()) return;
  report += fmt::format("{}\n", heading);
  for (const std::string& line : lines) report += fmt::format("  {}\n", readable_text(line));
}

std::vector<std::string> failures_of(const Replay& replay) {
  constexpr std::size_t kMostBytesOfInputs = 300;
  std::vector<std::string> lines;
  for (const ReplayedStep& step : replay.steps) {
    if (!step.failure) continue;
    if (step.failure->is(workspace::kCannotReplay)) {
      lines.push_back(fmt::format("{}: {}", step.recorded->tool, step.failure->message));
      continue;
    }
    std::vector<std::string> inputs;
    inputs.reserve(step.recorded->inputs.size());
    for (const LineageInput& input : step.recorded->inputs) {
      inputs.push_back(input.file.value_or(input.url.value_or(input.dataframe.value_or(""))));
    }
    lines.push_back(fmt::format("{}{}{}: {} ({})", step.recorded->tool,
                                inputs.empty() ? "" : " of ",
                                shorten(join(inputs, ", "), kMostBytesOfInputs),
                                step.failure->message, step.failure->reason.id));
  }
  return lines;
}

// For a result that differs though no input does.
std::vector<std::string> other_causes(const Replay& replay) {
  std::vector<std::string> causes{
      "A query that uses random(), the time, or the order of rows, as LIMIT without ORDER BY does.",
      "Other settings, such as a catalogue's options or a limit on rows."};
  for (const ReplayedStep& step : replay.steps) {
    if (step.recorded->version == kVersion) continue;
    causes.push_back(fmt::format("The steps ran in labport {}, and this is {}.",
                                 step.recorded->version, kVersion));
    break;
  }
  return causes;
}

struct ReplayReport {
  bool is_same = false;
  std::string text;
  std::vector<std::string> warnings;
};

Result<ReplayReport> replay_and_compare(Settings settings, const ReplayOptions& options,
                                        const Work& work) {
  const ReplaySources sources = TRY(sources_given(settings, options));
  // A server needs some source, and the working directory was not named as one.
  const TempDirectory no_data = TRY(TempDirectory::create());
  if (!sources.has_data_root) settings.data_directory = no_data.path();
  const workspace::Recipe recipe = TRY(find_recipe(options.recipe, settings, work));
  turn_off_writing(settings);
  const std::unique_ptr<Server> server = TRY(Server::create(std::move(settings)));
  const Replay replay = TRY(replay_steps(*server, *recipe.lineage, sources, work));
  const InputChanges inputs = TRY(compare_inputs(replay, work));

  ReplayReport report;
  if (replay.result) {
    runtime::Call call({.owner = kLocalOwner}, work);
    const workspace::TableIdentity now = TRY(
        identify(tools::transaction_of(server->workspace_tools().workspace, call), *replay.result));
    const std::optional<std::string> difference = result_difference(recipe, now, inputs);
    report.is_same = !difference;
    report.text = difference ? fmt::format("The result differs. {}\n", readable_text(*difference))
                             : fmt::format("The result is the same: {} row(s), from {} step(s).\n",
                                           now.fingerprint.rows, replay.steps.size());
    report.warnings = replay.result->caveats.warnings();
  }
  add_section(report.text, "There is no result, as these steps failed:", failures_of(replay));
  add_section(report.text,
              report.is_same ? "These changes had no effect on it:" : "Inputs that changed:",
              inputs.changed);
  if (report.is_same) return report;
  add_section(report.text, "Inputs that cannot be compared:", inputs.unknown);
  if (replay.result && inputs.changed.empty() && inputs.unknown.empty()) {
    add_section(report.text, "No input has changed. The cause may be:", other_causes(replay));
  }
  return report;
}

}  // namespace

GivenValues without_unnamed_servers(GivenValues given) {
  bool has_bare_brapi = false;
  std::set<std::string> of_named_aliases;
  for (const GivenValue& value : given.all()) {
    if (!kBrapiOption.names(value)) continue;
    has_bare_brapi = has_bare_brapi || value.id.empty();
    of_named_aliases.insert(brapi::variable_of(value.id, "BASE_URL"));
  }
  given.erase_if([&](const GivenValue& value) {
    if (value.place.origin != Origin::environment) return false;
    return value.name == "ARRANGER_BASE_URL" ||
           (placeholder_in(value.name, "BRAPI_<ALIAS>_BASE_URL") && !has_bare_brapi &&
            !of_named_aliases.contains(value.name));
  });
  return given;
}

Result<ExitStatus> run_replay(Settings settings, const ReplayOptions& options,
                              const std::stop_token& stop) {
  const ReplayReport report = TRY([&] {
    ProgressBar bar;
    return replay_and_compare(std::move(settings), options, bar.work(stop));
  }());
  print_warnings(report.warnings);
  TRY(print(report.text));
  return report.is_same ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace labport::app
