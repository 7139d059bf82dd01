#include "brapi/scope.h"

#include <algorithm>

#include "brapi/fields.h"
#include "brapi/plan.h"
#include "brapi/unmatched.h"

namespace labport::brapi {
namespace {

bool has_more_than(const Connection& connection, std::string_view noun, std::int64_t rows,
                   const Work& work) {
  const auto plans = plans_for(connection, noun_named(noun), {});
  if (!plans) return false;
  const Result<Page> all = fetch_page(*connection.endpoint, plans->front().listings.front(),
                                      {.size = 1, .kind = Kind::companion}, work);
  return all && all->total() > rows;
}

// The ids of the rows of `noun` that pass the search's filters among `keys`. Those filters then
// leave the search, unless the server may have ignored them. Nothing if there are none, or no
// answer.
Result<std::optional<std::vector<std::string>>> look_up(const Connection& connection,
                                                        std::string_view noun,
                                                        std::string_view keys, Search& search,
                                                        Caveats& caveats, const Work& work) {
  json::object filters;
  for (const Filter& filter : search.filters) {
    if (has_word(keys, filter.key)) filters[filter.key] = to_json(filter.values);
  }
  if (filters.empty() || !connection.can_list(noun)) return std::nullopt;
  const Search wanted = search_for(noun, filters);
  UnmatchedValues unmatched(wanted.filters);
  std::vector<std::string> ids;
  const auto take = [&](const json::object& row) -> Result<void> {
    unmatched.see(row);
    if (auto id = unless_blank(text_at(row, noun_named(noun).id))) ids.push_back(*std::move(id));
    return {};
  };
  Result<Found> found = find(connection, wanted, take, work);
  if (!found) {
    TRY(caveats.excuse(found.error(), fmt::format("the {} for {}", noun, to_text(filters))));
    return std::nullopt;
  }
  unmatched.report(found->caveats);
  caveats.add(found->caveats, fmt::format("Looking up {}: ", noun));
  if (found->unverified.empty() || has_more_than(connection, noun, found->rows, work)) {
    std::erase_if(search.filters,
                  [&](const Filter& filter) { return filters.contains(filter.key); });
  }
  return ids;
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
  auto studies =
      TRY(look_up(connection, "studies", "trialDbIds programDbIds", search, caveats, work));
  return !studies || confine(search, "studyDbIds", *std::move(studies));
}

Result<void> scope_images(const Connection& connection, Search& search, Caveats& caveats,
                          const Work& work) {
  const Filter* studies = find_filter(search.filters, "studyDbIds");
  if (studies == nullptr) return {};
  Test by_study = test_of(*studies);
  const auto units =
      TRY(look_up(connection, "observationunits", "studyDbIds", search, caveats, work));
  if (!units) return {};
  std::erase_if(search.filters, [](const Filter& filter) { return filter.key == "studyDbIds"; });
  search.tests.emplace_back(
      "studyDbIds", [by_study = std::move(by_study),
                     ids = std::set(units->begin(), units->end())](const json::object& image) {
        const Verdict said = by_study(image);
        const std::string unit = text_at(image, "observationUnitDbId");
        if (said != Verdict::unknown || unit.empty()) return said;
        return ids.contains(unit) ? Verdict::passes : Verdict::fails;
      });
  return {};
}

Result<bool> scope_calls(const Connection& connection, Search& search, Caveats& caveats,
                         const Work& work) {
  auto call_sets = TRY(look_up(connection, "callsets", "germplasmDbIds", search, caveats, work));
  return !call_sets || confine(search, "callSetDbIds", *std::move(call_sets));
}

}  // namespace labport::brapi
