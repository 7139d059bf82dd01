#include "brapi/scope.h"

#include <algorithm>

#include "brapi/fields.h"

namespace labport::brapi {
namespace {

// Those of `keys` that the search has, for another noun. They leave the search.
json::object take_filters(Search& search, std::string_view keys) {
  json::object found;
  std::erase_if(search.filters, [&](const Filter& filter) {
    if (!has_word(keys, filter.key)) return false;
    found[filter.key] = to_json(filter.values);
    return true;
  });
  return found;
}

// Keeps the search within `values` of the filter `key`.
bool confine(Search& search, std::string_view key, std::vector<std::string> values) {
  if (const Filter* given = find_filter(search.filters, key)) {
    const std::set allowed(given->values.begin(), given->values.end());
    std::erase_if(values, [&](const std::string& value) { return !allowed.contains(value); });
    std::erase_if(search.filters, [&](const Filter& filter) { return filter.key == key; });
  }
  search.filters.append_range(search_for(search.noun, {{key, to_json(values)}}).filters);
  return !values.empty();
}

}  // namespace

Result<bool> scope_observations(const Connection& connection, Search& search, Caveats& caveats,
                                const Work& work) {
  if (!connection.can_list("studies")) return true;
  const json::object filters = take_filters(search, "trialDbIds programDbIds");
  if (filters.empty()) return true;
  return confine(
      search, "studyDbIds",
      TRY(find_values(connection, search_for("studies", filters), "studyDbId", caveats, work)));
}

Result<void> scope_images(const Connection& connection, Search& search, Caveats& caveats,
                          const Work& work) {
  const Filter* studies = find_filter(search.filters, "studyDbIds");
  if (studies == nullptr || !connection.can_list("observationunits")) return {};
  Test by_study = test_of(*studies);
  const Search of_units = search_for("observationunits", take_filters(search, "studyDbIds"));
  const std::vector<std::string> units =
      TRY(find_values(connection, of_units, "observationUnitDbId", caveats, work));
  search.tests.emplace_back(
      "studyDbIds", [by_study = std::move(by_study),
                     ids = std::set(units.begin(), units.end())](const json::object& image) {
        const Verdict said = by_study(image);
        const std::string unit = text_at(image, "observationUnitDbId");
        if (said != Verdict::unknown || unit.empty()) return said;
        return ids.contains(unit) ? Verdict::passes : Verdict::fails;
      });
  return {};
}

Result<bool> scope_calls(const Connection& connection, Search& search, Caveats& caveats,
                         const Work& work) {
  if (find_filter(search.filters, "germplasmDbIds") == nullptr || !connection.can_list("callsets"))
    return true;
  const Search call_sets = search_for("callsets", take_filters(search, "germplasmDbIds"));
  return confine(search, "callSetDbIds",
                 TRY(find_values(connection, call_sets, "callSetDbId", caveats, work)));
}

}  // namespace labport::brapi
