#include "brapi/connection/dialect.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// As of solgenomics/sgn c71761d. A release without one of these defects gives the same answers.
constexpr Dialect kBreedbase{
    .id = "breedbase",
    .hosts = "sweetpotatobase.org yambase.org musabase.org bananabase.org",
    .phrases =
        "sweetpotatobase yambase musabase bananabase breedbase sol_genomics solgenomics "
        "boyce_thompson",
    .ignored_filters =
        "studies.locationDbIds studies.locationNames studies.commonCropNames studies.active "
        "studies.studyCodes studies.studyPUIs studies.externalReferenceIds "
        "studies.externalReferenceSources studies.searchText "
        "germplasm.commonCropNames germplasm.collections germplasm.programDbIds "
        "germplasm.trialDbIds germplasm.externalReferenceIds germplasm.searchText "
        "observations.trialDbIds observations.observationTimeStampRangeStart "
        "observations.observationTimeStampRangeEnd "
        "observationunits.locationDbIds observationunits.seasonDbIds "
        "variables.observationVariableNames variables.observationVariablePUIs "
        "variables.traitClasses variables.methodDbIds variables.scaleDbIds "
        "variables.ontologyDbIds variables.commonCropNames "
        "images.observationDbIds images.imageFileNames images.mimeTypes "
        "images.descriptiveOntologyTerms "
        "variants.referenceDbIds variants.referenceName variants.start variants.end",
    .loose_filters = "germplasm.synonyms germplasm.germplasmPUIs",
    .heeded_filters =
        "studies.germplasmDbIds variables.studyDbIds germplasm.studyDbIds calls.variantSetDbIds",
    .renamed_in_get = "observations.observationLevels=observationLevel",
    .plural_entities = "locations",
    .get_takes_any_filter = true,
    .takes_match_method = true,
    .species_has_genus = true,
    .program_stands_for_trial = true,
    .id_in_pui = "/stock/",
    // Of several synonyms, PUIs or levels, a search heeds only one.
    .avoided_searches =
        "germplasm studies observations observationunits locations variables images variants "
        "variantsets samples callsets",
    // Later pages of variants and images are empty, and call sets come in a new order each time.
    .one_page_entities = "variants images callsets",
    .search_stores_one_page = true,
    .search_takes_text_flags = true,
    .observations_lack_zeros = true,
    .pedigree_nodes_are_whole = true,
    .season_id_is_year = true,
    .text_ids_fail = true,
    .variants_need_set = true,
    .pads_with_nulls = true,
    .calls_are_dosages = true,
    .omits_uncalled_alleles = true,
    .variant_numbering = VariantNumbering::from_one,
    .drops_time_offsets = true,
    .skips_filled_cells = true,
    .changes_by_cell = true,
    .skips_equal_values = true,
    .changes_keep_details = true,
    .note =
        "Breedbase: observations are read from their units, as /observations leaves out zeros. "
        "Several values of a filter cost a request each."};

// One site of a family, which has a dialect id of its own.
constexpr Dialect site_of(Dialect family, std::string_view id, std::string_view host) {
  family.id = family.phrases = id;
  family.hosts = host;
  return family;
}

constexpr auto kDialects = std::to_array<Dialect>({
    site_of(kBreedbase, "cassavabase", "cassavabase.org"),
    kBreedbase,
    {.id = "brapi-test",
     .hosts = "test-server.brapi.org",
     .phrases = "brapi_test community_test_server",
     .ignored_filters =
         "observations.studyDbIds observations.observationLevels germplasm.searchText",
     .renamed_in_get = "observations.observationLevels=observationLevel "
                       "observationunits.observationLevels=observationLevel",
     .get_takes_any_filter = true,
     .note = "The BrAPI test server: GET /observations ignores studies and levels."},
    // As of IntegratedBreedingPlatform/BMSAPI 04776e1.
    {.id = "bms",
     .phrases = "breeding_management_system",
     .name_words = "bms bmsapi",
     .organisations = "cimmyt irri icrisat iita cip",
     .path_words = "bmsapi",
     .unnamed_services =
         "breedingmethods seedlots/transactions search/attributevalues search/pedigree",
     .ignored_filters = "germplasm.programDbIds germplasm.trialDbIds",
     .loose_filters = "germplasm.germplasmNames",
     .heeded_filters = "studies.germplasmDbIds variables.studyDbIds observations.studyDbIds",
     .misspelt_in_get = "studies.germplasmDbIds=germplasmDbid",
     .get_takes_any_filter = true,
     .only_units_heed_level = true,
     // The search of variables knows no studyDbIds.
     .avoided_searches = "variables",
     .note = "BMS: written observations may wait for review before they can be read."},
    // As of GuilhemSempere/Mgdb2BrapiV2Impl 6c308b1, whose /serverinfo has no name.
    {.id = "gigwa",
     .name_words = "gigwa",
     .own_service = "variantsets/{}/export/{}",
     .expands_homozygotes_if_asked = true,
     .calls_need_one_set = true,
     .variant_numbering = VariantNumbering::from_one_closed,
     .note = "Gigwa: its allele matrix gives the first variant of each page without its phase."},
    {.id = "spec"},
});

bool has_phrase(const std::string& name, std::string_view phrases) {
  std::string spelt = to_lower(name);
  std::ranges::replace(spelt, ' ', '_');
  return std::ranges::any_of(words_of(phrases),
                             [&](auto phrase) { return spelt.contains(phrase); });
}

bool has_any_word(const std::string& name, std::string_view words) {
  std::string spelt = to_lower(name);
  std::ranges::replace_if(spelt, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return std::ranges::any_of(words_of(words), [&](auto word) { return has_word(spelt, word); });
}

// The name after the = of a filter's entry in `names`.
std::optional<std::string_view> name_in(std::string_view names, std::string_view entity,
                                        std::string_view key) {
  const std::string start = fmt::format("{}.{}=", entity, key);
  for (const std::string_view entry : words_of(names)) {
    if (entry.starts_with(start)) return entry.substr(start.size());
  }
  return std::nullopt;
}

bool lists_all(const ServerNames& names, std::string_view services) {
  return !services.empty() && std::ranges::all_of(words_of(services), [&](auto service) {
    return std::ranges::contains(names.services, service);
  });
}

}  // namespace

bool Dialect::ignores_filter(std::string_view entity, std::string_view key) const {
  return has_word(ignored_filters, fmt::format("{}.{}", entity, key));
}

bool Dialect::heeds_filter(std::string_view entity, std::string_view key) const {
  return has_word(heeded_filters, fmt::format("{}.{}", entity, key));
}

bool Dialect::matches_loosely(std::string_view entity, std::string_view key) const {
  return has_word(loose_filters, fmt::format("{}.{}", entity, key));
}

bool Dialect::avoids_search(std::string_view entity) const {
  return has_word(avoided_searches, entity);
}

bool Dialect::gives_one_page(std::string_view entity) const {
  return has_word(one_page_entities, entity);
}

bool Dialect::takes_plural_filters(std::string_view entity) const {
  return has_word(plural_entities, entity);
}

std::string_view Dialect::name_in_get(std::string_view entity, std::string_view key,
                                      std::string_view usual) const {
  return name_in(renamed_in_get, entity, key).value_or(usual);
}

std::string_view Dialect::misspelling_of(std::string_view entity, std::string_view key) const {
  return name_in(misspelt_in_get, entity, key).value_or("");
}

std::optional<std::string> token_path_without_crop(std::string_view path) {
  constexpr std::string_view kTokenPath = "/brapi/v2/token";
  if (!path.ends_with(kTokenPath) || path == kTokenPath) return std::nullopt;
  path.remove_suffix(kTokenPath.size());
  return fmt::format("{}{}", path.substr(0, path.rfind('/')), kTokenPath);
}

DialectChoice choose_dialect(const std::optional<std::string>& chosen, const ServerNames& names) {
  const Dialect& standard = kDialects.back();
  if (const std::string id = to_lower(trim(chosen.value_or("auto"))); id != "auto") {
    const auto* named = std::ranges::find(kDialects, id, &Dialect::id);
    return {.dialect = named != kDialects.end() ? named : &standard, .source = "env-override"};
  }
  for (const Dialect& dialect : kDialects) {
    for (const std::string_view host : words_of(dialect.hosts)) {
      if (('.' + names.host).ends_with(fmt::format(".{}", host)))
        return {.dialect = &dialect, .source = "url-pattern"};
    }
  }
  for (const Dialect& dialect : kDialects) {
    if (has_phrase(names.server, dialect.phrases) ||
        has_any_word(names.server, dialect.name_words)) {
      return {.dialect = &dialect, .source = "server-name"};
    }
  }
  for (const Dialect& dialect : kDialects) {
    if (!dialect.own_service.empty() && std::ranges::contains(names.services, dialect.own_service))
      return {.dialect = &dialect, .source = "server-name"};
  }
  for (const Dialect& dialect : kDialects) {
    if (has_phrase(names.organisation, dialect.phrases) ||
        has_any_word(names.organisation, dialect.organisations)) {
      return {.dialect = &dialect, .source = "organization-name"};
    }
  }
  for (const Dialect& dialect : kDialects) {
    if (has_any_word(names.path, dialect.path_words) ||
        (names.server.empty() && lists_all(names, dialect.unnamed_services))) {
      return {.dialect = &dialect, .source = "url-pattern"};
    }
  }
  return {.dialect = &standard, .source = "fallback"};
}

}  // namespace labport::brapi
