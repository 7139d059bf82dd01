#include <ranges>

#include "app/commands/commands.h"
#include "app/commands/progress_bar.h"
#include "app/commands/shell_session.h"
#include "app/commands/terminal_output.h"
#include "app/commands/tool_help.h"
#include "app/server.h"
#include "base/json.h"
#include "base/reasons.h"
#include "base/text.h"
#include "workspace/sql/queries.h"

namespace labport::app {
namespace {

// Values stay text, which arguments of every type accept. A key that takes a list may repeat.
Result<json::value> parse_pairs(const std::vector<std::string>& pairs, const runtime::Tool& tool) {
  const json::object properties = tool.input_schema().at("properties").as_object();
  json::object arguments;
  for (const std::string_view pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (pair.starts_with('-')) return fail(kInvalidSetting, "Unknown flag {}.", quote(pair));
    if (equals == std::string_view::npos) {
      return fail(kInvalidArguments, "{} is neither KEY=VALUE nor a JSON object.", quote(pair));
    }
    const std::string_view key = pair.substr(0, equals);
    const std::string_view value = pair.substr(equals + 1);
    const json::object* schema = object_at(properties, key);
    const bool is_item = schema != nullptr && string_at(*schema, "type") == "array" &&
                         !parse_json(value).value_or(nullptr).is_array();
    const auto [entry, is_new] =
        arguments.emplace(key, is_item ? json::array() : json::value(value));
    if (is_item && entry->value().is_array()) {
      entry->value().get_array().emplace_back(value);
    } else if (!is_new) {
      return fail(kInvalidArguments, "{} is given twice.", quote(key));
    }
  }
  return arguments;
}

Result<json::value> parse_arguments(const std::vector<std::string>& words,
                                    const runtime::Tool& tool) {
  if (words.size() != 1 || !trim(words.front()).starts_with('{')) return parse_pairs(words, tool);
  Result<json::value> parsed = parse_json(words.front());
  if (!parsed) return fail(kInvalidArguments, "{}", parsed.error().message);
  return parsed;
}

Result<void> print_tools(const runtime::Registry& registry) {
  std::vector<std::vector<std::string>> rows;
  for (const runtime::Tool& tool : registry.tools()) {
    const std::string& description = tool.info.description;
    rows.push_back({tool.info.name, description.substr(0, description.find(". "))});
  }
  return print(readable_table(rows));
}

std::string as_text(const runtime::ToolOutput& output, bool as_json) {
  if (output.structured) {
    return as_json ? to_text(*output.structured) + "\n" : readable(*output.structured);
  }
  if (as_json) return to_text(json::object{{"content", output.content.blocks}}) + "\n";
  std::string text;
  for (const json::value& block : output.content.blocks) {
    const std::string_view lines =
        string_at(block.as_object(), "text")
            .value_or("(An image. --json gives its bytes, and `labport sql --plot` saves a plot.)");
    for (const auto line : std::views::split(lines, '\n')) {
      text += readable_text(std::string_view(line)) + '\n';
    }
  }
  return text;
}

// A result may offer a dataframe, or advise making one, but none outlasts the command.
void advise_on_dataframes(const runtime::ToolOutput& output) {
  if (!output.structured) return;
  const auto is_handle = [](const auto& one) {
    return !member(one.value(), {"tableName"}).is_null();
  };
  if (std::ranges::any_of(*output.structured, is_handle) || output.structured->contains("shown")) {
    fmt::print(stderr,
               "A dataframe ends with its command. For all the rows, use: labport sql QUERY "
               "--format csv, with --load NAME=TOOL:JSON for a tool's dataframe. --save NAME keeps "
               "the result.\n");
  }
}

// Loads the tables that the flags and the call's own arguments name, then makes the call.
Result<runtime::ToolOutput> call_with_tables(ShellSession& session, const runtime::Tool& tool,
                                             const json::value& arguments,
                                             const TableOptions& tables) {
  std::vector<std::string> named;
  if (const json::value& sql = member(arguments, {"sql"}); sql.is_string() && sql != "") {
    named = TRY(workspace::tables_in(session.transaction(), std::string(sql.get_string())));
  }
  if (const json::value& name = member(arguments, {"dataframe"}); name.is_string()) {
    named.push_back(to_lower(name.get_string()));
  }
  TRY(session.add_tables(tables, named));
  return session.run(tool.info.name, arguments);
}

}  // namespace

Result<ExitStatus> run_tool_help(const std::string& tool) {
  const std::unique_ptr<Server> server = TRY(Server::with_every_tool());
  TRY(print(tool_help(*TRY(server->registry().find_tool(tool)))));
  return ExitStatus::success;
}

Result<ExitStatus> run_call(Settings settings, const CallOptions& options,
                            const std::stop_token& stop) {
  // As for `labport sql`, tables need no other source.
  const bool has_tables = !options.tables.files.empty() || !options.tables.loads.empty();
  const bool has_named_runs = settings.data_directory || settings.demo;
  if (has_tables && !has_named_runs) settings.data_directory = ".";
  const bool lists_every_tool = options.tool.empty() && !settings.data_directory &&
                                !settings.demo && !settings.brapi &&
                                settings.catalogues.sources.empty();
  const std::unique_ptr<Server> server =
      TRY(lists_every_tool ? Server::with_every_tool() : Server::create(settings));
  if (options.tool.empty()) {
    TRY(print_tools(server->registry()));
    return ExitStatus::usage;
  }
  const runtime::Tool& tool = *TRY(find_shell_tool(*server, options.tool));
  if (tool.info.name == "start_job") {
    return fail(kInvalidArguments, "A job would end with this command. Call its tool directly.");
  }
  const json::value arguments = TRY(parse_arguments(options.arguments, tool));
  std::vector<std::string> warnings;
  const Result<runtime::ToolOutput> output = [&] {
    ProgressBar bar;
    ShellSession session(*server, bar.work(stop), has_named_runs);
    auto outcome = call_with_tables(session, tool, arguments, options.tables);
    warnings = session.warnings();
    return std::move(outcome).transform_error(with_shell_advice);
  }();
  print_warnings(warnings);
  if (output) {
    TRY(print(as_text(*output, options.json)));
    if (!options.json) advise_on_dataframes(*output);
    return ExitStatus::success;
  }
  print_error(output.error());
  if (options.json)
    TRY(print(to_text(json::object{{"error", error_envelope(output.error())}}) + "\n"));
  return ExitStatus::failure;
}

}  // namespace labport::app
