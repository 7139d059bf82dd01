// `labport doctor`. Each source is checked on a server of its own, so that one fault hides no
// other.
#include <algorithm>
#include <ranges>

#include "app/commands/commands.h"
#include "app/commands/terminal_output.h"
#include "app/server.h"
#include "base/atomic_file.h"
#include "base/text.h"
#include "brapi/connection/aliases.h"

namespace labport::app {
namespace {

struct CheckReport {
  std::string summary;
  std::vector<std::string> notes;
};

// Calls tools as a host would.
struct ToolCaller {
  Server& server;
  const Work& work;

  Result<json::value> operator()(std::string_view tool, const json::object& arguments) const {
    runtime::Call call({.owner = kLocalOwner}, work);
    return TRY(server.runner().run(tool, arguments, call)).structured.value_or(json::object());
  }
};

std::vector<std::string> texts_in(const json::value& list) {
  return as_list(list) | std::views::transform(readable_cell) | std::ranges::to<std::vector>();
}

Result<CheckReport> check_runs(const ToolCaller& call) {
  constexpr std::size_t kMostOpened = 20;
  CheckReport found;
  std::vector<std::string> files;
  std::size_t folders = 0;
  for (json::value next = 0; !next.is_null();) {
    const json::value page = TRY(call("list_files", {{"start_index", next}}));
    for (const json::value& entry : as_list(member(page, {"entries"}))) {
      if (entry.at("is_directory") == true) {
        ++folders;
      } else {
        files.emplace_back(entry.at("file").as_string());
      }
    }
    next = member(page, {"next_index"});
  }
  std::optional<Error> failure;
  for (const std::string& file : files | std::views::take(kMostOpened)) {
    const Result<json::value> run = call("inspect_file", {{"file", file}});
    if (run) continue;
    if (!failure) failure = Error{.reason = run.error().reason};
    failure->message +=
        fmt::format("{}{}: {}", failure->message.empty() ? "" : " ", file, run.error().message);
  }
  if (failure) return std::unexpected(*std::move(failure));
  found.summary = fmt::format("{} mzML files, of which {} were opened; {} folders", files.size(),
                              std::min(files.size(), kMostOpened), folders);
  if (files.empty() && folders == 0)
    found.notes.emplace_back("There is no run here. Vendor files must first be converted to mzML.");
  return found;
}

Result<CheckReport> check_catalogues(const ToolCaller& call) {
  const catalogue::CatalogueListing listing = call.server.catalogues()->list(call.work);
  if (listing.arranger_failure) return std::unexpected(*listing.arranger_failure);
  CheckReport found;
  std::vector<std::string> counts;
  for (const auto& one : listing.catalogues) {
    const json::value all = TRY(
        call("execute_query", {{"catalogueId", one->id()},
                               {"sqon", json::object{{"op", "and"}, {"content", json::array()}}}}));
    counts.push_back(
        fmt::format("{} has {} documents", one->id(), to_text(member(all, {"total"}))));
    found.notes.append_range(texts_in(member(all, {"notes"})));
  }
  if (counts.empty())
    return fail(kInvalidSetting, "There is no catalogue, or ARRANGER_CATALOGUES leaves it out.");
  found.summary = join(counts, "; ");
  return found;
}

Result<CheckReport> check_brapi(const std::string& alias, const ToolCaller& call) {
  const json::value server = TRY(call("brapi_connect", {{"alias", alias}}));
  const auto shown = [&](std::initializer_list<std::string_view> path) {
    return readable_cell(member(server, path));
  };
  return CheckReport{.summary = fmt::format("{} endpoints, dialect {}, sign-in {}",
                                            shown({"capabilities", "supportedCount"}),
                                            shown({"dialect", "id"}), shown({"auth", "mode"})),
                     .notes = texts_in(member(server, {"notes"}))};
}

Result<CheckReport> check_sql(const ToolCaller& call) {
  const json::value answer = TRY(call("dataframe_query", {{"sql", "SELECT 6 * 7 AS answer"}}));
  return CheckReport{
      .summary = fmt::format("a query ran, and gave {} row", to_text(answer.at("rowCount")))};
}

Result<CheckReport> check_output(const ToolCaller& call) {
  // The file is never published, so nothing is left behind.
  TRY(AtomicFile::create(
      call.server.workspace_tools().workspace.config().export_directory.value_or("") /
      "labport-doctor"));
  return CheckReport{.summary = "files can be written there"};
}

Result<CheckReport> check_model(const ToolCaller& call) {
  return CheckReport{.summary = TRY(TRY(call.server.assistant()).try_model(call.work))};
}

Result<CheckReport> check_project(const ToolCaller& call) {
  const project::Project* project = call.server.project();
  if (project == nullptr) return CheckReport{.summary = "there is none, so nothing can be saved"};
  TRY(project->check_integrity());
  return CheckReport{
      .summary = fmt::format("{} {}", project->path().native(),
                             project->exists() ? "opens" : "will be made at the first save")};
}

Result<CheckReport> count_tools(const ToolCaller& call) {
  return CheckReport{.summary = fmt::format("{} tools", call.server.registry().tools().size())};
}

using Check = std::function<Result<CheckReport>(const ToolCaller&)>;
using ValueFilter = std::function<bool(const GivenValue&)>;

// Whether a value names a source, the output folder or the tools, which are checked one by one.
bool is_checked_alone(const GivenValue& value) {
  return value.name == "ARRANGER_BASE_URL" ||
         std::ranges::any_of(kOptions, [&](const Option& option) { return option.names(value); });
}

// `given` without its sources, but for those that `wanted` accepts.
GivenValues with_only(GivenValues given, const ValueFilter& wanted) {
  given.erase_if(
      [&](const GivenValue& value) { return is_checked_alone(value) && !wanted(value); });
  return given;
}

GivenValues with_only(const GivenValues& given, const Option& option) {
  return with_only(given, [&](const GivenValue& value) { return option.names(value); });
}

// With no alias, the BrAPI toolset is a source that cannot fail, for checks that need some source.
GivenValues with_bare_source(GivenValues given) {
  given.add({.name = std::string(kBrapiOption.flag)});
  return given;
}

Result<void> print_line(std::string_view label, const std::string& text) {
  return print(fmt::format("{:6}{}\n", label, readable_text(text)));
}

class Doctor {
 public:
  explicit Doctor(const Work& work) : work_(work) {}

  // Starts a server with these settings, runs `probe` on it, and prints the outcome.
  Result<void> check(const std::string& name, const GivenValues& given, const Check& probe,
                     CommandKind command = {}) {
    command.only_checks = true;
    const Result<CheckReport> report = [&]() -> Result<CheckReport> {
      const Settings settings = TRY(resolve_settings(command, given));
      for (const std::string& warning : settings.warnings) {
        if (!std::ranges::contains(warnings_, warning)) warnings_.push_back(warning);
      }
      const std::unique_ptr<Server> server = TRY(Server::create(settings));
      return probe({.server = *server, .work = work_});
    }();
    TRY(work_.check());
    if (!report) {
      ++failures_;
      TRY(print_line("FAIL", name + ": " + report.error().message));
      return print_line("", std::string(report.error().reason.hint));
    }
    TRY(print_line("ok", name + ": " + report->summary));
    for (const std::string& note : report->notes) TRY(print_line("note", note));
    return {};
  }

  [[nodiscard]] bool all_passed() const { return failures_ == 0; }

  Result<void> print_summary() const {
    for (const std::string& warning : warnings_) TRY(print_line("note", warning));
    return print(all_passed() ? "All is well.\n" : fmt::format("{} to fix.\n", failures_));
  }

 private:
  const Work& work_;
  int failures_ = 0;
  std::vector<std::string> warnings_;
};

Result<void> check_data_root(const GivenValues& given, Doctor& doctor) {
  const GivenValue* root = given.find("--data --demo data demo");
  if (root == nullptr) return {};
  if (kDataOption.names(*root)) {
    return doctor.check("data " + root->text, with_only(given, kDataOption), check_runs);
  }
  const GivenValues demo = with_only(given, kDemoOption);
  TRY(doctor.check("sample runs", demo, check_runs));
  TRY(doctor.check("sample catalogue", demo, check_catalogues));
  return doctor.check("sample brapi", demo, std::bind_front(check_brapi, "demo"));
}

Result<void> check_each_catalogue(const GivenValues& given, Doctor& doctor) {
  for (const GivenValue* entry : given.entries(kCatalogueOption)) {
    const auto is_its = [&](const GivenValue& value) {
      return value.id == entry->id && !kBrapiOption.names(value);
    };
    // With its ID= left out, a URL is split at its query, and the id may then hold a password.
    const std::string shown = entry->id.contains(':') ? "" : entry->id;
    TRY(doctor.check("catalogue " + shown, with_only(given, is_its), check_catalogues));
  }
  const auto is_arranger = [](const GivenValue& value) {
    return kArrangerOption.names(value) || value.name == "ARRANGER_BASE_URL";
  };
  if (std::ranges::none_of(given.all(), is_arranger)) return {};
  return doctor.check("arranger", with_only(given, is_arranger), check_catalogues);
}

Result<void> check_each_alias(const GivenValues& given, Doctor& doctor) {
  if (given.find(kBrapiOption) == nullptr) return {};
  const GivenValues alone = with_only(given, kBrapiOption);
  const Result<Settings> settings = resolve_settings({}, alone);
  // If the settings are wrong, one check with no alias reports why.
  const std::vector<std::string> aliases = settings && settings->brapi
                                               ? configured_aliases(*settings->brapi)
                                               : std::vector<std::string>{""};
  for (const std::string& alias : aliases) {
    TRY(doctor.check("brapi " + alias, alone, std::bind_front(check_brapi, alias)));
  }
  if (!aliases.empty()) return {};
  return print_line("note", "brapi: no alias is configured, so no server was tried.");
}

}  // namespace

Result<ExitStatus> run_doctor(const GivenValues& given, const std::stop_token& stop) {
  const bool has_source = given.names_a_source() || given.find("ARRANGER_BASE_URL") != nullptr;
  const bool has_model =
      given.find("LABPORT_CHAT_PROVIDER LABPORT_CHAT_URL LABPORT_CHAT_MODEL") != nullptr;
  if (!has_source && !has_model) return no_source();
  for (const SettingsFile& file : given.files()) {
    TRY(print_line("ok", "settings: read " + file.path.native()));
  }
  const Work work{.stop = stop};
  Doctor doctor(work);
  TRY(check_data_root(given, doctor));
  TRY(check_each_catalogue(given, doctor));
  TRY(check_each_alias(given, doctor));
  const auto nothing = [](const GivenValue& /*value*/) { return false; };
  TRY(doctor.check("workspace", with_bare_source(with_only(given, nothing)), check_sql));
  if (const GivenValue* output = given.find(kOutputOption)) {
    TRY(doctor.check("output " + output->text, with_bare_source(with_only(given, kOutputOption)),
                     check_output));
  }
  TRY(doctor.check("project", with_bare_source(with_only(given, kProjectOption)), check_project));
  if (has_model)
    TRY(doctor.check("model", with_bare_source(with_only(given, nothing)), check_model));
  // Some faults, such as a misspelt tool, show only when `serve` starts.
  if (has_source && doctor.all_passed()) {
    TRY(doctor.check("all together", given, count_tools, {.may_serve_http = true}));
  }
  TRY(doctor.print_summary());
  return doctor.all_passed() ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace labport::app
