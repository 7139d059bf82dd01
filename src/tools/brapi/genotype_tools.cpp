#include "tools/brapi/genotype_tools.h"

#include "brapi/row_fields.h"
#include "tools/brapi/find_call.h"
#include "tools/brapi/result_budget.h"

namespace labport::tools::breeding {
namespace {

struct FindCallsArgs {
  TextArg alias = alias_arg();
  TextArg variantSetDbId{"One set."};
  TextListArg variantSetDbIds{"Or several."};
  TextListArg germplasmDbIds{"Any of."};
  TextListArg callSetDbIds{"Any of."};
  TextListArg variantDbIds{"Any of."};
  TextArg callFormat{"No effect.", {.choices = {"VCF", "FLAPJACK", "DARTSEQ", "JSON"}}};
  IntegerArg loadLimit = load_limit_arg();
};

struct CallFindResult {
  Inline<FindResult> found;
  brapi::CallFormat callFormatting;
};

// Gives a row of /calls the standard's spelling, and makes genotype.values a list of text.
json::object with_standard_call(json::object call, const brapi::Dialect& dialect) {
  if (json::value* value = call.if_contains("genotypeValue");
      value != nullptr && value->is_string())
    *value = standard_spelling(value->get_string(), dialect);
  json::value* genotype = call.if_contains("genotype");
  if (genotype == nullptr || !genotype->is_object()) return call;
  const auto values = as_list(member(*genotype, {"values"}));
  json::array texts;
  for (const json::value& value : values) {
    // Several values are the alleles of one call.
    const std::string text = brapi::text_of(value);
    texts.emplace_back(values.size() == 1 ? standard_spelling(text, dialect) : text);
  }
  if (!texts.empty()) genotype->get_object()["values"] = std::move(texts);
  return call;
}

// Passes on a row of the allele matrix as rows of /calls.
Result<void> take_as_calls(const brapi::VariantCalls& row, const brapi::TakeRow& take) {
  for (std::size_t i = 0; i < row.calls.size(); ++i) {
    json::object call{{"callSetDbId", row.call_sets[i]},
                      {"variantDbId", row.variant},
                      {"genotypeValue", row.calls[i]}};
    if (!row.variant_set.empty()) call["variantSetDbId"] = row.variant_set;
    TRY(take(call));
  }
  return {};
}

Result<CallFindResult> find_genotype_calls(BrapiTools& tools, const FindCallsArgs& args,
                                           Call& call) {
  std::vector<std::string> sets = list_of(args.variantSetDbIds);
  if (*args.variantSetDbId) sets.push_back(**args.variantSetDbId);
  using brapi::kCalls;
  const auto find_call = TRY(
      FindCall::begin(tools, call,
                      {.entity = &kCalls,
                       .alias = *args.alias,
                       .load_limit = *args.loadLimit,
                       .filters = {{kCalls["variantSetDbIds"], sets},
                                   {kCalls["callSetDbIds"], *args.callSetDbIds},
                                   {kCalls["variantDbIds"], *args.variantDbIds}},
                       .counted_fields = {{"callSetName"}, {"variantName"}, {"variantSetDbId"}}}));
  if (args.callFormat->value_or("JSON") != "JSON") {
    find_call->caveats.warn(
        "callFormat has no effect, as BrAPI has none for calls. brapi_export_genotype_matrix "
        "writes VCF.");
  }
  const brapi::CallQuery query{.variant_sets = sets,
                               .germplasm = list_of(args.germplasmDbIds),
                               .call_sets = list_of(args.callSetDbIds),
                               .variants = list_of(args.variantDbIds),
                               .max_calls = find_call->connection->limits().max_calls};
  const brapi::Dialect& dialect = find_call->connection->dialect();
  const brapi::TakeRow take = [&](const json::object& row) {
    warn_if_dosage(brapi::text_of_call(row), dialect, find_call->caveats);
    return find_call->take(with_standard_call(row, dialect));
  };
  const brapi::CallTakers takers{.call = take, .variant = [&](const brapi::VariantCalls& row) {
                                   return take_as_calls(row, take);
                                 }};
  const brapi::FetchedCalls found =
      TRY(find_calls(*find_call->connection, query, takers, call.work()));
  return CallFindResult{
      .found = {TRY(find_call->finish(static_cast<const brapi::FetchedRows&>(found)))},
      .callFormatting = found.format};
}

}  // namespace

brapi::DecodeOptions decode_options(const IntegerArg& ploidy, const TextArg& dosage_allele) {
  using brapi::DosageAllele;
  return {.ploidy = ploidy->transform([](std::int64_t count) { return static_cast<int>(count); }),
          .dosage_allele = dosage_allele->transform([](const std::string& name) {
            return name.starts_with("ref") ? DosageAllele::reference : DosageAllele::alternate;
          })};
}

brapi::CallQuery whole_set_query(const brapi::Connection& connection,
                                 const std::string& variant_set, const TextListArg& germplasm,
                                 const IntegerArg& max_calls) {
  const std::size_t limit = connection.limits().max_loaded_calls;
  const auto wanted = static_cast<std::size_t>(max_calls->value_or(kMaxSafeInteger));
  return {.variant_sets = {variant_set},
          .germplasm = list_of(germplasm),
          .max_calls = std::min(wanted, limit),
          .refuse_more = wanted > limit,
          .prefer_matrix = true};
}

void add_genotype_tools(runtime::Registry& registry, BrapiTools& tools) {
  registry.add(within_budget(
      tools,
      runtime::make_tool(read_tool_info("find_genotype_calls",
                                        "Fetch some genotype calls, a row each; give a filter. For "
                                        "a whole set, use brapi_load_genotypes."),
                         tools, find_genotype_calls)));
  add_load_genotypes_tool(registry, tools);
  add_export_genotypes_tool(registry, tools);
}

}  // namespace labport::tools::breeding
