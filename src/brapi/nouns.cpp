#include "brapi/nouns.h"

#include <algorithm>
#include <array>

namespace labport::brapi {
namespace {

using enum Match;
using enum Routes;

// A filter on the field that has its singular name.
constexpr FilterSpec on(std::string_view key, Match match = id, Routes routes = both) {
  const std::string_view singular = key.substr(0, key.size() - 1);
  return {.key = key, .get = singular, .seen = singular, .match = match, .routes = routes};
}

constexpr FilterSpec at(std::string_view key, std::string_view seen, Match match = id,
                        Routes routes = both) {
  FilterSpec spec = on(key, match, routes);
  spec.seen = seen;
  return spec;
}

// A filter that has one name on both routes.
constexpr FilterSpec same(std::string_view key, std::string_view seen, Match match,
                          Routes routes = both) {
  return {.key = key, .get = key, .seen = seen, .match = match, .routes = routes};
}

constexpr FilterSpec renamed(FilterSpec spec, std::string_view in_query) {
  spec.get = in_query;
  return spec;
}

constexpr FilterSpec kCrop = on("commonCropNames", name);
constexpr FilterSpec kProgram = at("programDbIds", "programDbId additionalInfo.programDbId");
constexpr FilterSpec kTrial = on("trialDbIds");
constexpr FilterSpec kStudy = on("studyDbIds");
constexpr FilterSpec kGermplasm = on("germplasmDbIds");
constexpr FilterSpec kLocation = on("locationDbIds");
constexpr FilterSpec kUnit = on("observationUnitDbIds");
constexpr FilterSpec kSeason =
    at("seasonDbIds",
       "seasons seasons.seasonDbId seasons.year season season.seasonDbId season.year", season);
constexpr FilterSpec kLevel = renamed(at("observationLevels",
                                         "observationLevel observationLevel.levelName "
                                         "observationUnitPosition.observationLevel.levelName",
                                         name),
                                      "observationUnitLevelName");
constexpr FilterSpec kReferenceId =
    at("externalReferenceIds", "externalReferences.referenceId externalReferences.referenceID");
constexpr FilterSpec kReferenceSource =
    at("externalReferenceSources", "externalReferences.referenceSource", name);
constexpr FilterSpec kVariantSet = at("variantSetDbIds", "variantSetDbId variantSetDbIds");

constexpr std::array kStudies{
    kCrop,
    on("studyTypes", name),
    kProgram,
    at("programNames", "programName additionalInfo.programName", name, search),
    kStudy,
    on("studyNames", name),
    kTrial,
    on("trialNames", name, search),
    kLocation,
    on("locationNames", name, search),
    kSeason,
    same("active", "active", flag),
    on("studyCodes", name),
    on("studyPUIs"),
    kReferenceId,
    kReferenceSource,
    at("germplasmDbIds", "")};

constexpr std::array kGermplasmFilters{
    kGermplasm,
    at("germplasmNames", "germplasmName defaultDisplayName synonyms synonyms.synonym", name),
    on("germplasmPUIs"),
    kCrop,
    on("accessionNumbers", name),
    on("collections", name),
    same("genus", "genus", name),
    same("species", "species", name),
    at("synonyms", "synonyms synonyms.synonym", name),
    on("familyCodes", name, search),
    at("programDbIds", ""),
    at("trialDbIds", ""),
    at("studyDbIds", ""),
    kReferenceId};

constexpr std::array kObservations{
    on("observationDbIds"),
    kUnit,
    on("observationVariableDbIds"),
    kStudy,
    kGermplasm,
    kSeason,
    kLevel,
    kProgram,
    kTrial,
    kLocation,
    same("observationTimeStampRangeStart", "observationTimeStamp", not_before),
    same("observationTimeStampRangeEnd", "observationTimeStamp", not_after)};

constexpr std::array kUnits{kUnit,  kStudy,   kGermplasm, kSeason,
                            kLevel, kProgram, kTrial,     kLocation};

constexpr std::array kVariables{on("observationVariableDbIds"),
                                on("observationVariableNames", name),
                                on("observationVariablePUIs"),
                                renamed(at("traitClasses", "trait.traitClass", name), "traitClass"),
                                at("methodDbIds", "method.methodDbId"),
                                at("scaleDbIds", "scale.scaleDbId"),
                                at("ontologyDbIds", "ontologyDbId ontologyReference.ontologyDbId"),
                                kCrop,
                                at("studyDbIds", "")};

constexpr std::array kImages{on("imageDbIds"),
                             on("imageFileNames", name, search),
                             kUnit,
                             at("observationDbIds", "observationDbIds"),
                             on("studyDbIds", id, neither),
                             on("mimeTypes", name, search),
                             at("descriptiveOntologyTerms", "descriptiveOntologyTerms", name)};

constexpr std::array kLocations{kLocation, on("locationNames", name), on("locationTypes", name),
                                on("countryCodes", name, search),
                                on("abbreviations", name, search)};

constexpr std::array kVariants{kVariantSet,
                               on("variantDbIds"),
                               on("referenceDbIds"),
                               same("referenceName", "referenceName", chromosome, neither),
                               same("start", "start", ends_after, search),
                               same("end", "start", starts_before, search)};

constexpr std::array kCalls{kVariantSet, on("variantDbIds"), on("callSetDbIds")};
constexpr std::array kCallSets{kVariantSet, on("callSetDbIds"),
                               at("germplasmDbIds", "germplasmDbId additionalInfo.germplasmDbId")};
constexpr std::array kOfGermplasm{kGermplasm};

constexpr auto kNouns = std::to_array<Noun>({
    {.name = "germplasm", .id = "germplasmDbId", .filters = kGermplasmFilters, .described = true},
    {.name = "images", .id = "imageDbId", .filters = kImages, .described = true},
    {.name = "locations", .id = "locationDbId", .filters = kLocations, .described = true},
    {.name = "observations", .id = "observationDbId", .filters = kObservations, .described = true},
    {.name = "studies", .id = "studyDbId", .filters = kStudies, .described = true},
    {.name = "variables",
     .id = "observationVariableDbId",
     .filters = kVariables,
     .described = true},
    {.name = "variants",
     .id = "variantDbId variantSetDbId",
     .filters = kVariants,
     .described = true},
    {.name = "observationunits", .id = "observationUnitDbId", .filters = kUnits},
    {.name = "calls", .id = "callSetDbId variantDbId variantSetDbId", .filters = kCalls},
    {.name = "callsets", .id = "callSetDbId", .filters = kCallSets},
    {.name = "attributevalues", .id = "attributeValueDbId", .filters = kOfGermplasm},
    {.name = "pedigree", .id = "germplasmDbId"},
    {.name = "programs", .id = "programDbId"},
    {.name = "trials", .id = "trialDbId"},
    {.name = "seasons", .id = "seasonDbId"},
    {.name = "samples", .id = "sampleDbId"},
    {.name = "variantsets", .id = "variantSetDbId"},
    {.name = "references", .id = "referenceDbId"},
    {.name = "traits", .id = "traitDbId"},
    {.name = "lists", .id = "listDbId"},
    {.name = "seedlots", .id = "seedLotDbId"},
    {.name = "crosses", .id = "crossDbId"},
    {.name = "events", .id = "eventDbId"},
});

}  // namespace

const FilterSpec* Noun::filter(std::string_view key) const {
  const auto found = std::ranges::find_if(
      filters, [&](const auto& one) { return one.key == key || one.get == key; });
  return found != filters.end() ? &*found : nullptr;
}

std::span<const Noun> all_nouns() { return kNouns; }

Noun noun_named(std::string_view noun) {
  const auto* found = std::ranges::find(kNouns, noun, &Noun::name);
  return found != kNouns.end() ? *found : Noun{.name = noun};
}

}  // namespace labport::brapi
