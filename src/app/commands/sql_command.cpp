#include "app/commands/sql_command.h"

#include <unistd.h>

#include <algorithm>
#include <variant>

#include "app/commands/progress_bar.h"
#include "app/commands/terminal_output.h"
#include "base/atomic_file.h"
#include "base/crypto.h"
#include "base/json.h"
#include "base/span.h"
#include "base/text.h"
#include "tools/workspace/export_formats.h"
#include "workspace/reasons.h"
#include "workspace/sql/gate.h"
#include "workspace/sql/queries.h"
#include "workspace/store/dataframe_builder.h"

namespace labport::app {
namespace {

Result<std::string> text_table(ShellSession& session, const std::string& query) {
  const auto [page, caveats] =
      TRY(workspace::fetch_rows(session.transaction(), query, kMaxSafeInteger, kMaxSafeInteger));
  session.add_warnings(caveats);
  std::vector<std::vector<std::string>> rows(1);
  for (const auto& column : page.columns) rows.front().push_back(readable_text(column.name));
  for (const json::object& row : page.rows) {
    std::vector<std::string>& cells = rows.emplace_back();
    for (const auto& cell : row) {
      cells.push_back(cell.value().is_null() ? "NULL" : readable_cell(cell.value()));
    }
  }
  if (std::ssize(page.rows) == page.row_count) return readable_table(rows);
  return fmt::format("{}({} of {} rows. --format csv gives them all.)\n", readable_table(rows),
                     page.rows.size(), page.row_count);
}

// The curves of analyze_survival have one natural picture, which their first columns are not.
bool are_survival_curves(const std::vector<std::string>& columns) {
  constexpr std::array<std::string_view, 8> kCurveColumns{
      "group", "time", "at_risk", "events", "censored", "survival", "lower", "upper"};
  return std::ranges::equal(columns, kCurveColumns);
}

// Unless flags say otherwise, the query's columns are x, y and the series, or a heat map's value.
Result<plot::Spec> plot_spec(workspace::Transaction& transaction, const SqlOptions& options) {
  plot::Spec spec{.x = options.x.value_or(""),
                  .y = options.y,
                  .series = options.series,
                  .title = options.title,
                  .value = options.value,
                  .lower = options.lower,
                  .upper = options.upper,
                  .panel = options.panel,
                  .log_y = options.log_y};
  const std::vector<workspace::SqlColumn> columns =
      TRY(workspace::columns_of(transaction, options.query));
  std::vector<std::string> unused = names_of(columns);
  if (are_survival_curves(unused) && !options.x && !options.y && !options.value &&
      options.kind.value_or("step") == "step") {
    spec.kind = plot::Kind::step;
    spec.x = "time";
    spec.y = "survival";
    spec.lower = options.lower.value_or("lower");
    spec.upper = options.upper.value_or("upper");
    return spec;
  }
  std::erase_if(unused, [&](const auto& name) {
    const std::array<std::optional<std::string>, 7> named{
        spec.x, spec.y, spec.series, spec.value, spec.lower, spec.upper, spec.panel};
    return std::ranges::any_of(
        named, [&](const auto& one) { return one.transform(to_lower) == to_lower(name); });
  });
  auto next = unused.begin();
  if (!options.x && next != unused.end()) spec.x = *next++;
  if (!spec.y && options.kind != "histogram" && next != unused.end()) spec.y = *next++;
  const bool is_heat_map = options.kind == "heatmap" || (!options.kind && options.value);
  std::optional<std::string>& third = is_heat_map ? spec.value : spec.series;
  if (!options.x && !options.y && !third && next != unused.end()) third = *next;
  const auto x = std::ranges::find(columns, to_lower(spec.x),
                                   [](const auto& column) { return to_lower(column.name); });
  const bool labels = x != columns.end() && x->type == "VARCHAR";
  spec.kind = labels ? plot::Kind::bar : (spec.y ? plot::Kind::line : plot::Kind::histogram);
  if (labels && spec.lower) spec.kind = plot::Kind::scatter;
  if (is_heat_map) spec.kind = plot::Kind::heatmap;
  if (options.kind) spec.kind = from_json<plot::Kind>(json::value(*options.kind));
  return spec;
}

Result<std::string> save_plot(ShellSession& session, const SqlOptions& options) {
  const fs::path destination = fs::absolute(*options.plot_file);
  AtomicFile::remove_abandoned(destination.parent_path());
  AtomicFile out = TRY(AtomicFile::create(destination));
  workspace::Transaction& transaction = session.transaction();
  const plot::Format format = TRY(workspace::picture_format(destination));
  const workspace::Picture picture = TRY(workspace::plot_query(
      transaction, options.query, TRY(plot_spec(transaction, options)), format));
  session.add_warnings(picture.caveats);
  TRY(out.append(picture.svg.value_or(picture.png)));
  TRY(std::move(out).publish());
  std::string text;
  for (const std::string& line : picture.summary.lines) text += readable_text(line) + '\n';
  return text;
}

Result<std::string> save_result(ShellSession& session, const SqlOptions& options) {
  workspace::Transaction& transaction = session.transaction();
  const workspace::DataframePtr result =
      TRY(workspace::DataframeBuilder::from_query(transaction, options.query, "df_" + random_id()));
  TRY(transaction.commit());
  session.add_warnings(result->caveats);
  TRY(session.run("dataframe_save", json::object{{"dataframe", result->name},
                                                 {"name", options.save_name.value_or("")},
                                                 {"note", options.note},
                                                 {"replace", options.replace}}));
  return fmt::format("Saved {} row{} as {}.\n", result->row_count,
                     result->row_count == 1 ? "" : "s", options.save_name.value_or(""));
}

// The format for --output: that of --format, which the name must not contradict, or else the
// name's.
Result<std::string> output_format(const fs::path& file, const std::optional<std::string>& given) {
  const std::string ending = to_lower(file.extension().native());
  for (const std::string& format : enum_names<tools::ExportFormat>()) {
    if (ending != '.' + format) continue;
    if (!given || *given == format) return format;
    if (*given == "recipe" && format == "json") return *given;
    return fail(kInvalidArguments, "The ending of {} does not suit --format {}.",
                quote(file.native()), *given);
  }
  if (given) return *given;
  return fail(kInvalidArguments,
              "The ending of {} names no format. Use .csv, .tsv, .json, .parquet, .xlsx or .mgf, "
              "or add --format. For a picture, use --plot.",
              quote(file.native()));
}

// Text to print, or a file that holds it.
using Answer = std::variant<std::string, workspace::ResultFile>;

Result<Answer> answer(ShellSession& session, const tools::WorkspaceTools& tools,
                      const SqlOptions& options) {
  // First, so that a mistake in the query costs no loading.
  if (options.save_name) TRY(workspace::check_table_name(*options.save_name));
  const auto named = TRY(workspace::tables_in(session.transaction(), options.query));
  TRY(session.add_tables(options.tables, named));
  // Catalogues are loaded now and only once, though a plot runs its query twice.
  for (const std::string& name : named)
    TRY(session.transaction().find(name, workspace::kMissingTable));
  if (options.save_name) return save_result(session, options);
  if (options.plot_file) return save_plot(session, options);
  const std::string format =
      options.format.value_or(::isatty(STDOUT_FILENO) == 1 ? "table" : "csv");
  if (format == "table") return text_table(session, options.query);
  workspace::ResultFile result =
      TRY(format == "json"
              ? write_query(session.transaction(), options.query, workspace::FileFormat::json_array)
              : write_export(tools, session.transaction(), {.sql = options.query},
                             from_json<tools::ExportFormat>(json::value(format))));
  session.add_warnings(result.caveats);
  return result;
}

Result<void> print_answer(const Answer& answer, const Work& work) {
  if (const auto* text = std::get_if<std::string>(&answer)) return print(*text);
  const fs::path& path = std::get<workspace::ResultFile>(answer).file.path();
  return print_file(TRY(SourceFile::open(path, "the result")), work);
}

Result<void> write_answer(const Answer& answer, const fs::path& file, const Work& work) {
  const fs::path destination = fs::absolute(file);
  AtomicFile::remove_abandoned(destination.parent_path());
  AtomicFile out = TRY(AtomicFile::create(destination));
  if (const auto* text = std::get_if<std::string>(&answer)) {
    TRY(out.append(*text));
  } else {
    const fs::path& path = std::get<workspace::ResultFile>(answer).file.path();
    TRY(copy_bytes(TRY(SourceFile::open(path, "the result")), work,
                   [&](std::string_view piece) { return out.append(piece); }));
  }
  return std::move(out).publish();
}

}  // namespace

Result<ExitStatus> run_sql(Settings settings, SqlOptions options, const std::stop_token& stop) {
  if (options.output_file)
    options.format = TRY(output_format(*options.output_file, options.format));
  if (options.plot_file) {
    if (const auto format = workspace::picture_format(*options.plot_file); !format)
      return fail(kInvalidArguments, "{}", format.error().message);
  }
  if ((options.format == "xlsx" || options.format == "parquet") && !options.output_file &&
      ::isatty(STDOUT_FILENO) == 1) {
    return fail(kInvalidArguments, "{0} is not for a terminal. Add > FILE.{0} to the command.",
                *options.format);
  }
  const bool has_named_runs = settings.data_directory || settings.demo;
  if (!has_named_runs) settings.data_directory = ".";
  const std::unique_ptr<Server> server = TRY(Server::create(settings));
  std::vector<std::string> warnings;
  Result<Answer> result = [&] {
    ProgressBar bar;
    const trace::Span span({.name = "labport sql"});
    ShellSession session(*server, span.carried_by(bar.work(stop)), has_named_runs);
    Result<Answer> outcome = span.noting(answer(session, server->workspace_tools(), options));
    warnings = session.warnings();
    return outcome;
  }();
  print_warnings(warnings);
  const Answer done = TRY(std::move(result).transform_error(with_shell_advice));
  const Work work{.stop = stop};
  TRY(options.output_file ? write_answer(done, *options.output_file, work)
                          : print_answer(done, work));
  return ExitStatus::success;
}

}  // namespace labport::app
