// brapi_get_study, brapi_get_germplasm and the resources for single records.
#include "base/parallel.h"
#include "brapi/pedigree/relatives.h"
#include "brapi/query/count_rows.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"
#include "tools/brapi/common.h"
#include "tools/brapi/result_budget.h"

namespace labport::tools::breeding {
namespace {

using brapi::Connection;

struct StudyArgs {
  Arg<std::string> studyDbId{"From brapi_find_studies.", {.min = 1}};
  TextArg alias = alias_arg();
};

struct StudyReport {
  std::string alias;
  json::object study;
  Omittable<json::object> program;
  Omittable<json::object> trial;
  Omittable<json::object> location;
  Omittable<std::int64_t> observationCount;
  Omittable<std::int64_t> observationUnitCount;
  Omittable<std::int64_t> variableCount;
  Inline<CaveatKeys> caveats;
};

struct GermplasmArgs {
  Arg<std::string> germplasmDbId{"From brapi_find_germplasm.", {.min = 1}};
  TextArg alias = alias_arg();
};

struct GermplasmReport {
  std::string alias;
  json::object germplasm;
  std::vector<json::object> parents;
  std::vector<json::object> attributes;
  Omittable<std::int64_t> studyCount;
  std::int64_t directParentCount = 0;
  Omittable<std::int64_t> directDescendantCount;
  Inline<CaveatKeys> caveats;
};

struct VariableReport {
  std::string alias;
  json::object variable;
};

using Lookup = std::function<Result<void>(Caveats&)>;

// Runs the look-ups side by side, and gives all their caveats.
Result<Inline<CaveatKeys>> run_lookups(const std::vector<Lookup>& lookups) {
  std::vector<Caveats> parts(lookups.size());
  TRY(parallel_for(lookups.size(), lookups.size(),
                   [&](std::size_t i) { return lookups[i](parts[i]); }));
  Caveats all;
  for (const Caveats& part : parts) all.append(part);
  return all.keys();
}

Lookup count_lookup(const Connection& connection, std::string_view entity, json::object filters,
                    Omittable<std::int64_t>& count, const Work& work) {
  return [&, entity, filters = std::move(filters)](Caveats& caveats) -> Result<void> {
    count = TRY(count_rows(connection, entity, filters, caveats, work));
    return {};
  };
}

Result<StudyReport> get_study(BrapiTools& tools, const StudyArgs& args, Call& call) {
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  const Work& work = call.work();
  StudyReport report{.alias = connection->alias(),
                     .study = TRY(get_record(*connection, "studies", *args.studyDbId,
                                             brapi::kStudyNotFound, work))};
  const auto related = [&](std::string_view entity, const std::vector<std::string>& ids,
                           Omittable<json::object>& to, Caveats& caveats) -> Result<void> {
    if (ids.empty()) return {};
    Result<json::object> record = get_record(*connection, entity, ids.front(), brapi::kNotFound,
                                             work, brapi::RequestKind::best_effort);
    if (!record)
      return caveats.warn_unless_cancelled(record.error(), fmt::format("its record in {}", entity));
    to = *std::move(record);
    return {};
  };
  const json::object scope{{"studyDbIds", *args.studyDbId}};
  report.caveats = TRY(run_lookups(
      {[&](Caveats& caveats) -> Result<void> {
         std::vector<std::string> programs =
             brapi::texts_at(report.study, "programDbId additionalInfo.programDbId");
         const std::vector<std::string> trials = brapi::texts_at(report.study, "trialDbId");
         if (!connection->dialect().program_stands_for_trial || trials != programs)
           TRY(related("trials", trials, report.trial, caveats));
         // In the standard only the trial names the program.
         if (report.trial) programs.append_range(brapi::texts_at(*report.trial, "programDbId"));
         return related("programs", programs, report.program, caveats);
       },
       [&](Caveats& caveats) {
         return related("locations", brapi::texts_at(report.study, "locationDbId"), report.location,
                        caveats);
       },
       count_lookup(*connection, "observations", scope, report.observationCount, work),
       count_lookup(*connection, "observationunits", scope, report.observationUnitCount, work),
       count_lookup(*connection, "variables", scope, report.variableCount, work)}));
  return report;
}

// The parents or progeny of one line. Nothing, with a caveat if it matters, if they cannot be read.
Result<std::optional<std::vector<json::object>>> relatives_of(const Connection& connection,
                                                              const std::string& id,
                                                              brapi::RelativeKind link,
                                                              Caveats& caveats, const Work& work) {
  brapi::RelativesLookup relatives(connection, link, caveats, work);
  if (!relatives.is_offered()) {
    if (link == brapi::RelativeKind::parents)
      caveats.warn("The server lists no endpoint for pedigrees, so the parents are not known.");
    return std::nullopt;
  }
  TRY(relatives.fetch({id}, 1));
  if (const auto* found = relatives.of(id)) return *found;
  return std::nullopt;
}

Result<void> read_attributes(const Connection& connection, const std::string& id,
                             std::vector<json::object>& attributes, Caveats& caveats,
                             const Work& work) {
  const auto take = [&](const json::object& row) -> Result<void> {
    json::object& attribute = attributes.emplace_back(brapi::detached_copy(row));
    if (attribute.contains("value"))
      attribute.emplace("attributeValue", brapi::text_at(row, "value"));
    return {};
  };
  if (connection.offers("germplasm/{}/attributes")) {
    const brapi::ListRequest listing{.path = brapi::path_of("germplasm", id) + "/attributes"};
    const auto paged =
        fetch_all_pages(*connection.endpoint, {&listing, 1},
                        {.page_size = connection.limits().page_size,
                         .max_rows = connection.limits().inline_rows,
                         .cap_advice = "Raise BRAPI_LOAD_LIMIT for more.",
                         .take =
                             [&](json::value& row) {
                               return row.is_object() ? take(row.get_object()) : Result<void>();
                             }},
                        work);
    if (!paged) return caveats.warn_unless_cancelled(paged.error(), "its attributes");
    caveats.append(paged->caveats, "Attributes");
  } else if (connection.can_list("attributevalues")) {
    brapi::RowQuery query = brapi::query_for("attributevalues", {{"germplasmDbIds", id}});
    query.max_rows = connection.limits().inline_rows;
    query.cap_advice = "Raise BRAPI_LOAD_LIMIT for more.";
    const auto found = find_rows(connection, query, take, work);
    if (!found) return caveats.warn_unless_cancelled(found.error(), "its attributes");
    caveats.append(found->caveats, "Attributes");
  }
  return {};
}

Result<GermplasmReport> get_germplasm(BrapiTools& tools, const GermplasmArgs& args, Call& call) {
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  const Work work = call.work().silent();
  const std::string& id = *args.germplasmDbId;
  GermplasmReport report{
      .alias = connection->alias(),
      .germplasm = TRY(get_record(*connection, "germplasm", id, brapi::kGermplasmNotFound, work))};
  report.caveats = TRY(run_lookups(
      {[&](Caveats& caveats) -> Result<void> {
         report.parents =
             TRY(relatives_of(*connection, id, brapi::RelativeKind::parents, caveats, work))
                 .value_or(std::vector<json::object>());
         report.directParentCount = std::ssize(report.parents);
         return {};
       },
       [&](Caveats& caveats) -> Result<void> {
         const auto progeny =
             TRY(relatives_of(*connection, id, brapi::RelativeKind::progeny, caveats, work));
         if (!progeny) return {};
         // A child of selfing is listed for both roles.
         std::set<std::string> children;
         for (const json::object& child : *progeny)
           children.insert(brapi::text_at(child, "germplasmDbId") + '\0' +
                           brapi::text_at(child, "germplasmName"));
         report.directDescendantCount = std::ssize(children);
         return {};
       },
       [&](Caveats& caveats) {
         return read_attributes(*connection, id, report.attributes, caveats, work);
       },
       count_lookup(*connection, "studies", {{"germplasmDbIds", id}}, report.studyCount, work)}));
  return report;
}

Result<VariableReport> get_variable(BrapiTools& tools, const std::string& id, Call& call) {
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, {}, call));
  return VariableReport{.alias = connection->alias(),
                        .variable = TRY(get_record(*connection, "variables", id,
                                                   brapi::kVariableNotFound, call.work()))};
}

}  // namespace

void add_record_tools(runtime::Registry& registry, BrapiTools& tools) {
  registry.add(within_budget(
      tools, runtime::make_tool(
                 read_tool_info("get_study",
                                "Get one study with its program, trial, location and sizes. "
                                "Next: brapi_load_plots."),
                 tools, get_study)));
  registry.add(within_budget(
      tools,
      runtime::make_tool(read_tool_info("get_germplasm",
                                        "Get one line with its parents and attributes. Next: "
                                        "brapi_walk_pedigree or brapi_germplasm_performance."),
                         tools, get_germplasm)));
  registry.add(json_resource("brapi://study/{studyDbId}", "brapi-study",
                             "A study of the default connection.",
                             [&tools](const std::string& id, Call& call) {
                               StudyArgs args;
                               *args.studyDbId = id;
                               return get_study(tools, args, call);
                             }));
  registry.add(json_resource("brapi://germplasm/{germplasmDbId}", "brapi-germplasm",
                             "A line of the default connection.",
                             [&tools](const std::string& id, Call& call) {
                               GermplasmArgs args;
                               *args.germplasmDbId = id;
                               return get_germplasm(tools, args, call);
                             }));
  registry.add(json_resource(
      "brapi://variable/{observationVariableDbId}", "brapi-variable",
      "A variable of the default connection.",
      [&tools](const std::string& id, Call& call) { return get_variable(tools, id, call); }));
}

}  // namespace labport::tools::breeding
