#include "app/commands/shell_session.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "mzml/batch/batch.h"
#include "tools/workspace/workspace_tools.h"
#include "workspace/reasons.h"
#include "workspace/sql/gate.h"

namespace labport::app {
namespace {

// The reader of tables advises options, such as `encoding`, and --table takes none.
constexpr std::string_view kTableOptionsAdvice =
    R"(To pass an option, replace --table with --data FOLDER --load 'NAME=load_table:{"file": "FILE", "OPTION": "VALUE"}'.)";

bool advises_an_option(const std::string& text) {
  return to_lower(text).contains("pass ") && text.contains('`');
}

// NAME=REST, where NAME is fit for a table.
Result<std::pair<std::string, std::string>> split_named(const std::string& text,
                                                        std::string_view usage) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    return fail(kInvalidArguments, "{} is not {}.", quote(text), usage);
  }
  std::string name = text.substr(0, equals);
  if (const Result<void> fit = workspace::check_table_name(name); !fit) {
    return fail(kInvalidArguments, "{}", fit.error().message);
  }
  return std::pair(std::move(name), text.substr(equals + 1));
}

}  // namespace

Error with_shell_advice(Error error) {
  if (error.is(workspace::kMissingTable) || error.is(workspace::kDataframeNotFound)) {
    error.reason.hint =
        "The tables are runs, spectra, the catalogues, what you have saved in this --project, and "
        "those that --table and --load add: an unsaved dataframe ends with its command. "
        "./labport.toml is read only if no flag names a source.";
  }
  if (error.is(mzml::kNoRuns)) {
    error.reason.hint =
        "Name the folder of runs with --data, and check any `directory` and `pattern`. For its "
        R"(subfolders, pass `recursive`, as in --load 'runs=load_runs:{"recursive": true}'.)";
  }
  return error;
}

Result<const runtime::Tool*> find_shell_tool(const Server& server, const std::string& name) {
  const Result<const runtime::Tool*> found = server.registry().find_tool(name);
  if (found || !TRY(Server::with_every_tool())->registry().has_tool(name)) return found;
  Error withheld{.reason = found.error().reason,
                 .message = fmt::format("The tool {} is not turned on.", quote(name))};
  withheld.reason.hint =
      "A tool needs its source: --data, --catalogue or --brapi. Exports also need --output-dir, "
      "and uploads BRAPI_ENABLE_WRITES=true. With the same flags and no tool, `labport call` lists "
      "those that are on.";
  return std::unexpected(std::move(withheld));
}

void ShellSession::add_warnings(const Caveats& caveats) {
  warnings_.append_range(caveats.warnings());
  if (has_table_flag_ && std::ranges::any_of(warnings_, advises_an_option)) {
    warnings_.emplace_back(kTableOptionsAdvice);
  }
}

workspace::Transaction& ShellSession::transaction() {
  return tools::sql_transaction(server_.workspace_tools(), own_call_);
}

Result<runtime::ToolOutput> ShellSession::run(const std::string& tool,
                                              const json::value& arguments) {
  runtime::Call call({.owner = kLocalOwner}, work_);
  return server_.runner().run(tool, arguments, call);
}

Result<void> ShellSession::add_tables(const TableOptions& options,
                                      std::span<const std::string> named) {
  has_table_flag_ = !options.files.empty();
  for (const std::string& file : options.files) {
    TRY(add_file(file).transform_error([](Error error) {
      if (advises_an_option(error_text(error)))
        error.message += fmt::format(" {}", kTableOptionsAdvice);
      return error;
    }));
  }
  for (const std::string& load : options.loads) TRY(add_load(load));
  if (server_.registry().has_tool("load_runs")) TRY(add_runs(named));
  return transaction().commit();
}

Result<void> ShellSession::add_runs(std::span<const std::string> named) {
  std::vector<std::string> wanted{"runs", "spectra"};
  std::erase_if(wanted, [&](const std::string& name) {
    if (!std::ranges::contains(named, name)) return true;
    if (!transaction().has(name)) return false;
    // What an earlier process left in the storage must not stand in for the folder that is named.
    const auto found = transaction().find(name, workspace::kMissingTable);
    return !(has_named_runs_ && found && (*found)->stored);
  });
  for (const std::string& name : wanted) {
    // A catalogue may have that id. If it is Arranger that fails, the runs are still the best
    // guess.
    const auto found = transaction().find(name, workspace::kMissingTable);
    if (found && !((*found)->stored && has_named_runs_)) continue;
    const catalogue::Catalogues* catalogues = server_.catalogues();
    if (!found && catalogues != nullptr &&
        std::ranges::contains(catalogues->configured_ids(), name, to_lower)) {
      return std::unexpected(found.error());
    }
    TRY(add_result(name, "load_runs", json::object()));
  }
  const std::optional<workspace::StoredDataframes> saved = transaction().saved();
  for (const std::string& name : wanted) {
    if (!saved || !saved->contains(name).value_or(false)) continue;
    warnings_.push_back(
        transaction().has(name)
            ? fmt::format(
                  "{} is read from the data root, and is not the saved dataframe of that name.",
                  name)
            : fmt::format(
                  "{} is the saved dataframe of that name. For a folder's runs, give --data.",
                  name));
  }
  return {};
}

// A path as the shell means it or, if nothing is there, under the data root.
Result<void> ShellSession::add_file(const std::string& argument) {
  const auto [name, path] = TRY(split_named(argument, "NAME=FILE"));
  std::error_code absent;
  const fs::path real = fs::canonical(path, absent);
  if (absent) {
    if (!server_.registry().has_tool("load_table")) {
      return fail(kFileNotFound, "There is no file {}.", quote(path));
    }
    return add_result(name, "load_table", json::object{{"file", path}});
  }
  TRY(workspace::DataframeBuilder::from_table(transaction(), TRY(SourceFile::open(real, path)), {},
                                              name));
  return transaction().commit();
}

Result<void> ShellSession::add_load(const std::string& argument) {
  const auto [name, call] = TRY(split_named(argument, "NAME=TOOL:JSON"));
  const std::size_t colon = call.find(':');
  const Result<json::value> arguments =
      colon == std::string::npos ? json::object() : parse_json(call.substr(colon + 1));
  if (!arguments) {
    return fail(kInvalidArguments,
                R"(--load {}: {} Quote the whole, as in --load 'p=load_peaks:{{"mz": [195.09]}}'.)",
                name, arguments.error().message);
  }
  const std::string tool = call.substr(0, colon);
  TRY(find_shell_tool(server_, tool));
  return add_result(name, tool, *arguments);
}

// A result's one dataframe takes `name`. Of several, such as `runs` and `spectra`, each takes its
// own key if `name` is one of those; else the first takes `name` and the rest NAME_KEY.
Result<void> ShellSession::add_result(const std::string& name, const std::string& tool,
                                      const json::value& arguments) {
  runtime::Call call({.owner = kLocalOwner}, work_);
  call.require_dataframe();
  const json::object result =
      TRY(server_.runner().run(tool, arguments, call)).structured.value_or(json::object());
  bool found = false;
  std::set<std::string_view> kept_with_tables;
  for (const auto& [key, value] : result) {
    const auto table =
        value.is_object() ? string_at(value.get_object(), "tableName") : std::nullopt;
    if (!table) continue;
    std::string wanted = std::exchange(found, true) ? name + '_' + std::string(key) : name;
    if (object_at(result, name) != nullptr) wanted = key;
    if (wanted == name && member(value, {"rowCount"}) == 0) {
      warnings_.push_back(fmt::format("{} gave no rows for {}.", tool, name));
    }
    if (*table != wanted && (wanted == name || !transaction().has(wanted))) {
      TRY(transaction().rename(std::string(*table), wanted));
    }
    if (wanted != name) continue;
    for (const json::value& text : array_at(value.get_object(), "warnings")) {
      kept_with_tables.insert(text.as_string());
    }
  }
  if (!found) return fail(kInvalidArguments, "{} gave no dataframe.", quote(tool));
  // A query repeats the table's own warnings, as far as they concern it.
  for (const json::value& text : array_at(result, "warnings")) {
    if (!kept_with_tables.contains(text.as_string())) warnings_.emplace_back(text.as_string());
  }
  if (const auto hint = string_at(result, "speed_hint")) warnings_.emplace_back(*hint);
  return {};
}

}  // namespace labport::app
