// The standard's entities, such as studies and germplasm, as data: what identifies a row, and how
// each filter is sent to a server and checked against a row.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace labport::brapi {

// Which of GET and POST /search have a filter in version 2.1 of the standard.
enum class FilterRoutes : std::uint8_t { both, search, neither };

// How a filter's values are compared with a row.
enum class MatchKind : std::uint8_t {
  id,    // Exactly.
  name,  // In any case, with * for any text.
  flag,
  season,  // As an id, though a row may show only a name or a year.
  not_before,
  not_after,
  ends_after,  // These two bound a variant, 0-based and half-open.
  starts_before,
  chromosome,
  species,  // As a name, with or without its genus.
};

struct FilterSpec {
  std::string_view key;        // Its name in the body of a search, which is mostly a plural.
  std::string_view get;        // Its name in the query of a GET.
  std::string_view row_paths;  // Where a row may show its value, for texts_at(). Empty if nowhere.
  MatchKind match = MatchKind::id;
  FilterRoutes routes = FilterRoutes::both;
};

struct EntitySpec {
  std::string_view name;  // As in its path.
  std::string_view id;    // The keys that together identify a row, with spaces between.
  std::span<const FilterSpec> filters;
  bool described = false;  // brapi_describe_filters lists it.

  // The filter that has `key` as either of its names, or null.
  [[nodiscard]] const FilterSpec* filter(std::string_view key) const;

  // For a key that is written in code. One that the entity lacks does not compile.
  consteval const FilterSpec& operator[](std::string_view key) const {
    const auto found = std::ranges::find(filters, key, &FilterSpec::key);
    if (found == filters.end()) std::unreachable();
    return *found;
  }
};

namespace filter_specs {

using enum MatchKind;
using enum FilterRoutes;

// A filter whose singular is both its name in a GET and the field that a row shows.
constexpr FilterSpec on_field(std::string_view key, MatchKind match = id,
                              FilterRoutes routes = both) {
  const std::string_view singular = key.substr(0, key.size() - 1);
  return {.key = key, .get = singular, .row_paths = singular, .match = match, .routes = routes};
}

constexpr FilterSpec at_paths(std::string_view key, std::string_view row_paths,
                              MatchKind match = id, FilterRoutes routes = both) {
  FilterSpec spec = on_field(key, match, routes);
  spec.row_paths = row_paths;
  return spec;
}

// A filter that has one name on both routes.
constexpr FilterSpec same_name(std::string_view key, std::string_view row_paths, MatchKind match,
                               FilterRoutes routes = both) {
  return {.key = key, .get = key, .row_paths = row_paths, .match = match, .routes = routes};
}

constexpr FilterSpec renamed(FilterSpec spec, std::string_view in_query) {
  spec.get = in_query;
  return spec;
}

inline constexpr FilterSpec kCrop = on_field("commonCropNames", name);
inline constexpr FilterSpec kProgram =
    at_paths("programDbIds", "programDbId additionalInfo.programDbId");
inline constexpr FilterSpec kTrial = on_field("trialDbIds");
inline constexpr FilterSpec kStudy = on_field("studyDbIds");
inline constexpr FilterSpec kGermplasm = on_field("germplasmDbIds");
inline constexpr FilterSpec kLocation = on_field("locationDbIds");
inline constexpr FilterSpec kUnit = on_field("observationUnitDbIds");
inline constexpr FilterSpec kSeason = at_paths(
    "seasonDbIds", "seasons seasons.seasonDbId seasons.year season season.seasonDbId season.year",
    season);
inline constexpr FilterSpec kLevel =
    renamed(at_paths("observationLevels",
                     "observationLevel observationLevel.levelName "
                     "observationUnitPosition.observationLevel.levelName",
                     name),
            "observationUnitLevelName");
inline constexpr FilterSpec kReferenceId = at_paths(
    "externalReferenceIds", "externalReferences.referenceId externalReferences.referenceID");
inline constexpr FilterSpec kReferenceSource =
    at_paths("externalReferenceSources", "externalReferences.referenceSource", name);
inline constexpr FilterSpec kVariantSet =
    at_paths("variantSetDbIds", "variantSetDbId variantSetDbIds");

inline constexpr std::array kStudyFilters{
    kCrop,
    on_field("studyTypes", name),
    kProgram,
    at_paths("programNames", "programName additionalInfo.programName", name, search),
    kStudy,
    on_field("studyNames", name),
    kTrial,
    on_field("trialNames", name, search),
    kLocation,
    on_field("locationNames", name, search),
    kSeason,
    same_name("active", "active", flag),
    on_field("studyCodes", name),
    on_field("studyPUIs"),
    kReferenceId,
    kReferenceSource,
    at_paths("germplasmDbIds", "")};

inline constexpr std::array kGermplasmFilters{
    kGermplasm,
    at_paths("germplasmNames", "germplasmName defaultDisplayName synonyms synonyms.synonym", name),
    on_field("germplasmPUIs"),
    kCrop,
    on_field("accessionNumbers", name),
    on_field("collections", name),
    same_name("genus", "genus", name),
    same_name("species", "species", species),
    at_paths("synonyms", "synonyms synonyms.synonym", name),
    on_field("familyCodes", name, search),
    at_paths("programDbIds", ""),
    at_paths("trialDbIds", ""),
    at_paths("studyDbIds", ""),
    kReferenceId};

inline constexpr std::array kObservationFilters{
    on_field("observationDbIds"),
    kUnit,
    on_field("observationVariableDbIds"),
    kStudy,
    kGermplasm,
    kSeason,
    kLevel,
    kProgram,
    kTrial,
    kLocation,
    same_name("observationTimeStampRangeStart", "observationTimeStamp", not_before),
    same_name("observationTimeStampRangeEnd", "observationTimeStamp", not_after)};

inline constexpr std::array kUnitFilters{kUnit,  kStudy,   kGermplasm, kSeason,
                                         kLevel, kProgram, kTrial,     kLocation};

inline constexpr std::array kVariableFilters{
    on_field("observationVariableDbIds"),
    on_field("observationVariableNames", name),
    on_field("observationVariablePUIs"),
    renamed(at_paths("traitClasses", "trait.traitClass", name), "traitClass"),
    at_paths("methodDbIds", "method.methodDbId"),
    at_paths("scaleDbIds", "scale.scaleDbId"),
    at_paths("ontologyDbIds", "ontologyDbId ontologyReference.ontologyDbId"),
    kCrop,
    at_paths("studyDbIds", "")};

inline constexpr std::array kImageFilters{
    on_field("imageDbIds"),
    on_field("imageFileNames", name, search),
    kUnit,
    at_paths("observationDbIds", "observationDbIds"),
    on_field("studyDbIds", id, neither),
    on_field("mimeTypes", name, search),
    at_paths("descriptiveOntologyTerms", "descriptiveOntologyTerms", name)};

inline constexpr std::array kLocationFilters{
    kLocation, on_field("locationNames", name), on_field("locationTypes", name),
    on_field("countryCodes", name, search), on_field("abbreviations", name, search)};

inline constexpr std::array kVariantFilters{
    kVariantSet,
    on_field("variantDbIds"),
    on_field("referenceDbIds"),
    same_name("referenceName", "referenceName", chromosome, neither),
    same_name("start", "start", ends_after, search),
    same_name("end", "start", starts_before, search)};

inline constexpr std::array kCallFilters{kVariantSet, on_field("variantDbIds"),
                                         on_field("callSetDbIds")};
inline constexpr std::array kCallSetFilters{
    kVariantSet, on_field("callSetDbIds"),
    at_paths("germplasmDbIds", "germplasmDbId additionalInfo.germplasmDbId")};
inline constexpr std::array kSampleFilters{on_field("sampleDbIds")};
inline constexpr std::array kAttributeFilters{kGermplasm};

}  // namespace filter_specs

inline constexpr EntitySpec kGermplasm{.name = "germplasm",
                                       .id = "germplasmDbId",
                                       .filters = filter_specs::kGermplasmFilters,
                                       .described = true};
inline constexpr EntitySpec kImages{
    .name = "images", .id = "imageDbId", .filters = filter_specs::kImageFilters, .described = true};
inline constexpr EntitySpec kLocations{.name = "locations",
                                       .id = "locationDbId",
                                       .filters = filter_specs::kLocationFilters,
                                       .described = true};
inline constexpr EntitySpec kObservations{.name = "observations",
                                          .id = "observationDbId",
                                          .filters = filter_specs::kObservationFilters,
                                          .described = true};
inline constexpr EntitySpec kStudies{.name = "studies",
                                     .id = "studyDbId",
                                     .filters = filter_specs::kStudyFilters,
                                     .described = true};
inline constexpr EntitySpec kVariables{.name = "variables",
                                       .id = "observationVariableDbId",
                                       .filters = filter_specs::kVariableFilters,
                                       .described = true};
inline constexpr EntitySpec kVariants{.name = "variants",
                                      .id = "variantDbId variantSetDbId",
                                      .filters = filter_specs::kVariantFilters,
                                      .described = true};
inline constexpr EntitySpec kCalls{.name = "calls",
                                   .id = "callSetDbId variantDbId variantSetDbId",
                                   .filters = filter_specs::kCallFilters};

[[nodiscard]] std::span<const EntitySpec> all_entities();

// An entity that the table lacks has no id and no filters. `entity` must outlive the result.
[[nodiscard]] EntitySpec entity_named(std::string_view entity);

}  // namespace labport::brapi
