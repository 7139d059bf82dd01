// The tools and resources that describe the catalogues, their fields and the SQON grammar.
#include <algorithm>
#include <limits>

#include "base/dates.h"
#include "base/text.h"
#include "catalogue/sqon/grammar.h"
#include "catalogue/unicode_text.h"
#include "runtime/fit_result.h"
#include "tools/catalogue/catalogue_tools.h"
#include "tools/catalogue/saved_cohorts.h"

namespace labport::tools {
namespace {

using catalogue::CatalogueInfo;
using runtime::Call;

struct NoArgs {};

struct CataloguePaths {
  std::string graphql;
  std::string introspection;
  Omittable<std::string> fields;
};

struct CatalogueFailure {
  std::string code;
  std::string message;
};

struct CatalogueEntry {
  Omittable<std::string> description;
  std::string documentType;
  CataloguePaths paths;
  std::string status;
  Omittable<CatalogueFailure> error;
};

struct CatalogueList {
  std::map<std::string, CatalogueEntry> catalogues;
  Omittable<std::vector<std::string>> notes;
  Omittable<bool> incomplete;
};

// Shortens the descriptions, if the list has more than `bytes`. Returns whether it did.
bool shorten_descriptions(CatalogueList& list, std::size_t bytes) {
  if (runtime::json_bytes(list) <= bytes) return false;
  for (auto& [id, entry] : list.catalogues) {
    if (!entry.description) continue;
    entry.description = shorten(*entry.description, bytes / 4 / list.catalogues.size());
  }
  return true;
}

Result<CatalogueList> describe_catalogues(const catalogue::CatalogueListing& listing,
                                          Caveats& caveats, Call& call) {
  CatalogueList list;
  if (listing.arranger_failure) {
    if (listing.catalogues.empty()) return std::unexpected(*listing.arranger_failure);
    caveats.add_missing_rows("Arranger's catalogues are left out: " +
                             listing.arranger_failure->message);
  }
  for (const auto& one : listing.catalogues) {
    const Result<CatalogueInfo> reached = one->info(call.work());
    const CatalogueInfo info = reached.value_or(CatalogueInfo::from_config(one->id(), {}));
    CatalogueEntry& entry = list.catalogues[one->id()] = {
        .description = info.description,
        .documentType = info.document_type,
        .paths = {.graphql = info.endpoint, .introspection = "/introspection/" + one->id()}};
    if (info.endpoint == "/graphql") entry.paths.fields = "/introspection/fields";
    if (info.failure)
      entry.error = CatalogueFailure{std::string(catalogue::kBackEndFailed.id), *info.failure};
    if (!reached)
      entry.error =
          CatalogueFailure{std::string(reached.error().reason.id), reached.error().message};
    entry.status = entry.error ? "failed" : "available";
  }
  TRY(call.work().check());
  if (const auto bytes = runtime::budget_for_items(call);
      bytes && shorten_descriptions(list, *bytes)) {
    caveats.warn("Descriptions were shortened to fit. get_catalogue_fields gives each whole.");
  }
  list.notes = unless_empty(caveats.warnings());
  list.incomplete = incomplete_key(caveats, call);
  return list;
}

Result<CatalogueList> list_catalogues(CatalogueTools& tools, const NoArgs& /*args*/, Call& call) {
  Caveats caveats;
  return describe_catalogues(tools.catalogues.list(call.work()), caveats, call);
}

struct ListWithCohortsArgs {
  Arg<std::int64_t> offset{"Pass nextOffset for more cohorts.", 0, {.min = 0}};
};

struct ListWithCohorts {
  Inline<CatalogueList> catalogues;
  Inline<CohortPage> cohorts;
};

Result<ListWithCohorts> list_with_cohorts(CatalogueTools& tools, const ListWithCohortsArgs& args,
                                          Call& call) {
  const catalogue::CatalogueListing listing = tools.catalogues.list(call.work());
  Caveats caveats;
  CatalogueList list = TRY(describe_catalogues(listing, caveats, call));
  const std::size_t budget =
      runtime::budget_for_items(call).value_or(std::numeric_limits<std::size_t>::max());
  CohortPage page =
      TRY(list_cohorts(tools, listing, static_cast<std::size_t>(*args.offset),
                       budget - std::min(budget, runtime::json_bytes(list)), caveats, call));
  list.notes = unless_empty(caveats.warnings());
  return ListWithCohorts{.catalogues = {std::move(list)}, .cohorts = {std::move(page)}};
}

struct ServerInventory {
  std::size_t catalogCount = 0;
  std::map<std::string, CatalogueEntry> catalogs;
  std::string mode;
  std::string sqonSchemaPath = "/introspection/sqon";
  std::string status;
};

Result<std::string> read_inventory(CatalogueTools& tools, Call& call) {
  const CatalogueList list = TRY(list_catalogues(tools, {}, call));
  const bool whole = !list.notes && std::ranges::none_of(list.catalogues, [](const auto& one) {
    return one.second.error.has_value();
  });
  return to_text(
      to_json(ServerInventory{.catalogCount = list.catalogues.size(),
                              .catalogs = list.catalogues,
                              .mode = list.catalogues.size() == 1 ? "single" : "multiple",
                              .status = whole ? "healthy" : "degraded"}));
}

Result<json::object> get_sqon_schema(CatalogueTools& /*tools*/, const NoArgs& /*args*/,
                                     Call& /*call*/) {
  return catalogue::sqon_grammar();
}

struct FieldsArgs {
  Arg<std::string> catalogueId{"From list_catalogues.", {.min = 1}};
  Arg<std::optional<std::string>> text{"Only fields whose name holds this, in any case."};
  Arg<std::int64_t> offset{"Pass nextOffset to go on.", 0, {.min = 0}};
};

struct FieldDescription {
  std::string displayName;
  std::string type;
  std::optional<std::string> unit;
  std::optional<bool> isArray;
};

struct FieldsMeta {
  bool authFiltered = false;
};

struct CatalogueFields {
  std::string catalogId;
  Omittable<std::string> description;
  std::string documentType;
  std::string generatedAt;
  FieldsMeta meta;
  std::map<std::string, std::vector<std::string>> operators;
  std::map<std::string, FieldDescription> fields;
  Omittable<std::size_t> fieldCount;  // On all pages. Only if this page does not hold them all.
  Omittable<std::size_t> nextOffset;
  Omittable<std::vector<std::string>> notes;
  Omittable<bool> incomplete;
};

// In the order of the schema.
std::vector<const catalogue::Field*> fields_holding(const catalogue::Schema& schema,
                                                    std::string_view text) {
  const std::u32string wanted = catalogue::folded_case(text);
  std::vector<const catalogue::Field*> fields;
  for (const catalogue::Field& field : schema.fields()) {
    if (catalogue::folded_case(field.name).contains(wanted) ||
        catalogue::folded_case(field.display_name).contains(wanted)) {
      fields.push_back(&field);
    }
  }
  return fields;
}

Result<CatalogueFields> get_catalogue_fields(CatalogueTools& tools, const FieldsArgs& args,
                                             Call& call) {
  const auto source = TRY(tools.catalogues.find(*args.catalogueId, call.work()));
  const auto index = TRY(source->open(call.work()));
  const CatalogueInfo info = TRY(source->info(call.work()));
  CatalogueFields result{.catalogId = source->id(),
                         .description = info.description,
                         .documentType = info.document_type,
                         .generatedAt = iso_time(std::chrono::system_clock::now()),
                         .meta = {index->filtered_by_sign_in}};
  const auto fields = fields_holding(index->schema(), args.text->value_or(""));
  for (const catalogue::Field* field : fields) result.operators[field->type] = operators_of(*field);
  const std::optional<std::size_t> budget = runtime::budget_for_items(call);
  std::size_t bytes = runtime::json_bytes(result);
  for (auto next = static_cast<std::size_t>(*args.offset); next < fields.size(); ++next) {
    const catalogue::Field& field = *fields[next];
    FieldDescription description{.displayName = field.display_name,
                                 .type = field.type,
                                 .unit = field.unit,
                                 .isArray = field.is_array};
    bytes += runtime::json_bytes(field.name) + runtime::json_bytes(description);
    if (budget && bytes > *budget && !result.fields.empty()) {
      result.nextOffset = next;
      break;
    }
    result.fields[field.name] = std::move(description);
  }
  if (result.fields.size() < fields.size()) result.fieldCount = fields.size();
  Caveats caveats;
  if (result.nextOffset) {
    caveats.warn(fmt::format(
        "Only {} of the {} fields fit. Call again with offset {}, or narrow them with `text`.",
        result.fields.size(), fields.size(), *result.nextOffset));
  }
  caveats.append(index->caveats);
  result.notes = unless_empty(caveats.warnings());
  result.incomplete = incomplete_key(caveats, call);
  return result;
}

// The template, or with an id the resource of that one catalogue.
runtime::Resource fields_resource(CatalogueTools& tools, const std::string& id) {
  return {
      .uri = "arranger://introspection/catalog/" + (id.empty() ? "{catalogueId}" : id),
      .name = id.empty() ? "catalogue_fields" : id + "_fields",
      .description = "A catalogue's fields, with their types and operators.",
      .mime_type = "application/json",
      .read = [&tools, id](const runtime::NamedValues& values, Call& call) -> Result<std::string> {
        FieldsArgs args;
        *args.catalogueId = id.empty() ? values.at("catalogueId") : id;
        return to_text(to_json(TRY(get_catalogue_fields(tools, args, call))));
      },
      .complete =
          [&tools](std::string_view, std::string_view prefix, const Caller&) {
            std::vector<std::string> ids = tools.catalogues.configured_ids();
            std::erase_if(ids, [&](const std::string& one) { return !one.starts_with(prefix); });
            return ids;
          }};
}

}  // namespace

void add_introspection(runtime::Registry& registry, CatalogueTools& tools) {
  const runtime::ToolInfo listing{
      .name = "list_catalogues",
      .description =
          "List the catalogues, and whether each is available. Next: get_catalogue_fields."};
  registry.add(tools.workspace != nullptr ? runtime::make_tool(listing, tools, list_with_cohorts)
                                          : runtime::make_tool(listing, tools, list_catalogues));
  runtime::Tool grammar = runtime::make_tool(
      {.name = "get_sqon_schema",
       .description =
           "Get the schema of SQON, the filter language. To write one, call build_sqon."},
      tools, get_sqon_schema);
  // This output schema is built by hand, because no struct member can be named `$schema`.
  grammar.output_schema = [] {
    json::object schema{{"type", "object"}};
    json::object& keys = schema["properties"].emplace_object();
    for (const auto& [key, value] : catalogue::sqon_grammar()) {
      keys[key] = json::object{{"type", value.is_string() ? "string" : "object"}};
    }
    return schema;
  };
  registry.add(std::move(grammar));
  registry.add(
      runtime::make_tool({.name = "get_catalogue_fields",
                          .description = "Get a catalogue's fields, with their types, units and "
                                         "operators. Call it before build_sqon."},
                         tools, get_catalogue_fields));
  registry.add(runtime::Resource{.uri = "arranger://introspection/server",
                                 .name = "catalogues",
                                 .description = "The catalogues on this server, and their health.",
                                 .mime_type = "application/json",
                                 .read = [&tools](const runtime::NamedValues&, Call& call) {
                                   return read_inventory(tools, call);
                                 }});
  registry.add(
      runtime::Resource{.uri = "arranger://introspection/sqon",
                        .name = "sqon_schema",
                        .description = "The JSON Schema and operators of SQON.",
                        .mime_type = "application/json",
                        .read = [](const runtime::NamedValues&, Call&) -> Result<std::string> {
                          return to_text(catalogue::sqon_grammar());
                        }});
  for (const std::string& id : tools.catalogues.configured_ids()) {
    registry.add(fields_resource(tools, id));
  }
  registry.add(fields_resource(tools, ""));
}

}  // namespace labport::tools
