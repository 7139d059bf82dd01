#include "brapi/query/filter_spellings.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

Alternatives trials_or_programs(const Filter& filter) {
  const bool by_id = filter.key == "trialDbIds";
  Alternatives all;
  for (const std::string& value : filter.values) {
    all.push_back({{filter.spec->get, value}});
    all.push_back({{by_id ? "programDbId" : "programName", value}});
  }
  return all;
}

Alternatives names_with_wildcards(const Filter& filter) {
  Alternatives all;
  for (const std::string& name : filter.values) {
    json::object& parameters = all.emplace_back(json::object{{filter.spec->get, name}});
    if (name.contains('*')) parameters["matchMethod"] = "wildcard";
  }
  return all;
}

// Each species with and without its genus. None if a genus is not known.
Alternatives species_both_ways(const Filter& filter, const Filters& filters) {
  const auto given = std::ranges::find(filters, "genus", &Filter::key);
  Alternatives all;
  for (const std::string& value : filter.values) {
    const std::string_view species = trim(value);
    all.push_back({{"species", species}});
    if (const std::size_t space = species.find(' '); space != std::string_view::npos) {
      all.push_back({{"species", species.substr(space + 1)}});
    } else if (given == filters.end()) {
      return {};
    }
    if (given == filters.end()) continue;
    for (const std::string& genus : given->values)
      all.push_back({{"species", fmt::format("{} {}", trim(genus), species)}});
  }
  return all;
}

Alternatives puis_or_ids(const Filter& filter, std::string_view id_mark) {
  Alternatives all;
  for (const std::string& pui : filter.values) {
    all.push_back({{filter.spec->get, pui}});
    const std::size_t mark = pui.find(id_mark);
    if (mark == std::string::npos) continue;
    const std::string rest = pui.substr(mark + id_mark.size());
    all.push_back({{"germplasmDbId", rest.substr(0, rest.find('/'))}});
  }
  return all;
}

}  // namespace

std::optional<Alternatives> spellings_in_get(const Dialect& dialect, const EntitySpec& entity,
                                             const Filter& filter, const Filters& filters) {
  if (filter.spec == nullptr || filter.local) return std::nullopt;
  if (entity.name == "studies" && dialect.program_stands_for_trial &&
      has_word("trialDbIds trialNames", filter.key))
    return trials_or_programs(filter);
  if (entity.name != "germplasm") return std::nullopt;
  if (filter.key == "germplasmNames" && dialect.takes_match_method &&
      std::ranges::any_of(filter.values, [](const auto& name) { return name.contains('*'); }))
    return names_with_wildcards(filter);
  if (filter.key == "species" && dialect.species_has_genus)
    return species_both_ways(filter, filters);
  if (filter.key == "germplasmPUIs" && !dialect.id_in_pui.empty())
    return puis_or_ids(filter, dialect.id_in_pui);
  return std::nullopt;
}

}  // namespace labport::brapi
