// Cohorts that users have saved in the project: a named SQON of one catalogue, with its count.
//
// A cohort is its filter and not a list of documents, so it follows its catalogue. Each use counts
// it again, and says if the count or the documents have changed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/project.h"
#include "tools/catalogue/catalogue_tools.h"

namespace labport::tools {

struct SavedCohort {
  std::string name;
  std::string catalogue_id;
  json::object sqon;
  std::string summary;
  std::int64_t count = 0;
  std::string note;
  project::Time saved_at;
  // As in cohort_members.h. Empty if the documents were not read.
  std::string members_digest;
  std::string members_revision;

  [[nodiscard]] static Result<SavedCohort> from_record(const project::Record& record);
  [[nodiscard]] project::Record to_record(std::string owner) const;
};

// A cohort as results show it.
struct CohortEntry {
  std::string name;
  std::string catalogueId;
  std::string summary;
  std::int64_t count = 0;
  std::string savedAt;
  Omittable<std::string> note;
  Omittable<std::int64_t> currentCount;  // Only if it is known to differ.

  [[nodiscard]] static CohortEntry of(const SavedCohort& cohort);
};

// The caller's own. Nothing if there is none of that name, in any ASCII case.
[[nodiscard]] Result<std::optional<SavedCohort>> find_cohort(const CatalogueTools& tools,
                                                             const Caller& caller,
                                                             const std::string& name);

// The same, for a clause of build_sqon. Fails with `invalid_clauses` unless it is of this
// catalogue.
[[nodiscard]] Result<SavedCohort> cohort_for_clause(const CatalogueTools& tools,
                                                    const Caller& caller, const std::string& name,
                                                    const std::string& catalogue_id);

// Fills in what later shows whether the cohort's documents have changed, or warns that it cannot.
[[nodiscard]] Result<void> note_members(SavedCohort& cohort, const catalogue::Index& index,
                                        const catalogue::Filter& filter, Caveats& caveats,
                                        const Work& work);

struct Recount {
  std::int64_t count = 0;
  bool has_changed = false;
};

// Counts the cohort's documents now, and warns if they are not those that were saved.
[[nodiscard]] Result<Recount> recount(const CatalogueTools& tools, const SavedCohort& cohort,
                                      const catalogue::Index& index, Caveats& caveats,
                                      const Work& work);

// Warns that a cohort's count could not be checked, and why.
void warn_not_recounted(const SavedCohort& cohort, std::string_view why, Caveats& caveats);

inline constexpr std::string_view kArrangerNeedsConfirmation =
    "A search of Arranger needs the user's confirmation; execute_query asks for it.";

inline constexpr std::string_view kOnlyCountIsChecked =
    "A later change of its members will be noticed only if their count changes.";

struct CohortPage {
  std::vector<CohortEntry> cohorts;
  Omittable<std::size_t> nextOffset;
};

// The caller's cohorts of `catalogues`, by name, from `offset` on and within `bytes`. What cannot
// be read or counted is a warning: it fails only with `cancelled`.
[[nodiscard]] Result<CohortPage> list_cohorts(const CatalogueTools& tools,
                                              const catalogue::CatalogueListing& catalogues,
                                              std::size_t offset, std::size_t bytes,
                                              Caveats& caveats, runtime::Call& call);

}  // namespace labport::tools
