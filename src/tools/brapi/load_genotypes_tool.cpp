#include <limits>

#include "brapi/genotypes/genotype_tables.h"
#include "brapi/genotypes/matrix_lookups.h"
#include "tools/brapi/genotype_tools.h"
#include "tools/brapi/result_budget.h"
#include "tools/brapi/result_table.h"

namespace labport::tools::breeding {
namespace {

struct LoadGenotypesArgs {
  TextArg alias = alias_arg();
  Arg<std::string> variantSetDbId = variant_set_arg();
  TextListArg germplasmDbIds{"Default: all."};
  IntegerArg maxCalls{"Keeps only the first.", {.min = 1}};
  TextArg dosageAllele = dosage_allele_arg();
  IntegerArg ploidy = ploidy_arg();
  NameArg name{"Of calls; variants is NAME_variants."};
};

struct LoadedGenotypes {
  std::string alias;
  workspace::Handle calls;
  workspace::Handle variants;
  std::int64_t callSetCount = 0;
  bool truncated = false;
  Inline<CaveatKeys> caveats;
};

Result<LoadedGenotypes> load_genotypes(BrapiTools& tools, const LoadGenotypesArgs& args,
                                       Call& call) {
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  // Both tables are begun first, so that a name in use is refused before anything is fetched.
  ResultTable calls(tools, *connection, call);
  ResultTable variants(tools, *connection, call);
  RowSink& call_rows = *TRY(calls.begin(*args.name));
  RowSink& variant_rows = *TRY(
      variants.begin(args.name->transform([](const auto& name) { return name + "_variants"; })));

  const std::string& set = *args.variantSetDbId;
  brapi::CallMatrix fetched = TRY(fetch_call_matrix(
      *connection, whole_set_query(*connection, set, args.germplasmDbIds, args.maxCalls),
      std::numeric_limits<std::size_t>::max(), call.work()));
  TRY(fetch_variant_positions(*connection, set, fetched, call.work()));
  const Caveats variant_caveats = fetched.caveats;
  TRY(fetch_call_set_germplasm(*connection, set, fetched, call.work()));
  remove_other_germplasm(fetched, list_of(args.germplasmDbIds));
  brapi::GenotypeMatrix matrix =
      TRY(decode_genotypes(std::move(fetched), connection->dialect(),
                           decode_options(args.ploidy, args.dosageAllele), call.work()));

  TRY(write_call_table(matrix, call_rows, call.work()));
  TRY(write_variant_table(matrix.variants, variant_rows));
  return LoadedGenotypes{.alias = connection->alias(),
                         .calls = TRY(calls.finish(matrix.caveats)),
                         .variants = TRY(variants.finish(variant_caveats)),
                         .callSetCount = std::ssize(matrix.call_sets),
                         .truncated = matrix.caveats.incomplete(),
                         .caveats = matrix.caveats.keys()};
}

}  // namespace

void add_load_genotypes_tool(runtime::Registry& registry, BrapiTools& tools) {
  runtime::ToolInfo info = read_tool_info(
      "load_genotypes",
      "Load a whole variant set as dataframes: calls (with germplasmDbId, genotype, and dosage of "
      "alternate alleles) and variants.");
  info.background = true;
  registry.add(within_budget(tools, runtime::make_tool(std::move(info), tools, load_genotypes)));
}

}  // namespace labport::tools::breeding
