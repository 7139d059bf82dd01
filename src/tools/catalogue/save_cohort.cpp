#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "catalogue/query.h"
#include "catalogue/sqon/describe.h"
#include "catalogue/valueless_matches.h"
#include "tools/catalogue/saved_cohorts.h"
#include "workspace/sql/gate.h"

namespace labport::tools {
namespace {

struct SaveCohortArgs {
  Arg<std::string> catalogueId{"From list_catalogues.", {.min = 1}};
  Arg<std::string> name{"Short text without . / \\ or a colon.", {.min = 1, .max = 100}};
  Arg<std::optional<json::object>> sqon{"From build_sqon. Needed to save."};
  Arg<std::optional<std::string>> note{"What it is for.", {.max = 1000}};
  Arg<bool> replace{"Overwrite one of that name.", false};
  Arg<bool> drop{"Delete it instead.", false};
};

struct SaveCohortResult {
  Omittable<CohortEntry> cohort;
  Omittable<bool> dropped;
  Omittable<std::vector<std::string>> notes;
  Omittable<bool> incomplete;
};

Result<void> check_cohort_name(CatalogueTools& tools, const std::string& owner,
                               const std::string& name, const Work& work) {
  const auto is_control = [](unsigned char c) { return std::iscntrl(c) != 0; };
  if (trim(name) != name || std::ranges::any_of(name, is_control)) {
    return fail(kInvalidArguments, "name must be one line, with no space at either end.");
  }
  if (!workspace::is_readable_name(name)) {
    return fail(kInvalidArguments,
                "A cohort is also a table, and SQL would take {} for a file or a system table. "
                "Choose a name without . / \\ or a colon.",
                quote(name));
  }
  for (const auto& one : tools.catalogues.list(work).catalogues) {
    if (to_lower(one->id()) != to_lower(name)) continue;
    return fail(kInvalidArguments, "In SQL, {} is the whole catalogue. Choose another name.",
                quote(name));
  }
  if (!TRY(tools.project->contains(
          {.owner = owner, .kind = project::Kind::dataframe, .name = name})))
    return {};
  return fail(kInvalidArguments, "In SQL, {} is a saved dataframe. Choose another name.",
              quote(name));
}

Result<SaveCohortResult> drop_cohort(CatalogueTools& tools, const SaveCohortArgs& args,
                                     const std::string& owner, const Caller& caller) {
  if (*args.sqon || *args.note || *args.replace) {
    return fail(kInvalidArguments, "`drop` takes only catalogueId and name.");
  }
  // A damaged cohort cannot tell its catalogue, and can still be dropped.
  const auto cohort = find_cohort(tools, caller, *args.name).value_or(std::nullopt);
  if (cohort && cohort->catalogue_id != *args.catalogueId) {
    return fail(catalogue::kUnknownCohort, "The cohort {} is of the catalogue {}, not of {}.",
                quote(cohort->name), cohort->catalogue_id, quote(*args.catalogueId));
  }
  if (TRY(tools.project->remove(
          {.owner = owner, .kind = project::Kind::cohort, .name = *args.name}))) {
    return SaveCohortResult{.dropped = true};
  }
  return fail(catalogue::kUnknownCohort, "There is no saved cohort {}.", quote(*args.name));
}

Result<SaveCohortResult> save_cohort(CatalogueTools& tools, const SaveCohortArgs& args,
                                     runtime::Call& call) {
  const std::string owner = TRY(project::saving_owner(tools.project, call.caller()));
  if (*args.drop) return drop_cohort(tools, args, owner, call.caller());
  if (!*args.sqon) return fail(kInvalidArguments, "sqon is required, unless `drop` is true.");
  const auto source = TRY(tools.catalogues.find(*args.catalogueId, call.work()));
  TRY(check_cohort_name(tools, owner, *args.name, call.work()));
  const catalogue::Sqon sqon = TRY(parse_sqon(**args.sqon, "sqon", tools.limits));
  const auto index = TRY(source->open(call.work()));
  const catalogue::Query query =
      TRY(catalogue::check_query({.sqon = sqon, .wants_hits = true}, index->schema()));
  TRY(confirm_search(tools, *source, *index, query.search, call));

  Caveats caveats;
  const catalogue::Filter& filter = query.search.filter;
  const auto valueless = TRY(count_valueless_matches(*index, filter, call.work()));
  const std::int64_t total = TRY(run_query(query, *index, caveats, call.work())).total.value_or(0);
  SavedCohort cohort{.name = *args.name,
                     .catalogue_id = source->id(),
                     .sqon = write_sqon(sqon),
                     .summary = describe(filter) + summary_ending(valueless),
                     .count = total,
                     .note = args.note->value_or("")};
  if (may_count_unasked(tools, *source, call)) {
    TRY(note_members(cohort, *index, filter, caveats, call.work()));
  } else {
    caveats.warn(fmt::format("Only a count was confirmed. {}", kOnlyCountIsChecked));
  }
  cohort.saved_at =
      TRY(tools.project->put(cohort.to_record(owner), {.replace = *args.replace}, call.work()))
          .saved_at;
  return SaveCohortResult{.cohort = CohortEntry::of(cohort),
                          .notes = unless_empty(caveats.warnings()),
                          .incomplete = incomplete_key(caveats, call)};
}

}  // namespace

void add_save_cohort(runtime::Registry& registry, CatalogueTools& tools) {
  registry.add(runtime::make_tool(
      {.name = "save_cohort",
       .description =
           "Keep a SQON under a name. list_catalogues lists it, {cohort: NAME, negate?} is a "
           "clause of build_sqon, and in SQL the name is a table of its documents.",
       .effect = runtime::Effect::destructive},
      tools, save_cohort));
}

}  // namespace labport::tools
