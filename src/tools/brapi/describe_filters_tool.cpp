// brapi_describe_filters and its resources.
#include <algorithm>

#include "base/text.h"
#include "brapi/query/entities.h"
#include "brapi/reasons.h"
#include "tools/brapi/common.h"

namespace labport::tools::breeding {
namespace {

using brapi::MatchKind;

std::vector<std::string> endpoints() {
  std::vector<std::string> names;
  for (const brapi::EntitySpec& entity : brapi::all_entities()) {
    if (entity.described) names.emplace_back(entity.name);
  }
  return names;
}

struct DescribeArgs {
  Arg<std::string> endpoint{"The list.", {.choices = endpoints()}};
};

struct FilterReport {
  std::string name;
  std::string type;
  std::string description;
  std::string example;
};

struct FilterList {
  std::string endpoint;
  std::int64_t filterCount = 0;
  std::vector<FilterReport> filters;
  std::string specReference = "https://brapi.org/specification";
  std::vector<std::string> availableEndpoints = endpoints();
};

FilterReport report_of(const brapi::FilterSpec& spec) {
  switch (spec.match) {
    case MatchKind::flag:
      return {.type = "boolean", .description = "True or false.", .example = "true"};
    case MatchKind::not_before:
      return {.type = "date", .description = "At or after this time.", .example = "2024-06-01"};
    case MatchKind::not_after:
      return {.type = "date", .description = "At or before this time.", .example = "2024-09-30"};
    case MatchKind::ends_after:
      return {.type = "integer", .description = "The region's start, from 0.", .example = "1000"};
    case MatchKind::starts_before:
      return {
          .type = "integer", .description = "The region's end, not included.", .example = "5000"};
    case MatchKind::id:
    case MatchKind::season:
      return {.type = "string[]",
              .description = "Any of these ids, exactly.",
              .example = R"(["12", "13"])"};
    case MatchKind::name:
    case MatchKind::species:
    case MatchKind::chromosome:
      break;
  }
  if (spec.key == spec.get)
    return {.type = "string", .description = "This text, in any case.", .example = "name"};
  return {
      .type = "string[]", .description = "Any of these, in any case.", .example = R"(["name"])"};
}

Result<FilterList> filter_list_of(const std::string& endpoint) {
  const brapi::EntitySpec entity = brapi::entity_named(endpoint);
  if (!entity.described) {
    return fail(brapi::kUnknownEndpoint, "{} is not one of {}.", quote(endpoint),
                join(endpoints(), ", "));
  }
  FilterList found{.endpoint = endpoint};
  for (const brapi::FilterSpec& spec : entity.filters) {
    FilterReport& report = found.filters.emplace_back(report_of(spec));
    report.name = spec.key;
    if (spec.row_paths.empty())
      report.description += " Rows do not show it, so it cannot be verified.";
    // The replaced server lists these in the singular, and either spelling is taken.
    const bool singular =
        spec.key == "familyCodes" ||
        (endpoint == "variables" && (spec.key == "commonCropNames" || spec.key == "studyDbIds"));
    if (singular)
      report = {.name = std::string(spec.get),
                .type = "string",
                .description = report.description,
                .example = "12"};
  }
  for (const char* key : {"page", "pageSize"}) {
    found.filters.emplace_back(key, "integer",
                               "Only for brapi_raw_get: a finder fetches every page.", "1");
  }
  found.filterCount = std::ssize(found.filters);
  return found;
}

Result<FilterList> describe(BrapiTools& /*tools*/, const DescribeArgs& args, Call& /*call*/) {
  return filter_list_of(*args.endpoint);
}

}  // namespace

void add_describe_filters_tool(runtime::Registry& registry, BrapiTools& tools) {
  registry.add(
      runtime::make_tool({.name = "brapi_describe_filters",
                          .description = "List an endpoint's filters, when a brapi_find tool "
                                         "lacks one. Pass them in its extraFilters.",
                          .immediate = true},
                         tools, describe));
  for (const std::string& name : endpoints()) {
    registry.add(json_resource(
        "brapi://filters/" + name, "brapi-filters-" + name,
        fmt::format("The filters of /{}.", name),
        [name](const std::string& /*id*/, Call& /*call*/) { return filter_list_of(name); }));
  }
  registry.add(
      json_resource("brapi://filters/{endpoint}", "brapi-filters", "The filters of an endpoint.",
                    [](const std::string& name, Call& /*call*/) { return filter_list_of(name); }));
}

}  // namespace labport::tools::breeding
