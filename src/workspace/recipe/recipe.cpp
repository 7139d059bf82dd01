#include "workspace/recipe/recipe.h"

#include <array>
#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "workspace/reasons.h"
#include "workspace/recipe/recorded_steps.h"

namespace labport::workspace {
namespace {

constexpr std::string_view kRecipeFormat = "labport-recipe";
constexpr int kRecipeVersion = 1;

// With a line for each item, so that two recipes can be compared with diff.
std::string list_on_lines(const json::array& items) {
  std::vector<std::string> lines;
  for (const json::value& item : items) lines.push_back("\n    " + to_text(item));
  return fmt::format("[{}{}]", join(lines, ","), lines.empty() ? "" : "\n  ");
}

Result<TableIdentity> read_identity(const json::object& recipe) {
  const auto damaged = fail(kInvalidRecipe, "The recipe's `result` is damaged.");
  const json::object* result = object_at(recipe, "result");
  if (result == nullptr) return damaged;
  const auto rows = member(*result, "rows").try_to_number<std::int64_t>();
  const auto digest = string_at(*result, "digest");
  const auto ordered_digest = string_at(*result, "ordered_digest");
  const auto float_count = member(*result, "float_count").try_to_number<std::int64_t>();
  const auto float_sum = member(*result, "float_sum").try_to_number<double>();
  if (!rows || !digest || !ordered_digest || !float_count || !float_sum) return damaged;
  // Any numbers would be within the rounding of an infinite sum.
  if (!std::isfinite(*float_sum)) return damaged;
  TableIdentity identity{.fingerprint = {.rows = *rows,
                                         .digest = std::string(*digest),
                                         .ordered_digest = std::string(*ordered_digest),
                                         .float_count = *float_count,
                                         .float_sum = *float_sum}};
  for (const json::value& column : array_at(*result, "columns")) {
    const json::string* name = member(column, {"name"}).if_string();
    const json::string* type = member(column, {"type"}).if_string();
    if (name == nullptr || type == nullptr) return damaged;
    identity.columns.emplace_back(std::string(*name), std::string(*type));
  }
  if (identity.columns.empty()) return damaged;
  return identity;
}

}  // namespace

std::string recipe_text(const json::array& steps, const TableIdentity& result,
                        const Caveats& caveats) {
  json::object identity = to_json(result.fingerprint).as_object();
  identity["columns"] = to_json(result.columns);
  return fmt::format(R"({{
  "format": "{}",
  "version": {},
  "steps": {},
  "result": {},
  "warnings": {},
  "incomplete": {}
}}
)",
                     kRecipeFormat, kRecipeVersion, list_on_lines(steps), to_text(identity),
                     list_on_lines(to_json(caveats.unmerged_warnings()).as_array()),
                     caveats.incomplete());
}

Result<Recipe> read_recipe(const SourceFile& file) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20U;
  constexpr std::size_t kMostDepth = kDefaultJsonDepth + 4;  // A call's arguments, in a step.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::string name = quote(file.name());
  if (file.stamp().size > kMostBytes) {
    return fail(kInvalidRecipe, "{} is no recipe: it has more than {} bytes.", name, kMostBytes);
  }
  std::string text = TRY(file.read_text(0, kMostBytes));
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  const Result<json::value> parsed = parse_json(text, kMostDepth);
  if (!parsed) return fail(kInvalidRecipe, "{} is no recipe. {}", name, parsed.error().message);
  const json::object* recipe = parsed->if_object();
  if (recipe == nullptr || string_at(*recipe, "format") != kRecipeFormat) {
    return fail(kInvalidRecipe, R"({} is no recipe: it lacks "format": "{}".)", name,
                kRecipeFormat);
  }
  const auto version = member(*recipe, "version").try_to_number<std::int64_t>();
  if (!version || *version < 1) return fail(kInvalidRecipe, "{} has no `version` number.", name);
  if (*version > kRecipeVersion) {
    Error error =
        fail(kInvalidRecipe, "{} is a recipe of version {}, and this labport reads version {}.",
             name, *version, kRecipeVersion)
            .error();
    error.reason.hint = "Replay it with a newer labport.";
    return std::unexpected(std::move(error));
  }
  const json::array* steps = member(*recipe, "steps").if_array();
  Lineage::Ptr lineage = TRY(lineage_from_steps(steps != nullptr ? *steps : json::array()));
  return Recipe{.lineage = std::move(lineage), .result = TRY(read_identity(*recipe))};
}

Result<void> check_replayable(const LineageStep& step) {
  constexpr auto kReadingFamilies =
      std::to_array<std::string_view>({"load_", "analyze_", "brapi_find_", "brapi_load_"});
  constexpr auto kReadingTools = std::to_array<std::string_view>(
      {"dataframe_query", "compare_groups", "brapi_federated_find", "brapi_walk_pedigree",
       "brapi_build_phenotype_matrix", "brapi_export_genotype_matrix", "brapi_raw_get",
       "brapi_raw_search", "brapi_get_study", "brapi_get_germplasm", "brapi_germplasm_performance",
       "brapi_server_info"});
  const auto is_family = [&](std::string_view start) { return step.tool.starts_with(start); };
  if (!std::ranges::contains(kReadingTools, step.tool) &&
      std::ranges::none_of(kReadingFamilies, is_family)) {
    return fail(kCannotReplay, "A step calls {}, which is not a tool that only reads.",
                quote(step.tool));
  }
  if (step.arguments.contains("filename")) {
    return fail(kCannotReplay, "A step calls {} with `filename`, which writes a file.",
                quote(step.tool));
  }
  return {};
}

Result<TableIdentity> identify(Transaction& transaction, const Dataframe& dataframe) {
  const TableFile table{.name = "t", .path = dataframe.file->path(), .columns = dataframe.columns};
  WorkerPool::Lease worker =
      TRY(transaction.lease_worker(transaction.config().limits.load_timeout));
  return worker.ask(IdentifyTable{{.sql = "FROM t", .tables = {table}}});
}

}  // namespace labport::workspace
