#include "catalogue/back_end.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace labport::catalogue {

About About::from_config(const std::string& id, const json::object& config) {
  About about{.document_type = std::string(string_at(config, "documentType").value_or("document")),
              .endpoint = fmt::format("/{}/graphql", id)};
  if (const auto text = string_at(config, "description")) about.description = *text;
  return about;
}

void keep_first_buckets(Facet& facet, std::vector<Bucket> buckets, std::size_t limit) {
  facet.distinct = buckets.size();
  const auto end = buckets.begin() + static_cast<std::ptrdiff_t>(std::min(limit, buckets.size()));
  std::ranges::partial_sort(buckets, end, [](const Bucket& a, const Bucket& b) {
    return std::tie(b.entries, a.key) < std::tie(a.entries, b.key);
  });
  buckets.erase(end, buckets.end());
  facet.buckets = std::move(buckets);
}

Search probing_search(const std::vector<Probe>& probes) {
  Search search{.filter = {.form = Filter::Form::any}, .facets_filter_themselves = true};
  for (const Probe& probe : probes) {
    Filter& leaf = search.filter.children.emplace_back(Filter::Form::leaf);
    leaf.field = search.facets.emplace_back(probe.field);
    for (const std::string& text : probe.values) {
      leaf.operands.push_back({.given = json::string(text), .text = text});
    }
  }
  return search;
}

std::vector<Probe> absent_values(std::vector<Probe> probes, const std::vector<Facet>& facets) {
  for (auto&& [probe, facet] : std::views::zip(probes, facets)) {
    std::set<std::string_view> keys;
    for (const Bucket& bucket : facet.buckets) keys.insert(bucket.key);
    std::erase_if(probe.values, [&](const std::string& value) { return keys.contains(value); });
  }
  return probes;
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
