#pragma once

#include <boost/describe/enum.hpp>

#include "catalogue/catalogues.h"
#include "runtime/registry.h"
#include "tools/catalogue/cohort_members.h"
#include "workspace/transaction.h"

namespace labport::project {
class Project;
}  // namespace labport::project

namespace labport::tools {

// Which back ends' queries the user is asked about first, if the client can ask.
BOOST_DEFINE_FIXED_ENUM_CLASS(Confirmation, std::uint8_t, arranger, always, never)

// What the handlers share. It must outlive the registry's use.
struct CatalogueTools {
  catalogue::Catalogues& catalogues;
  catalogue::SqonLimits limits;
  Confirmation confirmation = Confirmation::arranger;
  // Turns on the tools that Overture's server lacks: suggest_values, load_catalogue and cohorts.
  workspace::Workspace* workspace = nullptr;
  project::Project* project = nullptr;  // Where cohorts are kept. Optional.
  std::shared_ptr<MemberDigests> member_digests = std::make_shared<MemberDigests>();
};

// The five tools, the resources, the prompt and the instructions of Overture's server.
void add_catalogue_tools(runtime::Registry& registry, CatalogueTools& tools);

// Each catalogue as a table of the call's transaction, by its id, and each of the caller's cohorts
// by its name. A local one is loaded again only when it has changed, and any other for each call.
[[nodiscard]] workspace::Transaction::SourceTables catalogue_tables(CatalogueTools& tools,
                                                                    runtime::Call& call);

// The key `incomplete`, which Overture's server lacks, and so `labport arranger` does too.
[[nodiscard]] inline Omittable<bool> incomplete_key(const Caveats& caveats,
                                                    const runtime::Call& call) {
  return caveats.incomplete() && call.result_budget() ? Omittable<bool>(true) : std::nullopt;
}

// The parts of add_catalogue_tools().
void add_suggest_values(runtime::Registry& registry, CatalogueTools& tools);
void add_load_catalogue(runtime::Registry& registry, CatalogueTools& tools);
void add_save_cohort(runtime::Registry& registry, CatalogueTools& tools);
void add_introspection(runtime::Registry& registry, CatalogueTools& tools);
void add_query_tools(runtime::Registry& registry, CatalogueTools& tools);

// False where even a count would be a request to Arranger that the user has not confirmed.
[[nodiscard]] bool may_count_unasked(const CatalogueTools& tools,
                                     const catalogue::Catalogue& catalogue,
                                     const runtime::Call& call);

// Asks the user to confirm a search, if the settings call for that. Fails with `user_declined`, or
// with the question for the client.
[[nodiscard]] Result<void> confirm_search(const CatalogueTools& tools,
                                          const catalogue::Catalogue& catalogue,
                                          const catalogue::Index& index,
                                          const catalogue::Search& search, runtime::Call& call);

}  // namespace labport::tools
