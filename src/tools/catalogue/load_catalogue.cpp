#include "base/text.h"
#include "catalogue/catalogues.h"
#include "catalogue/cohort_table.h"
#include "tools/catalogue/catalogue_tools.h"
#include "tools/catalogue/saved_cohorts.h"
#include "tools/common/transaction.h"

namespace labport::tools {
namespace {

struct LoadCatalogueArgs {
  Arg<std::string> catalogueId{"From list_catalogues.", {.min = 1}};
  Arg<std::optional<json::object>> sqon{"From build_sqon. The default is every document."};
  Arg<std::vector<std::string>> fields{"Fields, or containers of them. The default is all.",
                                       std::vector<std::string>()};
  NameArg name = dataframe_name_arg();
};

struct CohortResult {
  workspace::Handle dataframe;
  Inline<CaveatKeys> caveats;
};

using NewBuilder = std::function<Result<std::unique_ptr<workspace::DataframeBuilder>>()>;

Result<workspace::DataframePtr> load_cohort(const catalogue::Cohort& cohort,
                                            const catalogue::Index& index,
                                            const NewBuilder& new_builder, workspace::Origin origin,
                                            const Work& work) {
  std::unique_ptr<workspace::DataframeBuilder> builder;
  const auto new_sink = [&]() -> Result<RowSink*> {
    builder.reset();  // So that the rows of an earlier try do not count against the disk limit.
    builder = TRY(new_builder());
    return &builder->rows();
  };
  origin.inputs = index.inputs();
  const Caveats caveats = TRY(write_cohort(cohort, index, new_sink, work));
  return builder->finish(caveats, std::move(origin));
}

Result<CohortResult> load_catalogue(CatalogueTools& tools, const LoadCatalogueArgs& args,
                                    runtime::Call& call) {
  workspace::Transaction& transaction = transaction_of(*tools.workspace, call);
  TRY(workspace::check_new_name(transaction, *args.name));
  const auto source = TRY(tools.catalogues.find(*args.catalogueId, call.work()));
  catalogue::Sqon sqon;
  if (*args.sqon) sqon = TRY(parse_sqon(**args.sqon, "sqon", tools.limits));
  const auto index = TRY(source->open(call.work()));
  const catalogue::Cohort cohort =
      TRY(check_cohort(std::move(sqon), *args.fields, index->schema()));
  TRY(confirm_search(tools, *source, *index, cohort.search, call));
  const auto new_builder = [&] {
    return workspace::DataframeBuilder::begin(transaction, *args.name);
  };
  const auto table = TRY(load_cohort(cohort, *index, new_builder, {}, call.work()));
  return CohortResult{.dataframe = transaction.handle_of(*table), .caveats = table->caveats.keys()};
}

// The catalogue that SQL, which ignores case, means by `name`. Null if there is none.
Result<std::shared_ptr<catalogue::Catalogue>> catalogue_named(CatalogueTools& tools,
                                                              const std::string& name,
                                                              const Work& work) {
  const auto is_named = [&](const std::string& id) { return to_lower(id) == to_lower(name); };
  std::vector<std::string> ids = tools.catalogues.configured_ids();
  if (std::ranges::none_of(ids, is_named)) {
    const catalogue::CatalogueListing listing = tools.catalogues.list(work);
    // Arranger may well have it, so "no such table" would mislead.
    if (listing.arranger_failure) return std::unexpected(*listing.arranger_failure);
    for (const auto& one : listing.catalogues) ids.push_back(one->id());
  }
  std::erase_if(ids, std::not_fn(is_named));
  if (ids.empty()) return nullptr;
  if (ids.size() == 1) return tools.catalogues.find(ids.front(), work);
  return fail(kInvalidArguments, "SQL cannot tell the catalogues {} apart. Load one with a `name`.",
              join(ids, " and "));
}

// A local index is replaced when its files change. Nothing tells when a server's documents do.
bool may_keep_copy(const catalogue::Catalogue& source) {
  return source.back_end() == catalogue::BackEnd::embedded;
}

Result<workspace::DataframePtr> catalogue_as_table(CatalogueTools& tools, runtime::Call& call,
                                                   catalogue::Catalogue& source) {
  workspace::Transaction& transaction = transaction_of(*tools.workspace, call);
  const auto index = TRY(source.open(call.work()));
  auto copy = may_keep_copy(source) ? transaction.find_source_cache(source.id(), index) : nullptr;
  if (copy) return copy;
  const catalogue::Cohort cohort = TRY(check_cohort(catalogue::Sqon(), {}, index->schema()));
  TRY(confirm_search(tools, source, *index, cohort.search, call));
  return load_cohort(
      cohort, *index,
      [&] { return workspace::DataframeBuilder::begin_source_cache(transaction, source.id()); },
      {.tool = "load_catalogue",
       .arguments = {{"catalogueId", source.id()}},
       .cached_source = index},
      call.work());
}

// The lineage has the SQON and not the cohort's name, so a recipe needs no project.
Result<workspace::DataframePtr> cohort_as_table(CatalogueTools& tools, runtime::Call& call,
                                                const SavedCohort& saved) {
  workspace::Transaction& transaction = transaction_of(*tools.workspace, call);
  const std::string place = "the cohort " + quote(saved.name);
  const auto source =
      TRY(tools.catalogues.find(saved.catalogue_id, call.work()).transform_error([&](Error error) {
        error.message.insert(0, fmt::format("The table {} is a saved cohort. ", quote(saved.name)));
        return error;
      }));
  const auto index = TRY(source->open(call.work()));
  catalogue::Cohort cohort =
      TRY(check_cohort(TRY(parse_sqon(saved.sqon, place, tools.limits)), {}, index->schema()));
  TRY(confirm_search(tools, *source, *index, cohort.search, call));
  const bool changed = TRY(recount(tools, saved, *index, cohort.caveats, call.work())).has_changed;
  const json::object arguments{{"catalogueId", source->id()}, {"sqon", saved.sqon}};
  // The warning of a change would be out of date once the cohort is saved again.
  const bool keeps = may_keep_copy(*source) && !changed && !depends_on_time(cohort.search.filter);
  auto copy = keeps ? transaction.find_source_cache(saved.name, index) : nullptr;
  if (copy && copy->lineage->last_step().arguments == arguments) return copy;
  return load_cohort(
      cohort, *index,
      [&] { return workspace::DataframeBuilder::begin_source_cache(transaction, saved.name); },
      {.tool = "load_catalogue", .arguments = arguments, .cached_source = keeps ? index : nullptr},
      call.work());
}

// A catalogue, or else a cohort. Neither an Arranger that is down nor a damaged project hides the
// tables of the other.
Result<workspace::DataframePtr> source_table(CatalogueTools& tools, runtime::Call& call,
                                             const std::string& name) {
  const auto source = catalogue_named(tools, name, call.work());
  if (source && *source) return catalogue_as_table(tools, call, **source);
  const auto cohort = find_cohort(tools, call.caller(), name);
  if (cohort && *cohort) return cohort_as_table(tools, call, **cohort);
  TRY(source);
  TRY(cohort);
  return nullptr;
}

}  // namespace

workspace::Transaction::SourceTables catalogue_tables(CatalogueTools& tools, runtime::Call& call) {
  const auto has = [&tools, &call](const std::string& name) {
    const catalogue::KnownIds known = tools.catalogues.known_ids(call.work());
    return std::ranges::contains(known.ids, to_lower(name), to_lower);
  };
  return {
      .load = std::bind_front(source_table, std::ref(tools), std::ref(call)),
      .has = has,
      .knows_all = [&tools, &call] { return tools.catalogues.known_ids(call.work()).complete; }};
}

void add_load_catalogue(runtime::Registry& registry, CatalogueTools& tools) {
  registry.add(runtime::make_tool(
      {.name = "load_catalogue",
       .description = "Load every document that matches a SQON, however many, as a dataframe. A "
                      "row is a document; objects are STRUCTs, and nested fields "
                      "LISTs to unnest, with all their elements. Dates are in UTC.",
       .effect = runtime::Effect::creates,
       .background = true},
      tools, load_catalogue));
}

}  // namespace labport::tools
