// The brapi_find tools, except that for genotype calls: their arguments, and the filter of each.
#include <algorithm>

#include "base/dates.h"
#include "base/text.h"
#include "brapi/query/filter_expansion.h"
#include "brapi/query/germplasm_text.h"
#include "brapi/query/location_filters.h"
#include "brapi/query/request_plan.h"
#include "brapi/query/variable_ranking.h"
#include "brapi/row_fields.h"
#include "tools/brapi/find_call.h"
#include "tools/brapi/result_budget.h"

namespace labport::tools::breeding {
namespace {

using brapi::kGermplasm;
using brapi::kImages;
using brapi::kLocations;
using brapi::kObservations;
using brapi::kStudies;
using brapi::kVariables;
using brapi::kVariants;

constexpr std::string_view kIds = "DbIds.";
constexpr std::string_view kAny = "Any of.";

struct FindStudyArgs {
  TextArg alias = alias_arg();
  TextArg crop{"Common name."};
  TextListArg trialTypes{"Study types."};
  TextListArg seasons{kIds};
  TextListArg locations{kIds};
  TextListArg programs{kIds};
  TextListArg trials{kIds};
  TextListArg studyNames{kAny};
  Arg<std::optional<bool>> active{"Still running."};
  IntegerArg loadLimit = load_limit_arg();
  ObjectArg extraFilters = extra_filters_arg();
};

struct FindGermplasmArgs {
  TextArg alias = alias_arg();
  TextListArg names{kAny};
  TextListArg germplasmDbIds{kAny};
  TextListArg germplasmPUIs{kAny};
  TextListArg accessionNumbers{kAny};
  TextListArg crops{kAny};
  TextListArg synonyms{kAny};
  TextListArg collections{kAny};
  TextArg genus{"Such as Zea."};
  TextArg species{"Such as mays."};
  TextArg text{"Part of a name, PUI, accession or synonym."};
  IntegerArg loadLimit = load_limit_arg();
  ObjectArg extraFilters = extra_filters_arg();
};

struct FindVariableArgs {
  TextArg alias = alias_arg();
  TextListArg variables{kIds};
  TextListArg variableNames{kAny};
  TextListArg variablePUIs{kAny};
  TextListArg traitClasses{kAny};
  TextListArg ontologies{kIds};
  TextListArg studies{kIds};
  TextListArg methods{kIds};
  TextListArg scales{kIds};
  TextArg crop{"Common name."};
  TextArg text{"Ranks the rows into ontologyCandidates."};
  IntegerArg loadLimit = load_limit_arg();
  ObjectArg extraFilters = extra_filters_arg();
};

struct FindObservationArgs {
  TextArg alias = alias_arg();
  TextListArg studies{kIds};
  TextListArg germplasm{kIds};
  TextListArg variables{kIds};
  TextListArg observationUnits{kIds};
  TextListArg observations{kIds};
  TextListArg seasons{kIds};
  TextListArg programs{kIds};
  TextListArg trials{kIds};
  TextListArg observationLevels{"Such as plot."};
  TextArg timestampFrom{"ISO 8601."};
  TextArg timestampTo{"ISO 8601, inclusive."};
  IntegerArg loadLimit = load_limit_arg();
  ObjectArg extraFilters = extra_filters_arg();
};

struct FindImageArgs {
  TextArg alias = alias_arg();
  TextListArg images{kIds};
  TextListArg observationUnits{kIds};
  TextListArg observations{kIds};
  TextListArg studies{kIds};
  TextListArg imageFileNames{kAny};
  TextListArg mimeTypes{kAny};
  TextListArg descriptiveOntologyTerms{kAny};
  IntegerArg loadLimit = load_limit_arg();
  ObjectArg extraFilters = extra_filters_arg();
};

struct BoxArgs {
  Arg<std::optional<double>> minLat{"South.", {.min = -90, .max = 90}};
  Arg<std::optional<double>> maxLat{"North.", {.min = -90, .max = 90}};
  Arg<std::optional<double>> minLon{"West.", {.min = -180, .max = 180}};
  Arg<std::optional<double>> maxLon{"East.", {.min = -180, .max = 180}};
};

struct FindLocationArgs {
  TextArg alias = alias_arg();
  TextListArg locations{kIds};
  TextListArg locationNames{kAny};
  TextListArg countryCodes{"ISO alpha-3."};
  TextListArg countryNames{"In English."};
  TextListArg locationTypes{kAny};
  TextListArg abbreviations{kAny};
  Arg<std::optional<BoxArgs>> bbox{"Degrees."};
  IntegerArg loadLimit = load_limit_arg();
  ObjectArg extraFilters = extra_filters_arg();
};

struct FindVariantArgs {
  TextArg alias = alias_arg();
  TextListArg variantSets{kIds};
  TextListArg variants{kIds};
  TextListArg references{kIds};
  TextArg referenceName{"Chromosome."};
  IntegerArg start{"From 0.", {.min = 0}};
  IntegerArg end{"Not included.", {.min = 1}};
  IntegerArg loadLimit = load_limit_arg();
  ObjectArg extraFilters = extra_filters_arg();
};

struct VariableFindResult {
  Inline<FindResult> found;
  std::vector<brapi::VariableCandidate> ontologyCandidates;
};

struct LocationFindResult {
  Inline<FindResult> found;
  std::string coordinateAxisOrder;
};

// Every finder's arguments have `alias`, `loadLimit` and `extraFilters`.
template <class Args>
FindRequest request_of(const brapi::EntitySpec& entity, const Args& args,
                       const std::vector<brapi::FilterArgument>& filters,
                       const std::vector<brapi::ValueCounter::Field>& counted_fields) {
  return {.entity = &entity,
          .alias = *args.alias,
          .load_limit = *args.loadLimit,
          .extra_filters = *args.extraFilters,
          .filters = filters,
          .counted_fields = counted_fields};
}

FindRequest request_for(const FindStudyArgs& args) {
  return request_of(kStudies, args,
                    {{kStudies["commonCropNames"], *args.crop},
                     {kStudies["studyTypes"], *args.trialTypes},
                     {kStudies["seasonDbIds"], *args.seasons},
                     {kStudies["locationDbIds"], *args.locations},
                     {kStudies["programDbIds"], *args.programs},
                     {kStudies["trialDbIds"], *args.trials},
                     {kStudies["studyNames"], *args.studyNames},
                     {kStudies["active"], *args.active}},
                    {{"programName", "programName additionalInfo.programName"},
                     {"studyType"},
                     {"seasons"},
                     {"locationName"},
                     {"commonCropName"}});
}

FindRequest request_for(const FindGermplasmArgs& args) {
  FindRequest request = request_of(
      kGermplasm, args,
      {{kGermplasm["germplasmNames"], *args.names},
       {kGermplasm["germplasmDbIds"], *args.germplasmDbIds},
       {kGermplasm["germplasmPUIs"], *args.germplasmPUIs},
       {kGermplasm["accessionNumbers"], *args.accessionNumbers},
       {kGermplasm["commonCropNames"], *args.crops},
       {kGermplasm["synonyms"], *args.synonyms},
       {kGermplasm["collections"], *args.collections},
       {kGermplasm["genus"], *args.genus},
       {kGermplasm["species"], *args.species}},
      {{"commonCropName"}, {"genus"}, {"species"}, {"collection"}, {"countryOfOriginCode"}});
  request.prepare = [text = *args.text](const brapi::Connection& connection, brapi::RowQuery& query,
                                        Caveats& caveats, const Work& work) -> Result<bool> {
    if (!TRY(expand_germplasm_filters(connection, query, caveats, work))) return false;
    if (text) restrict_to_text(connection, *text, query, caveats, work);
    return true;
  };
  return request;
}

Result<VariableFindResult> find_variables(BrapiTools& tools, const FindVariableArgs& args,
                                          Call& call) {
  const FindRequest request =
      request_of(kVariables, args,
                 {{kVariables["observationVariableDbIds"], *args.variables},
                  {kVariables["observationVariableNames"], *args.variableNames},
                  {kVariables["observationVariablePUIs"], *args.variablePUIs},
                  {kVariables["traitClasses"], *args.traitClasses},
                  {kVariables["ontologyDbIds"], *args.ontologies},
                  {kVariables["studyDbIds"], *args.studies},
                  {kVariables["methodDbIds"], *args.methods},
                  {kVariables["scaleDbIds"], *args.scales},
                  {kVariables["commonCropNames"], *args.crop}},
                 {{"ontologyDbId", "ontologyDbId ontologyReference.ontologyDbId"},
                  {"traitClass", "trait.traitClass"},
                  {"scaleName", "scale.scaleName"}});
  const auto find_call = TRY(FindCall::begin(tools, call, request));
  brapi::VariableRanking ranking(args.text->value_or(""));
  find_call->on_row = std::bind_front(&brapi::VariableRanking::add, &ranking);
  brapi::FetchedRows rows = TRY(find_call->fetch());
  const std::vector<brapi::VariableCandidate>& best = ranking.best();
  if (best.empty() && *args.text)
    find_call->caveats.warn("No variable fits `text`, which ranks the rows and filters none.");
  FindResult found = TRY(find_call->finish(std::move(rows)));
  std::ranges::stable_sort(found.results, {}, [&](const json::value& row) {
    const std::string id = brapi::text_of(member(row, {"observationVariableDbId"}));
    return std::ranges::find_if(
        best, [&](const auto& one) { return one.observationVariableDbId.value_or("") == id; });
  });
  return VariableFindResult{.found = {std::move(found)}, .ontologyCandidates = best};
}

// Servers are slow to list observations that no study or unit narrows down, so a query that
// matches many of those is cut short.
Result<void> limit_unscoped(const brapi::Connection& connection, brapi::RowQuery& query,
                            const Work& work) {
  constexpr std::int64_t kMostUnscoped = 5000;
  const brapi::Dialect& dialect = connection.dialect();
  if (has_filter(query, "studyDbIds trialDbIds observationUnitDbIds observationDbIds") ||
      (dialect.observations_lack_zeros && has_filter(query, "germplasmDbIds")))
    return {};
  if (std::ranges::any_of(query.filters, [&](const brapi::Filter& filter) {
        return dialect.ignores_filter(query.entity, filter.key);
      })) {
    // The server's count would be of other rows.
    query.max_rows = std::min<std::size_t>(kMostUnscoped, connection.limits().max_rows);
    query.cap_advice = "Name studies or trials to get them all.";
    return {};
  }
  const brapi::RequestPlan plan =
      TRY(plan_requests(connection, kObservations, query.filters)).front();
  const Result<brapi::ListPage> probe =
      fetch_page(*connection.endpoint, plan.listings.front(), {.size = 1}, work);
  if (!probe || probe->total() <= kMostUnscoped) return {};
  query.max_rows = 1;
  query.cap_advice = fmt::format(
      "The server counts {} observations, so only one was fetched. Name studies or trials to get "
      "them all.",
      probe->total().value_or(0));
  return {};
}

// A server judges the times that it is sent. One that is applied here has to be understood here.
Result<void> check_local_time_bounds(const brapi::Dialect& dialect, const brapi::RowQuery& query) {
  for (const brapi::Filter& filter : query.filters) {
    if (!filter.key.starts_with("observationTimeStampRange") ||
        !dialect.ignores_filter(query.entity, filter.key)) {
      continue;
    }
    if (const std::string& time = filter.values.front();
        time.size() < kDayLength || !parse_iso_date(time)) {
      return fail(kInvalidArguments,
                  "The time {} is not an ISO 8601 day or time, such as 2024-07-31 or "
                  "2024-07-31T09:30:00Z.",
                  quote(time));
    }
  }
  return {};
}

FindRequest request_for(const FindObservationArgs& args) {
  FindRequest request =
      request_of(kObservations, args,
                 {{kObservations["studyDbIds"], *args.studies},
                  {kObservations["germplasmDbIds"], *args.germplasm},
                  {kObservations["observationVariableDbIds"], *args.variables},
                  {kObservations["observationUnitDbIds"], *args.observationUnits},
                  {kObservations["observationDbIds"], *args.observations},
                  {kObservations["seasonDbIds"], *args.seasons},
                  {kObservations["programDbIds"], *args.programs},
                  {kObservations["trialDbIds"], *args.trials},
                  {kObservations["observationLevels"], *args.observationLevels},
                  {kObservations["observationTimeStampRangeStart"], *args.timestampFrom},
                  {kObservations["observationTimeStampRangeEnd"], *args.timestampTo}},
                 {{"observationVariableName"},
                  {"studyName"},
                  {"germplasmName"},
                  {"observationLevel", "observationLevel observationLevel.levelName"},
                  {"season"}});
  request.prepare = [](const brapi::Connection& connection, brapi::RowQuery& query,
                       Caveats& caveats, const Work& work) -> Result<bool> {
    TRY(check_local_time_bounds(connection.dialect(), query));
    if (!TRY(expand_observation_filters(connection, query, caveats, work))) return false;
    TRY(limit_unscoped(connection, query, work));
    return true;
  };
  return request;
}

template <class Args>
Result<FindResult> find_by(BrapiTools& tools, const Args& args, Call& call) {
  return TRY(FindCall::begin(tools, call, request_for(args)))->run();
}

Result<FindResult> find_images(BrapiTools& tools, const FindImageArgs& args, Call& call) {
  const FindRequest request = request_of(
      kImages, args,
      {{kImages["imageDbIds"], *args.images},
       {kImages["observationUnitDbIds"], *args.observationUnits},
       {kImages["observationDbIds"], *args.observations},
       {kImages["studyDbIds"], *args.studies},
       {kImages["imageFileNames"], *args.imageFileNames},
       {kImages["mimeTypes"], *args.mimeTypes},
       {kImages["descriptiveOntologyTerms"], *args.descriptiveOntologyTerms}},
      {{"mimeType"}, {"studyName"}, {"observationUnitName"}, {"descriptiveOntologyTerms"}});
  const auto find_call = TRY(FindCall::begin(tools, call, request));
  TRY(expand_image_filters(*find_call->connection, find_call->query, find_call->caveats,
                           call.work()));
  return find_call->run();
}

Result<LocationFindResult> find_locations(BrapiTools& tools, const FindLocationArgs& args,
                                          Call& call) {
  std::vector<std::string> countries = list_of(args.countryCodes);
  for (const std::string& name : list_of(args.countryNames))
    countries.push_back(TRY(brapi::country_code(name)));
  const FindRequest request = request_of(kLocations, args,
                                         {{kLocations["locationDbIds"], *args.locations},
                                          {kLocations["locationNames"], *args.locationNames},
                                          {kLocations["countryCodes"], countries},
                                          {kLocations["locationTypes"], *args.locationTypes},
                                          {kLocations["abbreviations"], *args.abbreviations}},
                                         {{"countryCode"}, {"locationType"}});
  const auto find_call = TRY(FindCall::begin(tools, call, request));
  bool swapped = false;
  if (const std::optional<BoxArgs>& given = *args.bbox;
      given && (*given->minLat || *given->maxLat || *given->minLon || *given->maxLon)) {
    const brapi::BoundingBox world;
    const brapi::BoundingBox box{.south = given->minLat->value_or(world.south),
                                 .north = given->maxLat->value_or(world.north),
                                 .west = given->minLon->value_or(world.west),
                                 .east = given->maxLon->value_or(world.east)};
    if (box.south > box.north)
      return fail(kInvalidArguments, "bbox.minLat is north of bbox.maxLat.");
    restrict_to_box(box, find_call->query, swapped);
  }
  brapi::FetchedRows rows = TRY(find_call->fetch());
  if (swapped) {
    find_call->caveats.warn(
        "These locations are in the box only if the server has latitude and longitude swapped. "
        "Check their countries.");
  }
  return LocationFindResult{.found = {TRY(find_call->finish(std::move(rows)))},
                            .coordinateAxisOrder = swapped ? "swapped" : "spec"};
}

Result<FindResult> find_variants(BrapiTools& tools, const FindVariantArgs& args, Call& call) {
  if (*args.end && *args.start >= *args.end)
    return fail(kInvalidArguments, "start must be less than end.");
  const FindRequest request = request_of(
      kVariants, args,
      {{kVariants["variantSetDbIds"], *args.variantSets},
       {kVariants["variantDbIds"], *args.variants},
       {kVariants["referenceDbIds"], *args.references},
       {kVariants["referenceName"], *args.referenceName},
       {kVariants["start"], *args.start},
       {kVariants["end"], *args.end}},
      {{"variantType"}, {"referenceName"}, {"variantSetDbId", "variantSetDbId variantSetDbIds"}});
  return TRY(FindCall::begin(tools, call, request))->run();
}

}  // namespace

Result<FindRequest> read_find_request(std::string_view entity, const json::object& arguments) {
  if (entity == kStudies.name) return request_for(TRY(read_args<FindStudyArgs>(arguments)));
  if (entity == kGermplasm.name) return request_for(TRY(read_args<FindGermplasmArgs>(arguments)));
  return request_for(TRY(read_args<FindObservationArgs>(arguments)));
}

void add_find_tools(runtime::Registry& registry, BrapiTools& tools) {
  const auto add = [&](std::string_view name, std::string description, auto handler) {
    runtime::ToolInfo info = read_tool_info(name, std::move(description));
    info.background = true;
    registry.add(within_budget(tools, runtime::make_tool(std::move(info), tools, handler)));
  };
  add("find_studies", "Find field studies. Next: brapi_get_study or brapi_load_plots.",
      find_by<FindStudyArgs>);
  add("find_germplasm", "Find lines and accessions. Next: brapi_get_germplasm.",
      find_by<FindGermplasmArgs>);
  add("find_variables",
      "Find measured traits and their scales. Pass their ids to brapi_find_observations.",
      find_variables);
  add("find_observations",
      "Fetch raw observations, then query the dataframe, whose `value` is text: TRY_CAST it. "
      "Name studies or trials. To analyse a trial, use brapi_load_plots.",
      find_by<FindObservationArgs>);
  add("find_images", "Find image records. brapi_get_image shows the pictures.", find_images);
  add("find_locations", "Find field sites. Pass their ids to brapi_find_studies.", find_locations);
  add("find_variants", "Find markers by set or region. Next: brapi_find_genotype_calls.",
      find_variants);
}

}  // namespace labport::tools::breeding
