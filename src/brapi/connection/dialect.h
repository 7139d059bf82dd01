// How real servers depart from the BrAPI standard. All knowledge of particular servers is here.
//
// A Dialect holds what cannot be seen in a reply, so that the server has to be recognised by its
// host or name. kToleratedQuirks holds what a reply gives away, which is accepted from any server.
// In both, a list is a string of words with spaces between.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace labport::brapi {

// How a variant's `start` and `end` are counted.
enum class VariantNumbering : std::uint8_t {
  standard,         // From 0, and `end` is not included.
  from_one,         // From 1, and `end` is not included.
  from_one_closed,  // From 1, and `end` is included.
};

struct Dialect {
  std::string_view id;

  // How a server of this family is recognised.
  std::string_view hosts;             // Their subdomains count too.
  std::string_view phrases;           // In the server's or organisation's name, with _ for a space.
  std::string_view name_words;        // Whole words of the server's name.
  std::string_view organisations;     // Whole words of the organisation's name.
  std::string_view own_service;       // One that only it lists, as a key of Connection::services.
  std::string_view path_words;        // Whole words of the base URL's path.
  std::string_view unnamed_services;  // A server without a name lists all of these.

  // Its filters. Each is named as entity.key.
  std::string_view ignored_filters;    // In a GET they have no effect, or a wrong one.
  std::string_view loose_filters;      // In a GET they also match part of a value.
  std::string_view heeded_filters;     // They are known to be applied, so rows need not prove it.
  std::string_view renamed_in_get;     // They have another name in a GET, which follows an =.
  std::string_view misspelt_in_get;    // Likewise, but a release may mend it, so both are sent.
  std::string_view plural_entities;    // Entities whose GET takes the filter names of the search.
  bool get_takes_any_filter = false;   // In the singular, even those that the standard's GET lacks.
  bool only_units_heed_level = false;  // /observations takes a level, but may give every level.
  bool takes_match_method = false;     // A * in a germplasm name needs matchMethod=wildcard.
  bool species_has_genus = false;      // A species is "Zea mays", where the standard has "mays".
  bool program_stands_for_trial = false;  // A study that is in no trial shows its program as one.
  std::string_view id_in_pui;  // A germplasm PUI that is a link has the id after this text.

  // Its lists.
  std::string_view avoided_searches;    // Entities whose POST /search is used only for lack of GET.
  std::string_view one_page_entities;   // Only the first page of their lists can be trusted.
  bool search_stores_one_page = false;  // A search saves only as many rows as its pageSize.
  bool search_takes_text_flags = false;  // A search heeds "true", but not true.
  bool observations_lack_zeros = false;  // /observations leaves out each "0". Their units have all.
  bool pedigree_nodes_are_whole = false;  // Even the last generation of /pedigree has its links.
  bool season_id_is_year = false;
  bool text_ids_fail = false;      // Ids are numbers, and any other is answered with a 500.
  bool variants_need_set = false;  // /variants fails unless a variant set is named.

  // Its rows.
  bool pads_with_nulls = false;  // Rows have a null for every field that is not set.

  // Its genotypes.
  bool calls_are_dosages = false;       // A call that is one number is a dosage.
  bool omits_uncalled_alleles = false;  // From an unphased call, so that one base is a half call.
  bool expands_homozygotes_if_asked = false;  // Though its reply does not say so.
  bool calls_need_one_set = false;  // Among several variant sets, /calls names none rightly.
  VariantNumbering variant_numbering = VariantNumbering::standard;

  // Its writes. A cell is one unit and one variable.
  bool drops_time_offsets = false;    // It keeps a time's clock reading, and calls that UTC.
  bool skips_filled_cells = false;    // A POST adds to a filled cell only if the trait may repeat.
  bool changes_by_cell = false;       // A PUT picks its observation by cell, not by id.
  bool skips_equal_values = false;    // A PUT that keeps the value changes nothing else either.
  bool changes_keep_details = false;  // A PUT erases no season or references that it lacks.

  std::string_view note;  // For the user, on connecting.

  [[nodiscard]] bool ignores_filter(std::string_view entity, std::string_view key) const;
  [[nodiscard]] bool heeds_filter(std::string_view entity, std::string_view key) const;
  [[nodiscard]] bool matches_loosely(std::string_view entity, std::string_view key) const;
  [[nodiscard]] bool avoids_search(std::string_view entity) const;
  [[nodiscard]] bool gives_one_page(std::string_view entity) const;
  [[nodiscard]] bool takes_plural_filters(std::string_view entity) const;
  // The server's name in a GET for the filter `key`, which the standard calls `usual` there.
  [[nodiscard]] std::string_view name_in_get(std::string_view entity, std::string_view key,
                                             std::string_view usual) const;
  // Empty if the server spells the filter rightly.
  [[nodiscard]] std::string_view misspelling_of(std::string_view entity,
                                                std::string_view key) const;
};

struct ToleratedQuirks {
  // Where a search's reply has the id of its stored results. The second is Breedbase's spelling.
  std::string_view search_id_keys = "searchResultsDbId searchResultDbId";
  // Breedbase lists an observation unit once for each of its treatments. Rows that share this id
  // are one record, whose `merged_lists` are the union of theirs.
  std::string_view repeated_row_id = "observationUnitDbId";
  std::string_view merged_lists = "treatments observations";
  // Breedbase puts a treatment's level after this mark in its factor, and a definition in its
  // place.
  std::string_view treatment_level_mark = " | value = ";
  std::string_view no_treatment = "No ManagementFactor";  // Breedbase's factor for none.
  // Breedbase ends a variable's name with this mark and an ontology term: "yield|CO_334:0000092".
  char term_mark = '|';
  // Where a variant has its alternate alleles. The first key that has any is used.
  std::string_view alternate_allele_keys = "alternateBases alternate_bases";
  // Breedbase puts this between the bases of an unphased call, and between alternate alleles.
  char allele_separator = ',';
  // What the allele matrix calls its dimension of call sets, in lower case. The second is Gigwa's.
  std::string_view call_set_dimensions = "callsets columns";
  // DivBrowse names a variant's chromosome only in its id, before this mark and the start:
  // 3:164901.
  char position_mark = ':';

  // From here up, a token's `expires_in` is no span in seconds: BMS gives the moment, in Unix ms.
  std::int64_t least_expiry_moment = 100'000'000'000;

  // BMS answers a page past the end of a list with a 500 that has these words.
  std::string_view past_end_words = "pages are available";
};

inline constexpr ToleratedQuirks kToleratedQuirks;

// `name` without the ontology term that may end it.
[[nodiscard]] inline std::string without_ontology_term(const std::string& name) {
  return name.substr(0, name.rfind(kToleratedQuirks.term_mark));
}

// BMS has one token route for all its crops: /bmsapi/brapi/v2/token serves /bmsapi/maize/brapi/v2.
// Gives that from the usual path of a token route. Nothing if no segment comes before /brapi.
[[nodiscard]] std::optional<std::string> token_path_without_crop(std::string_view path);

struct DialectChoice {
  const Dialect* dialect = nullptr;
  std::string_view source;  // How it was chosen, such as url-pattern or server-name.
};

struct ServerNames {
  std::string host;
  std::string path;
  std::string server;
  std::string organisation;
  std::vector<std::string> services;  // The keys of Connection::services.
};

// The dialect that the operator named in `chosen`, or else the one that `names` point to.
[[nodiscard]] DialectChoice choose_dialect(const std::optional<std::string>& chosen,
                                           const ServerNames& names);

}  // namespace labport::brapi
