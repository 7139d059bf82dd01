#include "app/command_line.h"

#include <CLI/CLI.hpp>

#include "app/commands.h"
#include "app/readable.h"
#include "app/signals.h"
#include "app/sql_command.h"
#include "base/catching.h"
#include "base/version.h"

namespace labport::app {
namespace {

void add_output_option(CLI::App& command, Settings& settings) {
  command
      .add_option("--output-dir", settings.output_directory, "Turns exports on, into this folder")
      ->type_name("DIR");
}

void add_config_option(CLI::App& command, CatalogueSettings& settings) {
  command
      .add_option("--catalogue-config", settings.config_flags,
                  "A catalogue's Arranger config folder")
      ->type_name("ID=DIR")
      ->allow_extra_args(false);
}

void add_catalogue_options(CLI::App& command, CatalogueSettings& settings) {
  command
      .add_option("--catalogue", settings.catalogue_flags,
                  "A file, a folder or opensearch+http://HOST:PORT/INDEX")
      ->type_name("ID=SOURCE")
      ->allow_extra_args(false);
  add_config_option(command, settings);
  command.add_option("--arranger", settings.arranger_flag, "A running Arranger")->type_name("URL");
}

void add_brapi_option(CLI::App& command, Settings& settings) {
  command
      .add_option("--brapi", settings.brapi_flags, "Turns the BrAPI tools on, and names a server")
      ->type_name("[ALIAS=URL]")
      ->expected(0, 1)
      ->allow_extra_args(false)
      ->take_all();
}

void add_http_option(CLI::App& command, Settings& settings) {
  command
      .add_option("--http", settings.http_address,
                  "Serve over HTTP; on loopback unless HOST is given")
      ->type_name("[HOST:]PORT");
}

void add_push_options(CLI::App& command, CatalogueSettings& settings, PushOptions& options) {
  command
      .add_option_function<std::string>(
          "catalogue", [&](const std::string& flag) { settings.catalogue_flags = {flag}; },
          "A local file or folder")
      ->type_name("ID=PATH")
      ->required();
  command.add_option("url", options.url, "http(s)://HOST:PORT[/INDEX]; by default INDEX is ID")
      ->required();
  command.add_flag("--replace", options.how.replace, "Delete the index first, if it exists");
  command.add_option("--shards", options.how.shards, "Primary shards")->check(CLI::PositiveNumber);
  command.add_option("--replicas", options.how.replicas, "Further copies of each")
      ->check(CLI::NonNegativeNumber);
  add_config_option(command, settings);
}

void add_source_options(CLI::App& command, Settings& settings) {
  CLI::Option* data =
      command.add_option("--data", settings.data_directory, "The folder that holds the data")
          ->type_name("DIR");
  command.add_flag("--demo", settings.demo, "Use synthetic sample data")->excludes(data);
  add_catalogue_options(command, settings.catalogues);
  add_brapi_option(command, settings);
  add_output_option(command, settings);
}

void add_sql_options(CLI::App& command, SqlOptions& options) {
  command
      .add_option("query", options.query,
                  "One DuckDB query; runs, spectra and catalogues are tables")
      ->required();
  command.add_option("--table", options.tables, "Add a CSV, TSV, JSON, Parquet or xlsx file")
      ->type_name("NAME=FILE")
      ->allow_extra_args(false);
  command.add_option("--load", options.loads, "Add the dataframe that a tool gives")
      ->type_name("NAME=TOOL:JSON")
      ->allow_extra_args(false);
  CLI::Option* format =
      command.add_option("--format", options.format, "Default: table at a terminal, else csv")
          ->check(CLI::IsMember({"table", "csv", "json"}));
  CLI::Option* plot = command.add_option("--plot", options.plot_file, "Draw the result instead")
                          ->type_name("FILE.png")
                          ->excludes(format);
  command.add_option("--kind", options.kind, "The kind of plot")
      ->check(CLI::IsMember(enum_names<workspace::plot::Kind>()))
      ->needs(plot);
  command.add_option("--x", options.x, "Default: the first column")->needs(plot);
  command.add_option("--y", options.y, "Default: the second column")->needs(plot);
  command.add_option("--series", options.series, "Default: the third column")->needs(plot);
  command.add_option("--title", options.title, "Shown above the plot")->needs(plot);
  command.footer("Example: labport sql \"select file, status from runs\" --data runs/");
}

using Command = std::function<Result<ExitStatus>(const std::stop_token&)>;

ExitStatus run(const Command& command, Settings& settings) {
  const StopOnSignal signals;
  const Result<ExitStatus> status = catching([&]() -> Result<ExitStatus> {
    Variables variables = Variables::of_process();
    if (settings.surface != Surface::mzml) TRY(variables.add_file(".env"));
    TRY(settings.read_variables(std::move(variables)));
    return command(signals.token());
  });
  if (status) return *status;
  print_error(status.error());
  const ErrorCode code = status.error().reason.code;
  // Overture's server exits with 1 on a bad setting.
  if (settings.surface == Surface::arranger) return ExitStatus::failure;
  const bool misuse = code == ErrorCode::configuration || code == ErrorCode::invalid_params;
  return misuse ? ExitStatus::usage : ExitStatus::failure;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  CLI::App program("Explore a lab's data, from an AI assistant (MCP) or a shell.", "labport");
  program.set_version_flag("--version", fmt::format("{} {}", kProgramName, kVersion));
  program.require_subcommand(0, 1);
  Settings settings;
  Command command;

  CLI::App* serve = program.add_subcommand("serve", "Serve all sources to an MCP host");
  add_source_options(*serve, settings);
  add_http_option(*serve, settings);
  serve->callback([&] {
    settings.may_serve_http = true;
    command = std::bind_front(run_server, std::cref(settings));
  });

  CLI::App* mzml = program.add_subcommand("mzml", "Serve just the tools of mzmlpy's MCP server");
  mzml->add_option("--root", settings.data_directory, "The folder that holds the runs")
      ->type_name("DIR")
      ->required();
  add_output_option(*mzml, settings);
  mzml->callback([&] {
    settings.surface = Surface::mzml;
    command = std::bind_front(run_server, std::cref(settings));
  });

  CLI::App* arranger =
      program.add_subcommand("arranger", "Serve just the tools of Overture's Arranger MCP server");
  add_catalogue_options(*arranger, settings.catalogues);
  add_http_option(*arranger, settings);
  arranger->callback([&] {
    settings.surface = Surface::arranger;
    settings.may_serve_http = true;
    command = std::bind_front(run_server, std::cref(settings));
  });

  CLI::App* brapi =
      program.add_subcommand("brapi", "Serve just the tools of cyanheads' BrAPI MCP server");
  add_brapi_option(*brapi, settings);
  add_output_option(*brapi, settings);
  add_http_option(*brapi, settings);
  brapi->callback([&] {
    settings.surface = Surface::brapi;
    settings.may_serve_http = true;
    command = std::bind_front(run_server, std::cref(settings));
  });

  CallOptions call_options;
  CLI::App* call = program.add_subcommand("call", "Call one tool and print its result");
  call->add_option("tool", call_options.tool, "The tool's name; leave it out for a list");
  // Not a list option: CLI11 would split a JSON list at its commas.
  call->allow_extras();
  call->add_flag("--json", call_options.json, "Print the structured result as JSON");
  add_source_options(*call, settings);
  call->usage("labport call TOOL [JSON | KEY=VALUE...] [OPTIONS]");
  call->footer("Example: labport call find_spectra file=run.mzML ms_level=2 --data runs/");
  call->callback([&] {
    call_options.arguments = call->remaining();
    command = std::bind_front(run_call, std::cref(settings), std::cref(call_options));
  });

  SqlOptions sql_options;
  CLI::App* sql = program.add_subcommand("sql", "Ask a folder of runs, or any table, in SQL");
  add_sql_options(*sql, sql_options);
  add_source_options(*sql, settings);
  sql->callback(
      [&] { command = std::bind_front(run_sql, std::cref(settings), std::cref(sql_options)); });

  PushOptions push_options;
  CLI::App* push = program.add_subcommand("catalogue", "Manage catalogues")
                       ->require_subcommand(1)
                       ->add_subcommand("push", "Load a local catalogue into an OpenSearch index");
  add_push_options(*push, settings.catalogues, push_options);
  push->callback(
      [&] { command = std::bind_front(run_push, std::cref(settings), std::cref(push_options)); });

  program.add_subcommand("demo", "Take a short tour of synthetic sample data")->callback([&] {
    command = std::bind_front(run_demo, std::cref(settings));
  });

  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : std::to_underlying(ExitStatus::usage);
  }
  if (!command) {
    fmt::print(stderr, "{}", program.help());
    return std::to_underlying(ExitStatus::usage);
  }
  return std::to_underlying(run(command, settings));
}

}  // namespace labport::app
