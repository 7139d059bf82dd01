#include <algorithm>

#include "base/text.h"
#include "brapi/genotypes/genotype_tables.h"
#include "brapi/genotypes/matrix_lookups.h"
#include "brapi/reasons.h"
#include "tools/brapi/genotype_files.h"
#include "tools/brapi/genotype_tools.h"
#include "tools/brapi/result_budget.h"
#include "tools/brapi/result_table.h"

namespace labport::tools::breeding {
namespace {

struct ExportArgs {
  TextArg alias = alias_arg();
  TextListArg germplasmDbIds{"Default: all."};
  Arg<std::string> variantSetDbId = variant_set_arg();
  Arg<std::string> format{"Only vcf is valid VCF. plink is diploid.",
                          {.choices = {"plink", "vcf", "vcf-lite", "matrix-json"}}};
  TextArg filename{"Writes the whole set to new vcf or plink files."};
  IntegerArg maxCalls{"Lowers the cap; keeps long text inline.", {.min = 1}};
  IntegerArg maxColumns{"Lowers the cap on variants.", {.min = 1}};
  TextArg dosageAllele = dosage_allele_arg();
  IntegerArg ploidy = ploidy_arg();
};

struct MatrixExport {
  std::string alias;
  std::string format;
  std::int64_t rowCount = 0;
  std::int64_t columnCount = 0;
  std::map<std::string, std::string> variantColumnLegend;
  Omittable<std::map<std::string, std::string>> callSetNames;
  brapi::CallFormat callFormatting;
  workspace::Handle dataframe;
  Omittable<std::vector<GenotypeFile>> files;
  Omittable<std::string> vcf;
  Omittable<std::string> ped;
  Omittable<std::string> map;
  bool truncated = false;
  Inline<CaveatKeys> caveats;
};

brapi::WriteText appending_to(Omittable<std::string>& text) {
  return [&whole = text.emplace()](std::string_view part) -> Result<void> {
    whole += part;
    return {};
  };
}

// A file would outlive the warning, and keep its name from a second try that may well succeed.
Result<void> refuse_failed_requests(const Caveats& caveats) {
  for (const Caveat& caveat : caveats.all()) {
    if (caveat.kind == "page_failed" || caveat.kind == "filter_value_failed")
      return fail(brapi::kUnavailable, "No file was written, as a request failed. {}", caveat.text);
  }
  return {};
}

// One call of the tool.
class GenotypeExport {
 public:
  GenotypeExport(BrapiTools& tools, const ExportArgs& args, Call& call,
                 const brapi::Connection& connection)
      : args_(args), work_(call.work()), connection_(connection), table_(tools, connection, call) {}

  Result<MatrixExport> as_text() {
    const brapi::Limits& limits = connection_.limits();
    brapi::CallQuery query = call_query();
    query.max_calls = lowered(limits.max_calls, args_.maxCalls);
    query.refuse_more = false;
    brapi::CallMatrix calls = TRY(fetch(query, limits.max_columns));
    MatrixExport result = result_for(calls);
    TRY(write_wide_table(calls, *TRY(table_.begin())));
    std::vector<std::string> variants;
    variants.reserve(calls.variants.size());
    for (const brapi::VariantRow& variant : calls.variants) variants.push_back(variant.id);
    for (const brapi::CallSet& call_set : calls.call_sets) {
      if (call_set.name.empty() || call_set.name == call_set.id) continue;
      if (!result.callSetNames) result.callSetNames.emplace();
      result.callSetNames->emplace(call_set.id, call_set.name);
    }
    TRY(finish(result, TRY(add_text(std::move(calls), result))));
    for (std::size_t column = brapi::kCallSetColumns; std::string& variant : variants)
      result.variantColumnLegend[table_.column_name(column++)] = std::move(variant);
    return result;
  }

  Result<MatrixExport> as_files(GenotypeFiles files) {
    brapi::CallMatrix calls = TRY(fetch(call_query(), kMaxSafeInteger));
    TRY(refuse_failed_requests(calls.caveats));
    if (calls.variants.empty()) {
      return fail(brapi::kNotFound, "No file was written. {}", join(calls.caveats.warnings(), " "));
    }
    MatrixExport result = result_for(calls);
    TRY(write_call_set_table(calls.call_sets, *TRY(table_.begin())));
    brapi::GenotypeMatrix matrix = TRY(decode(std::move(calls)));
    work_.report({.stage = "writing"});
    TRY(*args_.format == "vcf"
            ? write_vcf(matrix, files.writer(0, work_))
            : write_plink(matrix, files.writer(0, work_), files.writer(1, work_)));
    TRY(finish(result, matrix.caveats));
    TRY(work_.check());
    result.files = TRY(std::move(files).publish());
    return result;
  }

 private:
  static std::size_t lowered(std::size_t cap, const IntegerArg& wanted) {
    return std::min(static_cast<std::size_t>(wanted->value_or(kMaxSafeInteger)), cap);
  }

  [[nodiscard]] brapi::CallQuery call_query() const {
    return whole_set_query(connection_, *args_.variantSetDbId, args_.germplasmDbIds,
                           args_.maxCalls);
  }

  [[nodiscard]] Result<brapi::CallMatrix> fetch(const brapi::CallQuery& query,
                                                std::size_t max_variants) const {
    brapi::CallMatrix calls =
        TRY(fetch_call_matrix(connection_, query, lowered(max_variants, args_.maxColumns), work_));
    remove_partly_fetched(calls);
    if (*args_.format != "matrix-json")
      TRY(fetch_variant_positions(connection_, *args_.variantSetDbId, calls, work_));
    TRY(fetch_call_set_germplasm(connection_, *args_.variantSetDbId, calls, work_));
    remove_other_germplasm(calls, query.germplasm);
    return calls;
  }

  [[nodiscard]] Result<brapi::GenotypeMatrix> decode(brapi::CallMatrix calls) const {
    return decode_genotypes(std::move(calls), connection_.dialect(),
                            decode_options(args_.ploidy, args_.dosageAllele), work_);
  }

  // Returns the caveats of the calls, with those of the format.
  Result<Caveats> add_text(brapi::CallMatrix calls, MatrixExport& result) const {
    if (*args_.format == "vcf-lite") TRY(write_vcf_lite(calls, appending_to(result.vcf)));
    if (*args_.format == "vcf-lite" || *args_.format == "matrix-json") {
      for (const std::string& call : calls.spellings)
        warn_if_dosage(call, connection_.dialect(), calls.caveats);
      return std::move(calls.caveats);
    }
    brapi::GenotypeMatrix matrix = TRY(decode(std::move(calls)));
    TRY(*args_.format == "vcf"
            ? write_vcf(matrix, appending_to(result.vcf))
            : write_plink(matrix, appending_to(result.ped), appending_to(result.map)));
    return std::move(matrix.caveats);
  }

  [[nodiscard]] MatrixExport result_for(const brapi::CallMatrix& calls) const {
    return {.alias = connection_.alias(),
            .format = *args_.format,
            .rowCount = std::ssize(calls.call_sets),
            .columnCount = std::ssize(calls.variants),
            .callFormatting = calls.format};
  }

  Result<void> finish(MatrixExport& result, const Caveats& caveats) {
    result.dataframe = TRY(table_.finish(caveats));
    result.truncated = caveats.incomplete();
    result.caveats = caveats.keys();
    return {};
  }

  const ExportArgs& args_;
  const Work& work_;
  const brapi::Connection& connection_;
  ResultTable table_;
};

Result<MatrixExport> export_matrix(BrapiTools& tools, const ExportArgs& args, Call& call) {
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  GenotypeExport exporting(tools, args, call, *connection);
  if (!*args.filename) return exporting.as_text();
  if (*args.format != "vcf" && *args.format != "plink") {
    return fail(kInvalidArguments,
                "filename is for the formats vcf and plink. For a table, export the dataframe.");
  }
  const std::vector<std::string> endings = *args.format == "vcf"
                                               ? std::vector<std::string>{".vcf"}
                                               : std::vector<std::string>{".ped", ".map"};
  return exporting.as_files(
      TRY(GenotypeFiles::create(transaction_of(tools.workspace, call), **args.filename, endings)));
}

}  // namespace

void add_export_genotypes_tool(runtime::Registry& registry, BrapiTools& tools) {
  runtime::ToolInfo info =
      read_tool_info("export_genotype_matrix",
                     "Make a call set by variant dataframe, and VCF or PLINK as text or files.");
  info.background = true;
  if (tools.workspace.config().export_directory) info.effect = runtime::Effect::creates;
  registry.add(
      within_budget(tools, runtime::make_tool(std::move(info), tools, export_matrix),
                    [](const json::object& arguments) { return arguments.contains("maxCalls"); }));
}

}  // namespace labport::tools::breeding
