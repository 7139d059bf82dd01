#include "catalogue/back_end.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace labport::catalogue {

CatalogueInfo CatalogueInfo::from_config(const std::string& id, const json::object& config) {
  CatalogueInfo info{
      .document_type = std::string(string_at(config, "documentType").value_or("document")),
      .endpoint = fmt::format("/{}/graphql", id)};
  if (const auto text = string_at(config, "description")) info.description = *text;
  return info;
}

void keep_first_buckets(Facet& facet, std::vector<Bucket> buckets, std::size_t limit) {
  facet.distinct = buckets.size();
  const auto end = buckets.begin() + static_cast<std::ptrdiff_t>(std::min(limit, buckets.size()));
  std::ranges::partial_sort(buckets, end, [](const Bucket& a, const Bucket& b) {
    return std::tie(b.documents, a.key) < std::tie(a.documents, b.key);
  });
  buckets.erase(end, buckets.end());
  facet.buckets = std::move(buckets);
}

Search value_check_search(const std::vector<ValueCheck>& value_checks) {
  Search search{.filter = {.form = Filter::Form::any}, .facets_filter_themselves = true};
  for (const ValueCheck& check : value_checks) {
    Filter& leaf = search.filter.children.emplace_back(Filter::Form::leaf);
    leaf.field = search.facets.emplace_back(check.field);
    for (const std::string& text : check.values) {
      leaf.operands.push_back({.given = json::string(text), .text = text});
    }
  }
  return search;
}

std::vector<ValueCheck> absent_values(std::vector<ValueCheck> value_checks,
                                      const std::vector<Facet>& facets) {
  for (auto&& [check, facet] : std::views::zip(value_checks, facets)) {
    std::set<std::string_view> keys;
    for (const Bucket& bucket : facet.buckets) keys.insert(bucket.key);
    std::erase_if(check.values, [&](const std::string& value) { return keys.contains(value); });
  }
  return value_checks;
}

bool refuses_case_insensitive(std::string_view cause) {
  return cause.contains("does not support [case_insensitive]");
}

std::unexpected<Error> cluster_too_old() {
  return fail(
      kUnsupportedQuery,
      "A wildcard needs Elasticsearch 7.10 or later, or OpenSearch, and this cluster is "
      "older: it refuses case_insensitive. Use `in` with * in the value, where case matters.");
}

std::optional<Stats> read_stats(const json::value& reply) {
  const auto number = [&](std::string_view key) -> std::optional<double> {
    const json::value& value = member(reply, {key});
    return value.is_number() ? std::optional(value.to_number<double>()) : std::nullopt;
  };
  const auto count = read_count(member(reply, {"count"}));
  if (!count) return std::nullopt;
  return Stats{.min = number("min"),
               .max = number("max"),
               .avg = number("avg"),
               .sum = number("sum").value_or(0),
               .count = *count};
}

std::optional<std::int64_t> read_count(const json::value& reply) {
  const auto count = reply.try_to_number<std::int64_t>();
  return count ? std::optional(*count) : std::nullopt;
}

}  // namespace labport::catalogue
