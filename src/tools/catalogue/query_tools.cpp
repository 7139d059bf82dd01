// build_sqon, execute_query and suggest_values.
#include <map>
#include <ranges>

#include "catalogue/nearest_values.h"
#include "catalogue/query.h"
#include "catalogue/sqon/build.h"
#include "catalogue/sqon/describe.h"
#include "runtime/fit_result.h"
#include "runtime/reasons.h"
#include "tools/catalogue/catalogue_tools.h"
#include "tools/catalogue/fit_query_result.h"
#include "tools/catalogue/saved_cohorts.h"

namespace labport::tools {
namespace {

using catalogue::BackEnd;
using runtime::Call;

constexpr std::int64_t kUsualHits = 20;
constexpr std::int64_t kUsualBuckets = 1000;
constexpr std::int64_t kUsualValues = 20;
constexpr std::string_view kIdDoc = "From list_catalogues.";

struct BuildArgs {
  Arg<std::string> catalogueId{kIdDoc, {.min = 1}};
  Arg<std::string> combination{"How the clauses combine.", {.choices = {"and", "or"}}};
  Arg<std::vector<json::object>> clauses{
      "Each is {fieldName, operator, value, negate?}. in, not-in, some-not-in and all take a value "
      "or a list, where \"__missing__\" means no value; gt, gte, lt and lte a number or a date; "
      "between [min, max]. wildcard (* and ?, any case) and fuzzy (misspellings; optional "
      "distance) "
      "take fieldNames, a list, and text. Or a clause is a group {combination, clauses, negate?, "
      "sameElement?}; with sameElement true, one element of a nested field must meet the whole "
      "group.",
      {.min = 1}};
  Arg<std::optional<json::object>> existingSqon{"An earlier SQON, to combine with the clauses."};
};

bool needs_confirmation(const CatalogueTools& tools, const catalogue::Catalogue& catalogue,
                        const Call& call) {
  return call.can_confirm() && (tools.confirmation == Confirmation::always ||
                                (tools.confirmation == Confirmation::arranger &&
                                 catalogue.back_end() == BackEnd::arranger));
}

Result<catalogue::BuiltSqon> build_sqon(CatalogueTools& tools, const BuildArgs& args, Call& call) {
  const auto source = TRY(tools.catalogues.find(*args.catalogueId, call.work()));
  const auto index = TRY(source->open(call.work()));
  const bool may_count = may_count_unasked(tools, *source, call);
  catalogue::BuildRequest request{
      .combination = *catalogue::op_named(*args.combination),
      .clauses = *args.clauses,
      .existing = *args.existingSqon,
      // A request to Arranger needs the user's confirmation, so there only execute_query looks.
      .look_for_values = source->back_end() != BackEnd::arranger,
      .count_valueless = may_count};
  std::map<std::string, SavedCohort> used;
  if (tools.workspace != nullptr) {
    request.cohorts = [&](const std::string& name) -> Result<json::object> {
      const SavedCohort cohort = TRY(cohort_for_clause(tools, call.caller(), name, source->id()));
      return used.try_emplace(cohort.name, cohort).first->second.sqon;
    };
  }
  catalogue::BuiltSqon built =
      TRY(catalogue::build_sqon(request, *index, tools.limits, call.work()));
  Caveats of_cohorts;
  for (const auto& [name, cohort] : used) {
    if (may_count) {
      TRY(recount(tools, cohort, *index, of_cohorts, call.work()));
    } else {
      warn_not_recounted(cohort, kArrangerNeedsConfirmation, of_cohorts);
    }
  }
  std::vector<std::string> notes = of_cohorts.warnings();
  if (built.notes) notes.append_range(*built.notes);
  built.notes = unless_empty(std::move(notes));
  return built;
}

BOOST_DEFINE_FIXED_ENUM_CLASS(QueryType, std::uint8_t, hits, aggregations, both)

struct SortArgs {
  Arg<std::string> fieldName{"The field to sort by.", {.min = 1}};
  Arg<std::optional<catalogue::SortOrder>> order{"asc puts missing values first; otherwise last."};
  Arg<std::optional<catalogue::SortMode>> mode{"Which of a document's several values counts."};
  Arg<std::optional<catalogue::MissingPlace>> missing{"Where documents without a value go."};
};

struct ExecuteArgs {
  Arg<std::string> catalogueId{kIdDoc, {.min = 1}};
  Arg<json::object> sqon{
      R"(From build_sqon, unchanged. For no filter: {"op":"and","content":[]}.)"};
  Arg<QueryType> queryType{"hits gives the total and documents.", QueryType::hits};
  Arg<std::vector<std::string>> fields{"What each hit shows. With none, only the total comes.",
                                       std::vector<std::string>()};
  Arg<std::int64_t> first{"Most hits.", kUsualHits, {.min = 0, .max = 1000}};
  Arg<std::int64_t> offset{"Hits to skip. To page, sort with a unique field last.",
                           0,
                           {.min = 0, .max = catalogue::kResultWindow}};
  Arg<std::optional<std::vector<SortArgs>>> sort{"Sort keys, in order.", {.max = 32}};
  Arg<std::vector<std::string>> aggregationFields{
      "Fields to count by value; numbers and dates give stats.", std::vector<std::string>()};
  Arg<bool> includeMissing{"Add a last bucket, __missing__, for documents with no value.", true};
  Arg<bool> aggregationsFilterThemselves{
      "If false, an aggregation ignores the SQON's conditions on its own field.", false};
  Arg<std::int64_t> bucketLimit{
      "Most buckets for a field.", kUsualBuckets, {.min = 1, .max = 300'000}};
  Arg<std::optional<std::string>> countBy{
      "A field, such as a donor's id. The total and each bucket get `distinct`, its exact count of "
      "values."};
};

struct ExecuteResult {
  std::string catalogueId;
  std::string documentType;
  QueryType queryType{};
  bool executed = false;
  std::string endpoint;
  Inline<catalogue::QueryResult> answer;
  Omittable<std::size_t> nextOffset;  // Only if hits were dropped to fit the result budget.
  Omittable<std::vector<std::string>> notes;
  Omittable<bool> incomplete;
  Omittable<std::string> message;
};

Result<catalogue::QueryRequest> request_of(const ExecuteArgs& args, const CatalogueTools& tools) {
  catalogue::QueryRequest request{
      .sqon = TRY(parse_sqon(*args.sqon, "sqon", tools.limits)),
      .wants_hits = *args.queryType != QueryType::aggregations,
      .wants_aggregations = *args.queryType != QueryType::hits,
      .fields = *args.fields,
      .first = static_cast<std::size_t>(*args.first),
      .offset = static_cast<std::size_t>(*args.offset),
      .aggregation_fields = *args.aggregationFields,
      .include_missing = *args.includeMissing,
      .aggregations_filter_themselves = *args.aggregationsFilterThemselves,
      .bucket_limit = static_cast<std::size_t>(*args.bucketLimit),
      .count_by = *args.countBy};
  for (const SortArgs& key : args.sort->value_or(std::vector<SortArgs>())) {
    request.sort.emplace_back(*key.fieldName, *key.order, *key.mode, *key.missing);
  }
  return request;
}

Result<ExecuteResult> execute_query(CatalogueTools& tools, const ExecuteArgs& args, Call& call) {
  const auto source = TRY(tools.catalogues.find(*args.catalogueId, call.work()));
  catalogue::QueryRequest request = TRY(request_of(args, tools));
  const auto index = TRY(source->open(call.work()));
  const catalogue::Query query = TRY(check_query(std::move(request), index->schema()));
  const catalogue::CatalogueInfo info = TRY(source->info(call.work()));
  ExecuteResult execution{.catalogueId = source->id(),
                          .documentType = info.document_type,
                          .queryType = *args.queryType,
                          .endpoint = info.endpoint};
  const Result<void> consent = confirm_search(tools, *source, *index, query.search, call);
  if (!consent && consent.error().is(runtime::kUserDeclined)) {
    execution.message = "The user did not confirm, so the query was not run. Ask what to change.";
    return execution;
  }
  TRY(consent);
  Caveats found;
  execution.answer = {TRY(run_query(query, *index, found, call.work()))};
  // What was cut is said first, so that many other notes cannot crowd it out.
  Caveats caveats;
  execution.nextOffset = fit_query_result(execution.answer.fields,
                                          {.bytes = runtime::budget_for_items(call),
                                           .cut_hits = *args.first <= kUsualHits,
                                           .cut_buckets = *args.bucketLimit <= kUsualBuckets,
                                           .offset = query.search.offset},
                                          caveats);
  caveats.append(found);
  execution.notes = unless_empty(caveats.warnings());
  execution.incomplete = incomplete_key(caveats, call);
  execution.executed = true;
  return execution;
}

struct SuggestArgs {
  Arg<std::string> catalogueId{kIdDoc, {.min = 1}};
  Arg<std::string> fieldName{"A keyword or boolean field.", {.min = 1}};
  Arg<std::optional<std::string>> text{"What the user said. Without it, the commonest come first."};
  Arg<std::int64_t> limit{"Most values.", kUsualValues, {.min = 1, .max = 1000}};
};

struct ValueCount {
  std::string value;
  std::int64_t count = 0;
};

struct Suggestions {
  std::vector<ValueCount> values;
  std::size_t distinctCount = 0;
  bool truncated = false;
  Omittable<std::vector<std::string>> notes;
  Omittable<bool> incomplete;
};

Result<Suggestions> suggest_values(CatalogueTools& tools, const SuggestArgs& args, Call& call) {
  const auto index =
      TRY(TRY(tools.catalogues.find(*args.catalogueId, call.work()))->open(call.work()));
  std::vector<catalogue::Bucket> values =
      TRY(values_of(*index, *TRY(index->schema().leaf(*args.fieldName)), call.work()));
  const auto limit = static_cast<std::size_t>(*args.limit);
  Suggestions result{.distinctCount = values.size()};
  if (*args.text) values = TRY(nearest_values(values, **args.text, limit, call.work()));
  for (catalogue::Bucket& one : values | std::views::take(limit)) {
    result.values.emplace_back(std::move(one.key), one.documents);
  }
  Caveats caveats;
  if (const auto bytes = runtime::budget_for_items(call); bytes && *args.limit <= kUsualValues) {
    const std::size_t found = result.values.size();
    runtime::keep_items_that_fit(result.values, *bytes);
    if (runtime::cut_to_fit(result.values, *bytes) || result.values.size() < found) {
      result.truncated = true;
      caveats.warn("The values were cut to fit this result. A limit above 20 gives them whole.");
    }
  }
  for (const Caveat& caveat : index->caveats.all()) {
    if (caveat.columns.empty() || std::ranges::contains(caveat.columns, *args.fieldName)) {
      caveats.add(caveat);
    }
  }
  result.truncated |= result.values.size() < result.distinctCount;
  result.notes = unless_empty(caveats.warnings());
  result.incomplete = incomplete_key(caveats, call);
  return result;
}

}  // namespace

bool may_count_unasked(const CatalogueTools& tools, const catalogue::Catalogue& catalogue,
                       const Call& call) {
  return catalogue.back_end() != BackEnd::arranger || !needs_confirmation(tools, catalogue, call);
}

Result<void> confirm_search(const CatalogueTools& tools, const catalogue::Catalogue& catalogue,
                            const catalogue::Index& index, const catalogue::Search& search,
                            Call& call) {
  if (!needs_confirmation(tools, catalogue, call)) return {};
  return call.confirm(fmt::format("Search {} for this? {}\n\n{}", catalogue.id(),
                                  describe(search.filter), TRY(index.request_text(search))));
}

void add_query_tools(runtime::Registry& registry, CatalogueTools& tools) {
  registry.add(runtime::make_tool(
      {.name = "build_sqon",
       .description =
           "Build a checked SQON filter from clauses, with a summary to read back to the "
           "user. Take names and operators from get_catalogue_fields, read the notes, and "
           "pass the sqon to execute_query unchanged."},
      tools, build_sqon));
  registry.add(runtime::make_tool(
      {.name = "execute_query",
       .description = "Count, list or aggregate the documents that match a SQON from build_sqon. "
                      "Hits hold all of a nested field's elements, matching or not. Odd characters "
                      "in keys may become _. Pass on the notes."},
      tools, execute_query));
}

void add_suggest_values(runtime::Registry& registry, CatalogueTools& tools) {
  registry.add(
      runtime::make_tool({.name = "suggest_values",
                          .description = "List a field's values with their counts, nearest to some "
                                         "text first. Use it to check a spelling."},
                         tools, suggest_values));
}

}  // namespace labport::tools
