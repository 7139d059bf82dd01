#include "brapi/genotypes/matrix_lookups.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <ranges>

#include "base/text.h"
#include "brapi/lookup_caveats.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kMostVariantsAskedById = 10'000;
constexpr std::size_t kSamplesAskedAtOnce = 1000;
constexpr std::size_t kMostSamplesAskedOneByOne = 50;
constexpr std::size_t kLargestCallSetPage = 100'000;

template <class Item>
boost::unordered_flat_map<std::string_view, Item*> index_by_id(std::vector<Item>& items) {
  boost::unordered_flat_map<std::string_view, Item*> index;
  for (Item& item : items) index.emplace(item.id, &item);
  return index;
}

// Takes the rows of a look-up. Returns the caveats that say why rows are missing, if any are.
Result<Caveats> look_up(const Connection& connection, const RowQuery& query,
                        const std::function<void(const json::object&)>& take, const Work& work) {
  if (!connection.can_list(query.entity)) return Caveats();
  const auto take_row = [&](const json::object& row) -> Result<void> {
    take(row);
    return {};
  };
  const Result<FetchedRows> found = find_rows(connection, query, take_row, work);
  TRY(work.check());
  Caveats causes;
  if (!found) {
    causes.add(
        {.severity = Severity::missing_rows, .kind = "page_failed", .text = found.error().message});
  }
  Caveats named;
  named.append(found ? only_missing_rows(found->caveats) : causes,
               fmt::format("Looking up {}", query.entity));
  return named;
}

using CallSetsBySample = std::map<std::string, std::vector<CallSet*>>;

Result<Caveats> fetch_sample_germplasm(const Connection& connection, CallSetsBySample samples,
                                       const Work& work) {
  const auto take = [&](const json::object& row) {
    const auto sample = samples.find(text_at(row, "sampleDbId"));
    if (sample == samples.end()) return;
    for (CallSet* call_set : sample->second) call_set->germplasm = text_at(row, "germplasmDbId");
    samples.erase(sample);
  };
  // A GET names one sample, so the server's whole list takes far fewer requests.
  if (samples.size() > kMostSamplesAskedOneByOne && !connection.can_search("samples")) {
    RowQuery all = query_for("samples", {});
    all.max_rows = std::max(connection.limits().max_rows, samples.size());
    TRY(look_up(connection, all, take, work));
  }
  Caveats causes;
  while (!samples.empty() && causes.empty()) {
    json::array ids;
    for (const std::string& id : samples | std::views::keys | std::views::take(kSamplesAskedAtOnce))
      ids.emplace_back(id);
    causes = TRY(look_up(connection, query_for("samples", {{"sampleDbIds", ids}}), take, work));
    for (const json::value& id : ids) samples.erase(text_of(id));
  }
  return causes;
}

}  // namespace

Result<void> fetch_variant_positions(const Connection& connection, const std::string& variant_set,
                                     CallMatrix& matrix, const Work& work) {
  if (matrix.variants.empty()) return {};
  const auto variants = index_by_id(matrix.variants);
  json::object filters{{"variantSetDbIds", variant_set}};
  // A capped matrix may be a small part of its set.
  if (matrix.capped && connection.can_search("variants") &&
      variants.size() <= kMostVariantsAskedById) {
    json::array& ids = filters["variantDbIds"].emplace_array();
    for (const VariantRow& variant : matrix.variants) ids.emplace_back(variant.id);
  }
  RowQuery query = query_for("variants", filters);
  query.max_rows = std::max(connection.limits().max_rows, 2 * variants.size());
  const auto take = [&](const json::object& row) {
    if (const auto variant = variants.find(text_at(row, "variantDbId")); variant != variants.end())
      variant->second->site = position_of_variant(row);
  };
  const Caveats causes = TRY(look_up(connection, query, take, work));
  const auto lost = std::ranges::count_if(matrix.variants, [](const VariantRow& variant) {
    return !variant.site.position || variant.site.chromosome.empty();
  });
  if (lost > 0) {
    matrix.caveats.warn(fmt::format("{} variants have no known chromosome or position.", lost));
    matrix.caveats.append(causes);
  }
  if (std::ranges::any_of(matrix.variants, [](const VariantRow& variant) {
        return variant.site.counted_from_one;
      })) {
    matrix.caveats.warn(
        "The server's start and end show that it counts from 1, against the standard, so start is "
        "the position.");
  }
  return {};
}

Result<void> fetch_call_set_germplasm(const Connection& connection, const std::string& variant_set,
                                      CallMatrix& matrix, const Work& work) {
  if (matrix.call_sets.empty()) return {};
  const auto call_sets = index_by_id(matrix.call_sets);
  RowQuery query = query_for("callsets", {{"variantSetDbIds", variant_set}});
  query.max_rows = std::max(connection.limits().max_rows, 2 * call_sets.size());
  // Some servers send all call sets on every page, which looks like a cut list if they just fill
  // it.
  query.page_size =
      std::max(connection.limits().page_size, std::min(call_sets.size() + 1, kLargestCallSetPage));
  CallSetsBySample samples;
  const auto take = [&](const json::object& row) {
    const auto found = call_sets.find(text_at(row, "callSetDbId"));
    if (found == call_sets.end()) return;
    CallSet& call_set = *found->second;
    if (call_set.name.empty()) call_set.name = text_at(row, "callSetName");
    const std::vector<std::string> lines =
        texts_at(row, entity_named("callsets").filter("germplasmDbIds")->row_paths);
    if (!lines.empty()) {
      call_set.germplasm = lines.front();
    } else if (const auto sample = unless_blank(text_at(row, "sampleDbId"))) {
      samples[*sample].push_back(&call_set);
    }
  };
  Caveats causes = TRY(look_up(connection, query, take, work.silent()));
  causes.append(TRY(fetch_sample_germplasm(connection, std::move(samples), work.silent())));
  const auto unknown = std::ranges::count(matrix.call_sets, "", &CallSet::germplasm);
  if (unknown == 0) return {};
  std::string text = fmt::format(
      "The germplasm of {} call sets is not known, so their germplasmDbId is NULL.", unknown);
  if (!causes.empty()) text += ' ' + join(causes.warnings(), " ");
  matrix.caveats.add({.text = std::move(text), .columns = {"germplasmDbId"}});
  return {};
}

}  // namespace labport::brapi
