#include "brapi/genotypes/text_fields.h"

#include <algorithm>
#include <map>
#include <set>

namespace labport::brapi {

std::string safe_field(std::string_view text, std::string_view if_empty,
                       std::string_view also_banned) {
  std::string safe(text.empty() ? if_empty : text);
  std::ranges::replace_if(
      safe, [&](char c) { return static_cast<unsigned char>(c) <= ' ' || also_banned.contains(c); },
      '_');
  return safe;
}

std::string chromosome_field(const VariantPosition& site) {
  return safe_field(site.chromosome, "0", ",<>=\"#");
}

std::vector<std::string> sample_fields(const std::vector<CallSet>& call_sets,
                                       std::string_view reserved) {
  std::set<std::string> taken;
  for (const CallSet& call_set : call_sets) taken.insert(call_set.id);
  std::vector<std::string> names;
  for (const CallSet& call_set : call_sets) {
    std::string name = safe_field(call_set.id, "_");
    if (name == reserved) name += '_';
    while (name != call_set.id && !taken.insert(name).second) name += '_';
    names.push_back(std::move(name));
  }
  return names;
}

std::vector<const VariantRow*> in_genome_order(const std::vector<VariantRow>& variants) {
  std::map<std::string, std::size_t> ranks;
  std::vector<std::tuple<std::size_t, std::int64_t, const VariantRow*>> places;
  places.reserve(variants.size());
  for (const VariantRow& variant : variants) {
    const auto rank = ranks.try_emplace(chromosome_field(variant.site), ranks.size()).first;
    places.emplace_back(rank->second, variant.site.position.value_or(0), &variant);
  }
  std::ranges::sort(places);
  std::vector<const VariantRow*> sorted;
  sorted.reserve(places.size());
  for (const auto& place : places) sorted.push_back(std::get<const VariantRow*>(place));
  return sorted;
}

}  // namespace labport::brapi
