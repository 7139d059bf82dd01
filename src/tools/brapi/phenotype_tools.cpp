#include <map>
#include <set>

#include "base/text.h"
#include "brapi/lookup_caveats.h"
#include "brapi/phenotypes/load_plots.h"
#include "brapi/phenotypes/phenotype_matrix.h"
#include "brapi/phenotypes/summaries.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"
#include "tools/brapi/common.h"
#include "tools/brapi/result_budget.h"
#include "tools/brapi/result_table.h"

namespace labport::tools::breeding {
namespace {

using brapi::Aggregate;

constexpr std::size_t kMostSeriesInWideTable = 5000;  // Each takes two columns.

std::string plain_means_method(const BrapiTools& tools) {
  const bool can_adjust = tools.registry != nullptr && tools.registry->has_tool("analyze_trial");
  return fmt::format(
      "Means and medians are plain ones, over replicates and studies. They are not adjusted for "
      "study or block, so they do not rank lines that were grown in different studies.{}",
      can_adjust ? " For adjusted means, call brapi_load_plots and then analyze_trial." : "");
}

struct PlotsArgs {
  TextArg alias = alias_arg();
  TextListArg studies{"DbIds."};
  TextListArg trials{"DbIds."};
  TextListArg programs{"DbIds."};
  TextListArg variables{"DbIds or names. Default: all."};
  TextArg level{"Such as plot or plant. Default: all."};
  NameArg name = dataframe_name_arg();
};

struct PlotsReport {
  std::string alias;
  std::vector<std::string> studies;
  std::int64_t unitCount = 0;
  std::int64_t observationCount = 0;
  std::map<std::string, std::string> variableLegend;  // By id, as the column `variable` has them.
  workspace::Handle dataframe;
  bool truncated = false;
  Inline<CaveatKeys> caveats;
};

struct MatrixArgs {
  TextArg alias = alias_arg();
  Arg<std::vector<std::string>> studies{"DbIds.", {.min = 1}};
  TextListArg variables{"DbIds. Default: all."};
  TextListArg germplasm{"DbIds. Default: all."};
  Arg<std::string> shape{"long: a row an observation.", "wide", {.choices = {"wide", "long"}}};
  Arg<Aggregate> aggregate{"Over replicates and studies. all means long.", Aggregate::mean};
  IntegerArg loadLimit{"No effect.", {.min = 1}};
  ObjectArg extraFilters = extra_filters_arg();
};

struct MatrixReport {
  std::string alias;
  std::vector<std::string> studies;
  std::string shape;
  Aggregate aggregate{};
  Omittable<std::string> method;
  std::int64_t observationCount = 0;
  std::int64_t germplasmCount = 0;
  std::int64_t variableCount = 0;
  std::map<std::string, std::string> variableLegend;
  Omittable<workspace::Handle> dataframe;
  bool truncated = false;
  Omittable<std::int64_t> shown;
  Omittable<std::int64_t> cap;
  Omittable<std::string> notice;
  Inline<CaveatKeys> caveats;
};

struct PerformanceArgs {
  TextArg alias = alias_arg();
  Arg<std::string> germplasmDbId{"From brapi_find_germplasm.", {.min = 1}};
  TextListArg variables{"DbIds. Default: all."};
  TextListArg studyDbIds{"Default: the line's studies, up to 200."};
};

struct Performance {
  std::string alias;
  std::string germplasmDbId;
  Omittable<std::string> germplasmName;
  std::int64_t studyCount = 0;
  std::vector<std::string> studyDbIds;
  std::vector<brapi::TraitSummary> perVariable;
  std::string method;
  bool truncated = false;
  Inline<CaveatKeys> caveats;
};

std::vector<std::string> distinct(std::vector<std::string> ids) {
  std::set<std::string> seen;
  std::erase_if(ids, [&](const std::string& id) { return id.empty() || !seen.insert(id).second; });
  return ids;
}

void warn_of_empty_studies(const brapi::Phenotypes& found, Caveats& caveats) {
  if (found.empty_studies.empty()) return;
  caveats.warn(fmt::format("No observations were found in: {}.", join(found.empty_studies, ", ")));
}

Result<PlotsReport> load_plots(BrapiTools& tools, const PlotsArgs& args, Call& call) {
  const brapi::PlotQuery query{.studies = distinct(list_of(args.studies)),
                               .trials = distinct(list_of(args.trials)),
                               .programs = distinct(list_of(args.programs)),
                               .selection = {.variables = distinct(list_of(args.variables)),
                                             .level = args.level->value_or("")}};
  if (query.studies.empty() && query.trials.empty() && query.programs.empty())
    return fail(kInvalidArguments, "Name some studies, trials or programs.");
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  ResultTable table(tools, *connection, call);
  RowSink& sink = *TRY(table.begin(*args.name));
  brapi::LoadedPlots loaded = TRY(brapi::load_plots(*connection, query, sink, call.work()));
  workspace::Handle handle = TRY(table.finish(loaded.caveats));
  return PlotsReport{.alias = connection->alias(),
                     .studies = std::move(loaded.studies),
                     .unitCount = loaded.counts.units,
                     .observationCount = loaded.counts.observations,
                     .variableLegend = std::move(loaded.counts.variables),
                     .dataframe = std::move(handle),
                     .truncated = loaded.caveats.incomplete(),
                     .caveats = loaded.caveats.keys()};
}

// The traits borrow from `found` and `variables`. Their caveats are added to `caveats`.
Result<std::vector<brapi::Trait>> read_traits(const brapi::Phenotypes& found,
                                              brapi::VariableLookup& variables,
                                              const brapi::ColumnsOfTrait& columns_of,
                                              Caveats& caveats, const Work& work) {
  std::vector<brapi::Trait> traits =
      traits_of(found.studies, std::bind_front(&brapi::VariableLookup::of, &variables));
  TRY(work.check());
  variables.report(caveats);
  report_traits(traits, columns_of, caveats);
  return traits;
}

std::vector<std::string> long_columns_of(const brapi::Trait& /*trait*/) {
  return {"value", "numericValue"};
}

// Each trait's name by its id, or for a wide table each series' name by its column.
std::map<std::string, std::string> legend_of(const std::vector<brapi::Trait>& traits,
                                             const ResultTable* wide_table) {
  std::map<std::string, std::string> legend;
  std::size_t position = 0;
  for (const brapi::Trait& trait : traits) {
    const std::string& name = trait.name.empty() ? trait.id : trait.name;
    if (wide_table == nullptr) {
      legend[trait.id] = name;
      continue;
    }
    for (const brapi::Series& series : trait.series) {
      legend[wide_table->column_name(brapi::wide_position_of(position++))] =
          series.qualifier.empty() ? name : fmt::format("{} ({})", name, series.qualifier);
    }
  }
  return legend;
}

Result<MatrixReport> build_matrix(BrapiTools& tools, const MatrixArgs& args, Call& call) {
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  const std::vector<std::string> studies = distinct(*args.studies);
  if (studies.empty()) return fail(kInvalidArguments, "studies names no study.");
  Caveats caveats;
  using brapi::kObservations;
  brapi::Filters filters =
      read_filters(kObservations,
                   {{kObservations["studyDbIds"], studies},
                    {kObservations["observationVariableDbIds"], *args.variables},
                    {kObservations["germplasmDbIds"], *args.germplasm}},
                   args.extraFilters->value_or(json::object()), caveats);
  // The studies were listed only to override an extra filter on them: each is fetched by itself.
  filters.erase(filters.begin());
  const brapi::Phenotypes found = TRY(fetch_phenotypes(*connection, studies, filters, call.work()));
  caveats.append(found.caveats);
  warn_of_empty_studies(found, caveats);
  const bool wide = *args.shape == "wide" && *args.aggregate != Aggregate::all;
  const auto columns_of = wide ? brapi::wide_columns_of : long_columns_of;
  brapi::VariableLookup variables(*connection, call.work());
  const std::vector<brapi::Trait> traits =
      TRY(read_traits(found, variables, columns_of, caveats, call.work()));
  warn_of_unbalanced_means(traits, columns_of, caveats);
  if (*args.shape == "wide" && !wide)
    caveats.warn("The table is long, as aggregate `all` keeps every observation.");

  const brapi::LineNames lines = lines_of(found.studies);
  MatrixReport report{.alias = connection->alias(),
                      .studies = studies,
                      .shape = wide ? "wide" : "long",
                      .aggregate = *args.aggregate,
                      .germplasmCount = std::ssize(lines),
                      .variableCount = std::ssize(traits),
                      .truncated = caveats.incomplete()};
  std::size_t series_count = 0;
  for (const brapi::Trait& trait : traits) {
    series_count += trait.series.size();
    for (const brapi::Series& series : trait.series)
      report.observationCount += std::ssize(series.scores);
  }
  if (wide && series_count > kMostSeriesInWideTable) {
    return fail(kInvalidArguments,
                "{} variables, occasions and treatments are too many for a wide table. Name fewer "
                "variables, or pass shape long.",
                series_count);
  }
  if (wide)
    report.method =
        fmt::format("{} Each column has its count in NAME_n.", plain_means_method(tools));
  if (report.truncated) {
    report.shown = report.observationCount;
    const auto cap = static_cast<std::int64_t>(connection->limits().max_rows);
    if (report.observationCount >= cap) report.cap = cap;
    report.notice =
        "Observations are missing, so every figure from this table may be off. See the warnings.";
  }
  if (!lines.empty() || call.needs_dataframe()) {
    ResultTable table(tools, *connection, call);
    RowSink& sink = *TRY(table.begin());
    TRY(wide ? write_wide(lines, traits, *args.aggregate, sink, caveats)
             : write_long(lines, traits, sink));
    report.dataframe = TRY(table.finish(caveats));
    report.variableLegend = legend_of(traits, wide ? &table : nullptr);
  }
  report.caveats = caveats.keys();
  return report;
}

Result<std::vector<std::string>> studies_of(const brapi::Connection& connection,
                                            const std::string& line, Caveats& caveats,
                                            const Work& work) {
  constexpr std::size_t kMostStudies = 200;
  brapi::RowQuery query = brapi::query_for("studies", {{"germplasmDbIds", line}});
  query.max_rows = kMostStudies;
  query.cap_advice = "Pass studyDbIds to choose the studies.";
  // If the server ignores the filter, extra studies do no harm: each observation is checked.
  Caveats of_list;
  std::vector<std::string> studies =
      TRY(find_values(connection, query, "studyDbId", of_list, work));
  caveats.append(brapi::only_missing_rows(of_list));
  return studies;
}

Result<Performance> performance(BrapiTools& tools, const PerformanceArgs& args, Call& call) {
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  const std::string& id = *args.germplasmDbId;
  const json::object line =
      TRY(get_record(*connection, "germplasm", id, brapi::kGermplasmNotFound, call.work()));
  Caveats caveats;
  std::vector<std::string> studies = distinct(list_of(args.studyDbIds));
  const bool named = !studies.empty();
  if (!named) studies = TRY(studies_of(*connection, id, caveats, call.work()));
  const brapi::RowQuery scope = brapi::query_for(
      "observations",
      {{"germplasmDbIds", id}, {"observationVariableDbIds", to_json(*args.variables)}});
  const brapi::Phenotypes found =
      TRY(fetch_phenotypes(*connection, studies, scope.filters, call.work()));
  caveats.append(found.caveats);
  brapi::VariableLookup variables(*connection, call.work());
  const std::vector<brapi::Trait> traits =
      TRY(read_traits(found, variables, long_columns_of, caveats, call.work()));
  if (traits.empty()) {
    caveats.warn("No observations of this line were found.");
  } else if (named) {
    warn_of_empty_studies(found, caveats);
  }
  studies.clear();
  for (const brapi::StudyObservations& study : found.studies) {
    if (!study.observations.empty()) studies.push_back(study.id);
  }
  return Performance{.alias = connection->alias(),
                     .germplasmDbId = id,
                     .germplasmName = brapi::unless_blank(brapi::text_at(line, "germplasmName")),
                     .studyCount = std::ssize(studies),
                     .studyDbIds = studies,
                     .perVariable = summarise(traits),
                     .method = plain_means_method(tools),
                     .truncated = caveats.incomplete(),
                     .caveats = caveats.keys()};
}

}  // namespace

void add_phenotype_tools(runtime::Registry& registry, BrapiTools& tools) {
  runtime::ToolInfo plots = read_tool_info(
      "load_plots",
      "Load whole studies, trials or programs as a dataframe: a row for each plot or plant, "
      "variable and time, with its layout and treatment. Unscored plots are NULL.");
  plots.background = true;
  registry.add(within_budget(tools, runtime::make_tool(std::move(plots), tools, load_plots)));
  runtime::ToolInfo matrix = read_tool_info(
      "build_phenotype_matrix",
      "Make a germplasm by trait dataframe of some studies, to join in SQL. Dates and "
      "treatments get columns of their own. Its plain means do not rank lines across studies.");
  matrix.background = true;
  registry.add(within_budget(tools, runtime::make_tool(std::move(matrix), tools, build_matrix)));
  registry.add(within_budget(
      tools, runtime::make_tool(
                 read_tool_info("germplasm_performance",
                                "Summarise one line's traits across its studies. To compare "
                                "lines, use brapi_load_plots."),
                 tools, performance)));
}

}  // namespace labport::tools::breeding
