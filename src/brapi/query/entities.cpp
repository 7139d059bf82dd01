#include "brapi/query/entities.h"

#include <algorithm>
#include <array>

namespace labport::brapi {
namespace {

constexpr auto kEntities = std::to_array<EntitySpec>({
    kGermplasm,
    kImages,
    kLocations,
    kObservations,
    kStudies,
    kVariables,
    kVariants,
    {.name = "observationunits",
     .id = "observationUnitDbId",
     .filters = filter_specs::kUnitFilters},
    kCalls,
    {.name = "callsets", .id = "callSetDbId", .filters = filter_specs::kCallSetFilters},
    {.name = "attributevalues",
     .id = "attributeValueDbId",
     .filters = filter_specs::kAttributeFilters},
    {.name = "pedigree", .id = "germplasmDbId"},
    {.name = "programs", .id = "programDbId"},
    {.name = "trials", .id = "trialDbId"},
    {.name = "seasons", .id = "seasonDbId"},
    {.name = "samples", .id = "sampleDbId", .filters = filter_specs::kSampleFilters},
    {.name = "variantsets", .id = "variantSetDbId"},
    {.name = "references", .id = "referenceDbId"},
    {.name = "traits", .id = "traitDbId"},
    {.name = "lists", .id = "listDbId"},
    {.name = "seedlots", .id = "seedLotDbId"},
    {.name = "crosses", .id = "crossDbId"},
    {.name = "events", .id = "eventDbId"},
});

}  // namespace

const FilterSpec* EntitySpec::filter(std::string_view key) const {
  const auto found = std::ranges::find_if(
      filters, [&](const auto& one) { return one.key == key || one.get == key; });
  return found != filters.end() ? &*found : nullptr;
}

std::span<const EntitySpec> all_entities() { return kEntities; }

EntitySpec entity_named(std::string_view entity) {
  const auto* found = std::ranges::find(kEntities, entity, &EntitySpec::name);
  return found != kEntities.end() ? *found : EntitySpec{.name = entity};
}

}  // namespace labport::brapi
