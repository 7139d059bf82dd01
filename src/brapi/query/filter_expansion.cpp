#include "brapi/query/filter_expansion.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/query/count_rows.h"
#include "brapi/query/unmatched_values.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// The ids of the rows of `entity` that pass those filters of `query` that `keys` names. Those
// filters are then removed from `query`, unless the server may have ignored them. Nothing if
// `query` has no such filter, or if the look-up failed.
Result<std::optional<std::vector<std::string>>> ids_matching_filters(
    const Connection& connection, std::string_view entity, std::string_view keys, RowQuery& query,
    Caveats& caveats, const Work& work) {
  json::object filters;
  for (const Filter& filter : query.filters) {
    if (has_word(keys, filter.key)) filters[filter.key] = to_json(filter.values);
  }
  if (filters.empty() || !connection.can_list(entity)) return std::nullopt;
  const RowQuery wanted = query_for(entity, filters);
  UnmatchedValues unmatched(wanted.filters);
  std::vector<std::string> ids;
  const auto take = [&](const json::object& row) -> Result<void> {
    unmatched.add_row(row);
    if (auto id = unless_blank(text_at(row, entity_named(entity).id)))
      ids.push_back(*std::move(id));
    return {};
  };
  Result<FetchedRows> found = find_rows(connection, wanted, take, work);
  if (!found) {
    TRY(caveats.warn_unless_cancelled(found.error(),
                                      fmt::format("the {} for {}", entity, to_text(filters))));
    return std::nullopt;
  }
  unmatched.report(found->caveats);
  caveats.append(found->caveats, fmt::format("Looking up {}", entity));
  if (found->unverified.empty() ||
      stated_total(connection, {.entity = entity}, work) > found->rows) {
    std::erase_if(query.filters,
                  [&](const Filter& filter) { return filters.contains(filter.key); });
  }
  return ids;
}

// Restricts the filter `key` to `values`. False if none of its values is left.
bool restrict_to_values(RowQuery& query, std::string_view key, std::vector<std::string> values) {
  if (const Filter* given = find_filter(query.filters, key)) {
    const std::set allowed(given->values.begin(), given->values.end());
    std::erase_if(values, [&](const std::string& value) { return !allowed.contains(value); });
    std::erase_if(query.filters, [&](const Filter& filter) { return filter.key == key; });
  }
  query.filters.append_range(query_for(query.entity, {{key, to_json(values)}}).filters);
  return !values.empty();
}

// Replaces the filter of levels, which observations do not show, by a test of their units.
Result<void> check_level_by_units(const Connection& connection, RowQuery& query, Caveats& caveats,
                                  const Work& work) {
  const Filter* levels = find_filter(query.filters, "observationLevels");
  if (levels == nullptr) return {};
  RowQuery of_units{.filters = query.filters};
  const auto units = TRY(ids_matching_filters(
      connection, "observationunits",
      "observationLevels studyDbIds germplasmDbIds observationUnitDbIds", of_units, caveats, work));
  if (!units || has_filter(of_units, "observationLevels")) return {};
  // A release that does heed the filter then sends fewer rows.
  for (const std::string& level : levels->values)
    query.alternatives.push_back({{filter_specs::kLevel.get, level}});
  std::erase_if(query.filters,
                [](const Filter& filter) { return filter.key == "observationLevels"; });
  query.tests.emplace_back("observationLevels",
                           [ids = std::set(units->begin(), units->end())](const json::object& row) {
                             const std::string unit = text_at(row, "observationUnitDbId");
                             if (unit.empty()) return RowVerdict::unknown;
                             return ids.contains(unit) ? RowVerdict::passes : RowVerdict::fails;
                           });
  return {};
}

}  // namespace

Result<bool> expand_observation_filters(const Connection& connection, RowQuery& query,
                                        Caveats& caveats, const Work& work) {
  std::string keys = "trialDbIds programDbIds";
  // Units ignore these too. If nothing else narrows them, every unit would have to be read.
  if (connection.dialect().observations_lack_zeros &&
      !has_filter(query, "studyDbIds observationUnitDbIds germplasmDbIds"))
    keys += " seasonDbIds locationDbIds";
  auto studies = TRY(ids_matching_filters(connection, "studies", keys, query, caveats, work));
  if (studies && !restrict_to_values(query, "studyDbIds", *std::move(studies))) return false;
  if (connection.dialect().only_units_heed_level)
    TRY(check_level_by_units(connection, query, caveats, work));
  return true;
}

Result<bool> expand_germplasm_filters(const Connection& connection, RowQuery& query,
                                      Caveats& caveats, const Work& work) {
  if (!connection.dialect().ignores_filter("germplasm", "trialDbIds")) return true;
  auto studies = TRY(
      ids_matching_filters(connection, "studies", "trialDbIds programDbIds", query, caveats, work));
  return !studies || restrict_to_values(query, "studyDbIds", *std::move(studies));
}

Result<void> expand_image_filters(const Connection& connection, RowQuery& query, Caveats& caveats,
                                  const Work& work) {
  const Filter* studies = find_filter(query.filters, "studyDbIds");
  if (studies == nullptr) return {};
  RowTest by_study = row_test_for(*studies);
  const auto units =
      TRY(ids_matching_filters(connection, "observationunits", "studyDbIds", query, caveats, work));
  if (!units) return {};
  std::erase_if(query.filters, [](const Filter& filter) { return filter.key == "studyDbIds"; });
  query.tests.emplace_back(
      "studyDbIds", [by_study = std::move(by_study),
                     ids = std::set(units->begin(), units->end())](const json::object& image) {
        const RowVerdict said = by_study(image);
        const std::string unit = text_at(image, "observationUnitDbId");
        if (said != RowVerdict::unknown || unit.empty()) return said;
        return ids.contains(unit) ? RowVerdict::passes : RowVerdict::fails;
      });
  return {};
}

Result<bool> expand_call_filters(const Connection& connection, RowQuery& query, Caveats& caveats,
                                 const Work& work) {
  auto call_sets =
      TRY(ids_matching_filters(connection, "callsets", "germplasmDbIds", query, caveats, work));
  return !call_sets || restrict_to_values(query, "callSetDbIds", *std::move(call_sets));
}

}  // namespace labport::brapi
