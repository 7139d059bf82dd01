#include "app/command_line.h"

#include <CLI/CLI.hpp>

#include "app/commands/ask_command.h"
#include "app/commands/cache_commands.h"
#include "app/commands/commands.h"
#include "app/commands/replay_command.h"
#include "app/commands/saved_command.h"
#include "app/commands/sql_command.h"
#include "app/commands/terminal_output.h"
#include "app/commands/ui_command.h"
#include "app/setting_flags.h"
#include "app/signals.h"
#include "app/telemetry.h"
#include "base/catching.h"
#include "base/version.h"
#include "plot/spec.h"

namespace labport::app {
namespace {

void add_push_options(CLI::App& command, PushOptions& options) {
  command.add_option("url", options.url, "http(s)://HOST:PORT[/INDEX]; by default INDEX is ID")
      ->required();
  command.add_flag("--replace", options.how.replace, "Delete the index first, if it exists");
  command.add_option("--shards", options.how.shards, "Primary shards")->check(CLI::PositiveNumber);
  command.add_option("--replicas", options.how.replicas, "Further copies of each")
      ->check(CLI::NonNegativeNumber);
}

void add_table_options(CLI::App& command, TableOptions& options) {
  command.add_option("--table", options.files, "Add a CSV, TSV, JSON, Parquet, VCF or Excel file")
      ->type_name("NAME=FILE")
      ->allow_extra_args(false);
  command.add_option("--load", options.loads, "Add the dataframe that a tool gives")
      ->type_name("NAME=TOOL:JSON")
      ->allow_extra_args(false);
}

void add_sql_options(CLI::App& command, SqlOptions& options) {
  command
      .add_option("query", options.query,
                  "One DuckDB query; runs, spectra and catalogues are tables")
      ->required();
  add_table_options(command, options.tables);
  CLI::Option* format =
      command.add_option("--format", options.format, "Default: table at a terminal, else csv")
          ->check(
              CLI::IsMember({"table", "csv", "tsv", "json", "parquet", "xlsx", "mgf", "recipe"}));
  CLI::Option* plot = command.add_option("--plot", options.plot_file, "Draw the result instead")
                          ->type_name("FILE.png|svg")
                          ->excludes(format);
  CLI::Option* save =
      command.add_option("--save", options.save_name, "Keep the result in the project instead")
          ->type_name("NAME")
          // CLI11 would take an empty name, as from an unset shell variable, for no flag at all.
          ->check([](const std::string& name) { return name.empty() ? "needs a name" : ""; })
          ->excludes(format, plot);
  command
      .add_option("-o,--output", options.output_file,
                  "Write a new file instead, in the format that its ending names")
      ->type_name("FILE")
      ->check([](const std::string& name) { return name.empty() ? "needs a name" : ""; })
      ->excludes(plot, save);
  command.add_option("--note", options.note, "What the saved table is")->needs(save);
  command.add_flag("--replace", options.replace, "Overwrite a saved table of that name")
      ->needs(save);
  command.add_option("--kind", options.kind, "The kind of plot")
      ->check(CLI::IsMember(enum_names<labport::plot::Kind>()))
      ->needs(plot);
  command.add_option("--x", options.x, "Default: the first column")->needs(plot);
  command.add_option("--y", options.y, "Default: the second column")->needs(plot);
  command.add_option("--series", options.series, "Default: the third column")->needs(plot);
  command.add_option("--title", options.title, "Shown above the plot")->needs(plot);
  command.add_option("--value", options.value, "What colours a heatmap. Default: the third column")
      ->needs(plot);
  command.add_option("--lower", options.lower, "The lower end of a band or error bar")->needs(plot);
  command.add_option("--upper", options.upper, "Its upper end")->needs(plot);
  command.add_option("--panel", options.panel, "Draw a panel for each value of this column")
      ->needs(plot);
  command.add_flag("--log-y", options.log_y, "A logarithmic y axis")->needs(plot);
}

void add_ask_options(CLI::App& command, AskOptions& options) {
  CLI::Option* question = command.add_option_function<std::string>(
      "question", [&options](const std::string& text) { options.question = text; },
      "Leave it out for a conversation. LABPORT_CHAT_PROVIDER and its kin choose the model");
  add_table_options(command, options.tables);
  command.add_flag("--json", options.json, "Print the answer, its calls and its warnings as JSON");
  command
      .add_option("--continue", options.continued,
                  "Go on with a conversation that `labport saved` lists")
      ->type_name("ID");
  command.add_option("--delete", options.deleted, "Delete one instead")
      ->type_name("ID")
      ->excludes(question);
  command.add_flag("--score", options.score, "Score the model on questions with known answers")
      ->excludes(question, "--continue", "--delete");
}

using Command = std::function<Result<ExitStatus>(const std::stop_token&)>;

// The commands, and where the parser puts what it reads.
class CommandLine {
 public:
  CommandLine() {
    program_.set_version_flag("--version", fmt::format("{} {}", kProgramName, kVersion));
    program_.require_subcommand(0, 1);
    program_.footer("Begin with `labport demo`. `labport COMMAND --help` tells more.");
    add_page();
    add_servers();
  }

  ExitStatus run(int argc, char** argv) {
    // A host waits for each start of a server, which needs none of the other commands' options.
    if (argc < 2 || program_.get_subcommand_no_throw(argv[1]) == nullptr) {
      add_shell_commands();
      add_cache_commands();
      add_helpers();
    }
    try {
      program_.parse(argc, argv);
    } catch (const CLI::CallForHelp& request) {
      if (call_.tool.empty()) return static_cast<ExitStatus>(program_.exit(request));
      command_ = [this](const std::stop_token& /*stop*/) { return run_tool_help(call_.tool); };
    } catch (const CLI::ParseError& error) {
      return program_.exit(error) == 0 ? ExitStatus::success : ExitStatus::usage;
    }
    if (!command_) {
      fmt::print(stderr, "{}", program_.help());
      return ExitStatus::usage;
    }
    const StopOnSignal& signals = signals_.emplace();
    const Result<ExitStatus> status = catching([&] { return command_(signals.token()); });
    if (status) return *status;
    print_error(status.error());
    const ErrorCode code = status.error().reason.code;
    // Overture's server exits with 1 on a bad setting.
    if (surface_ == ToolProfile::arranger) return ExitStatus::failure;
    const bool misuse = code == ErrorCode::configuration || code == ErrorCode::invalid_params;
    return misuse ? ExitStatus::usage : ExitStatus::failure;
  }

 private:
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& summary,
                std::string_view example, Command command) {
    return *parent.add_subcommand(name, summary)
                ->footer(fmt::format("Example: labport {}", example))
                ->callback([this, command = std::move(command)] { command_ = command; });
  }

  Result<GivenValues> given() {
    GivenValues values = TRY(gather_values(surface_, TRY(flags_.values())));
    print_settings_files(values);
    return values;
  }

  Result<void> start_telemetry(const Settings& settings) {
    if (settings.telemetry.is_on()) telemetry_ = TRY(Telemetry::start(settings));
    return {};
  }

  Result<Settings> resolved(const GivenValues& values) {
    Settings settings = TRY(resolve_settings({.profile = surface_}, values));
    print_warnings(settings);
    TRY(start_telemetry(settings));
    return settings;
  }

  Result<Settings> resolved() { return resolved(TRY(given())); }

  Result<ExitStatus> serve(const std::stop_token& stop) {
    const GivenValues values = TRY(gather_values(surface_, TRY(flags_.values())));
    const Result<Settings> settings = resolve_settings(
        {.profile = surface_, .may_serve_http = surface_ != ToolProfile::mzml}, values);
    if (settings) TRY(start_telemetry(*settings));
    if (settings && settings->http) {
      // An HTTP server that starts names its files and warnings in its JSON log.
      Result<ExitStatus> status = run_server(*settings, stop);
      if (!status) print_settings_files(values);
      return status;
    }
    print_settings_files(values);
    if (!settings) return std::unexpected(settings.error());
    print_warnings(*settings);
    return run_server(*settings, stop);
  }

  Command serving(ToolProfile profile) {
    return [this, profile](const std::stop_token& stop) {
      surface_ = profile;
      return serve(stop);
    };
  }

  void add_page() {
    CLI::App& ui = add(program_, "ui", "Explore the data in a browser",
                       "ui --data runs/ --catalogue samples=samples.csv",
                       [this](const std::stop_token& stop) -> Result<ExitStatus> {
                         return run_ui(TRY(resolved()), ui_, stop);
                       });
    flags_.add_sources(ui);
    ui.add_option("--port", ui_.port, "On loopback. Default: 3011, or any if that is taken")
        ->type_name("N");
    ui.add_flag("--no-open", ui_.no_open, "Print the address, but open no browser");
  }

  void add_servers() {
    CLI::App& all =
        add(program_, "serve", "Serve all sources to an MCP host",
            "serve --data runs/ --catalogue samples=samples.csv", serving(ToolProfile::everything));
    flags_.add_sources(all);
    flags_.add_http(all);
    flags_.add_public(all);
    flags_.add_tools(all);

    CLI::App& mzml = add(program_, "mzml", "Serve just the tools of mzmlpy's MCP server",
                         "mzml --root runs/", serving(ToolProfile::mzml));
    flags_.add_root(mzml);
    flags_.add_output(mzml);
    flags_.add_env_file(mzml);

    CLI::App& arranger =
        add(program_, "arranger", "Serve just the tools of Overture's Arranger MCP server",
            "arranger --catalogue donors=donors.jsonl", serving(ToolProfile::arranger));
    flags_.add_catalogues(arranger);
    flags_.add_env_file(arranger);
    flags_.add_http(arranger);

    CLI::App& brapi = add(program_, "brapi", "Serve just the tools of cyanheads' BrAPI MCP server",
                          "brapi --brapi lab=https://HOST/brapi/v2", serving(ToolProfile::brapi));
    flags_.add_brapi(brapi);
    flags_.add_output(brapi);
    flags_.add_http(brapi);
    flags_.add_env_file(brapi);
  }

  void add_shell_commands() {
    CLI::App& call = add(program_, "call", "Call one tool and print its result",
                         "call find_spectra file=run.mzML ms_level=2 --data runs/",
                         [this](const std::stop_token& stop) -> Result<ExitStatus> {
                           call_.arguments = program_.get_subcommand("call")->remaining();
                           return run_call(TRY(resolved()), call_, stop);
                         });
    call.add_option("tool", call_.tool,
                    "The tool's name; leave it out for a list, or add --help for its arguments")
        ->trigger_on_parse();  // --help ends the parsing before other options are stored.
    // Not a list option: CLI11 would split a JSON list at its commas.
    call.allow_extras();
    call.add_flag("--json", call_.json, "Print the structured result as JSON");
    add_table_options(call, call_.tables);
    call.usage("labport call TOOL [JSON | KEY=VALUE...] [OPTIONS]");
    flags_.add_sources(call);

    CLI::App& sql = add(program_, "sql", "Ask runs, catalogues, breeding data or any table, in SQL",
                        R"(sql "select file, status from runs" --data runs/)",
                        [this](const std::stop_token& stop) -> Result<ExitStatus> {
                          return run_sql(TRY(resolved()), sql_, stop);
                        });
    add_sql_options(sql, sql_);
    flags_.add_sources(sql);

    CLI::App& ask = add(program_, "ask", "Ask in plain language, through a model of your choice",
                        R"(ask "Which runs failed?" --data runs/)",
                        [this](const std::stop_token& /*stop*/) -> Result<ExitStatus> {
                          return run_ask(TRY(resolved()), ask_, *signals_);
                        });
    add_ask_options(ask, ask_);
    flags_.add_sources(ask);
    flags_.add_tools(ask);

    CLI::App& saved = add(program_, "saved", "List your saved tables, cohorts and conversations",
                          "saved", [this](const std::stop_token& stop) -> Result<ExitStatus> {
                            return run_saved(TRY(resolved()), saved_, stop);
                          });
    saved.add_flag("--check", saved_.check, "Read every table, and exit with 1 if one is damaged");
    saved.add_flag("--json", saved_.json, "Print the list as JSON");
    flags_.add_sources(saved);

    CLI::App& replay = add(program_, "replay", "Make a table again, and say if it is the same",
                           "replay qc-recipe.json --data runs/",
                           [this](const std::stop_token& stop) -> Result<ExitStatus> {
                             const GivenValues values = without_unnamed_servers(TRY(given()));
                             return run_replay(TRY(resolved(values)), replay_, stop);
                           });
    replay.add_option("recipe", replay_.recipe, "A saved dataframe's name, or a recipe's file")
        ->type_name("NAME|FILE")
        ->required();
    replay.add_option("--table", replay_.tables, "The file for a table that is not under --data")
        ->type_name("NAME=FILE")
        ->allow_extra_args(false);
    flags_.add_sources(replay);

    CLI::App& catalogue = *program_.add_subcommand("catalogue", "Move a catalogue to a cluster")
                               ->require_subcommand(1);
    CLI::App& push = add(catalogue, "push", "Load a local catalogue into an OpenSearch index",
                         "catalogue push donors=donors.jsonl http://localhost:9200",
                         [this](const std::stop_token& stop) -> Result<ExitStatus> {
                           const GivenValues values = TRY(given());
                           return run_push(TRY(resolved(values)), values, push_, stop);
                         });
    flags_.add_pushed_catalogue(push, push_.id);
    add_push_options(push, push_);
    flags_.add_catalogue_config(push);
    flags_.add_env_file(push);
  }

  void add_cache_commands() {
    flags_.add_sources(add(program_, "index", "Build every index ahead, peak indexes included",
                           "index --data runs/ --catalogue samples=samples.csv",
                           [this](const std::stop_token& stop) -> Result<ExitStatus> {
                             return run_index(TRY(resolved()), stop);
                           }));

    CLI::App& cache = add(program_, "cache", "Show or empty the cache of indexes", "cache clear",
                          [this](const std::stop_token& /*stop*/) -> Result<ExitStatus> {
                            if (program_.get_subcommand("cache")->got_subcommand("clear")) {
                              return run_cache_clear();
                            }
                            return run_cache_show(TRY(resolved()));
                          });
    cache.add_subcommand("clear", "Delete every index. Each is built again when it is needed");
    flags_.add_env_file(cache);
  }

  void add_helpers() {
    add(program_, "demo", "Ask one question of three synthetic sources", "demo",
        [this](const std::stop_token& /*stop*/) { return run_demo(demo_directory_); })
        .add_option("--output-dir", demo_directory_, "Where the plot goes. Default: here")
        ->type_name("DIR");

    flags_.add_sources(add(program_, "doctor", "Check each source, and say what to fix",
                           "doctor --data runs/ --brapi lab=https://HOST/brapi/v2",
                           [this](const std::stop_token& stop) -> Result<ExitStatus> {
                             const GivenValues values = TRY(given());
                             // The doctor itself reports settings that are wrong.
                             if (const auto settings =
                                     resolve_settings({.only_checks = true}, values)) {
                               TRY(start_telemetry(*settings));
                             }
                             return run_doctor(values, stop);
                           }));

    CLI::App& config = add(program_, "config", "Print the entry that connects an assistant",
                           "config claude --data runs/",
                           [this](const std::stop_token& /*stop*/) -> Result<ExitStatus> {
                             return run_config(TRY(given()), host_);
                           });
    config.add_option("host", host_, "The assistant")
        ->required()
        ->transform(CLI::IsMember(config_hosts(), CLI::ignore_case));
    flags_.add_sources(config);
    flags_.add_tools(config);

    add(program_, "surface", "Print the settings table and other public names as JSON", "surface",
        [](const std::stop_token& /*stop*/) { return run_surface(); })
        .group("");
  }

  CLI::App program_{"Explore a lab's data, from an AI assistant (MCP) or a shell.", "labport"};
  SettingFlags flags_;
  ToolProfile surface_ = ToolProfile::everything;
  std::optional<std::string> demo_directory_;
  UiOptions ui_;
  CallOptions call_;
  SqlOptions sql_;
  SavedOptions saved_;
  AskOptions ask_;
  std::optional<StopOnSignal> signals_;  // While a command runs.
  std::unique_ptr<Telemetry> telemetry_;
  ReplayOptions replay_;
  PushOptions push_;
  std::string host_;
  Command command_;
};

}  // namespace

int run_command_line(int argc, char** argv) {
  return std::to_underlying(CommandLine().run(argc, argv));
}

}  // namespace labport::app
