#include "tools/catalogue/saved_cohorts.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <ranges>

#include "base/dates.h"
#include "base/text.h"
#include "catalogue/query.h"
#include "project/reasons.h"
#include "runtime/fit_result.h"

namespace labport::tools {
namespace {

// A record's summary is shown in lists of all that is saved, so it begins with the catalogue.
std::string summary_start(std::string_view catalogue_id) {
  return fmt::format("{}: ", catalogue_id);
}

// Nothing for a caller who has no part in a project.
std::optional<std::string> cohort_owner(const CatalogueTools& tools, const Caller& caller) {
  return tools.project != nullptr ? project::owner_of(caller) : std::nullopt;
}

Result<std::vector<std::string>> cohort_names(const CatalogueTools& tools, const Caller& caller,
                                              const std::string& catalogue_id) {
  constexpr std::size_t kMostNames = 1000;
  std::vector<std::string> names;
  const std::optional<std::string> owner = cohort_owner(tools, caller);
  if (!owner) return names;
  TRY(tools.project->list(*owner, project::Kind::cohort, [&](const project::Listed& listed) {
    const Result<SavedCohort> cohort = listed.record.and_then(SavedCohort::from_record);
    if (cohort && cohort->catalogue_id == catalogue_id) names.push_back(cohort->name);
    return names.size() < kMostNames;
  }));
  return names;
}

// Counts the cohorts of one list. Each catalogue is opened once, and a list must stay quick, so no
// count begins after a few seconds.
class ListedCohortCounter {
 public:
  ListedCohortCounter(const CatalogueTools& tools, runtime::Call& call)
      : tools_(tools), call_(call) {}

  // Nothing, with a warning, if it cannot be counted.
  std::optional<std::int64_t> count(const SavedCohort& cohort, catalogue::Catalogue& source,
                                    Caveats& caveats) {
    if (!may_count_unasked(tools_, source, call_)) {
      warn_not_recounted(cohort, kArrangerNeedsConfirmation, caveats);
      return std::nullopt;
    }
    if (std::chrono::steady_clock::now() > deadline_) {
      warn_not_recounted(cohort, "There was no time left. build_sqon counts it.", caveats);
      return std::nullopt;
    }
    auto opened = indexes_.find(&source);
    if (opened == indexes_.end()) {
      const auto began = std::chrono::steady_clock::now();
      opened = indexes_.emplace(&source, source.open(call_.work())).first;
      // A large file takes long to index, but only once.
      if (opened->second) deadline_ += std::chrono::steady_clock::now() - began;
    }
    const Result<Recount> counted = opened->second.and_then(
        [&](const auto& index) { return recount(tools_, cohort, *index, caveats, call_.work()); });
    if (counted) return counted->count;
    warn_not_recounted(cohort, counted.error().message, caveats);
    return std::nullopt;
  }

 private:
  const CatalogueTools& tools_;
  runtime::Call& call_;
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + std::chrono::seconds(3);
  std::map<const catalogue::Catalogue*, Result<std::shared_ptr<const catalogue::Index>>> indexes_;
};

}  // namespace

Result<SavedCohort> SavedCohort::from_record(const project::Record& record) {
  const auto id = string_at(record.details, "catalogueId");
  const json::object* filter = object_at(record.details, "sqon");
  if (!id || filter == nullptr) {
    return fail(project::kSavedWorkDamaged, "The saved cohort {} lacks its catalogue or its SQON.",
                quote(record.key.name));
  }
  std::string_view words = record.summary;
  if (const std::string start = summary_start(*id); words.starts_with(start))
    words.remove_prefix(start.size());
  return SavedCohort{
      .name = record.key.name,
      .catalogue_id = std::string(*id),
      .sqon = *filter,
      .summary = std::string(words),
      .count = record.count,
      .note = record.note,
      .saved_at = record.saved_at,
      .members_digest = std::string(string_at(record.details, "membersDigest").value_or("")),
      .members_revision = std::string(string_at(record.details, "membersRevision").value_or(""))};
}

project::Record SavedCohort::to_record(std::string owner) const {
  return {.key = {.owner = std::move(owner), .kind = project::Kind::cohort, .name = name},
          .note = note,
          .summary = summary_start(catalogue_id) + summary,
          .count = count,
          .details = {{"catalogueId", catalogue_id},
                      {"sqon", sqon},
                      {"membersDigest", members_digest},
                      {"membersRevision", members_revision}}};
}

CohortEntry CohortEntry::of(const SavedCohort& cohort) {
  constexpr std::size_t kLongestSummary = 1000;
  CohortEntry entry{.name = cohort.name,
                    .catalogueId = cohort.catalogue_id,
                    .summary = shorten(cohort.summary, kLongestSummary),
                    .count = cohort.count,
                    .savedAt = iso_time(cohort.saved_at)};
  if (!cohort.note.empty()) entry.note = cohort.note;
  return entry;
}

Result<std::optional<SavedCohort>> find_cohort(const CatalogueTools& tools, const Caller& caller,
                                               const std::string& name) {
  const std::optional<std::string> owner = cohort_owner(tools, caller);
  if (!owner) return std::nullopt;
  const std::optional<project::Record> record =
      TRY(tools.project->find({.owner = *owner, .kind = project::Kind::cohort, .name = name}));
  if (!record) return std::nullopt;
  return TRY(SavedCohort::from_record(*record));
}

Result<SavedCohort> cohort_for_clause(const CatalogueTools& tools, const Caller& caller,
                                      const std::string& name, const std::string& catalogue_id) {
  std::optional<SavedCohort> cohort = TRY(find_cohort(tools, caller, name));
  if (!cohort) {
    const std::vector<std::string> names = TRY(cohort_names(tools, caller, catalogue_id));
    return fail(catalogue::kInvalidClauses,
                "There is no saved cohort {}.{} list_catalogues gives those that there are.",
                quote(name), did_you_mean(name, names));
  }
  if (cohort->catalogue_id != catalogue_id) {
    return fail(catalogue::kInvalidClauses,
                "The cohort {} is of the catalogue {}, not of {}. To relate the two, join them in "
                "SQL, where a cohort is a table.",
                quote(cohort->name), cohort->catalogue_id, catalogue_id);
  }
  return *std::move(cohort);
}

Result<void> note_members(SavedCohort& cohort, const catalogue::Index& index,
                          const catalogue::Filter& filter, Caveats& caveats, const Work& work) {
  // A server's documents must be fetched again for each use of the cohort.
  constexpr std::int64_t kMostFetched = 10'000;
  if (index.indexed_documents() == nullptr && cohort.count > kMostFetched) {
    caveats.warn(fmt::format("It has more than {} documents on a server. {}", kMostFetched,
                             kOnlyCountIsChecked));
    return {};
  }
  Result<std::string> digest = digest_matches(index, filter, work);
  TRY(work.check());
  if (!digest) {
    caveats.warn(fmt::format("Its documents could not be read. {} {}", digest.error().message,
                             kOnlyCountIsChecked));
    return {};
  }
  cohort.members_digest = *std::move(digest);
  cohort.members_revision = matches_revision(index, filter);
  return {};
}

Result<Recount> recount(const CatalogueTools& tools, const SavedCohort& cohort,
                        const catalogue::Index& index, Caveats& caveats, const Work& work) {
  catalogue::Sqon sqon =
      TRY(parse_sqon(cohort.sqon, "the cohort " + quote(cohort.name), tools.limits));
  catalogue::Query query =
      TRY(catalogue::check_query({.sqon = std::move(sqon), .wants_hits = true}, index.schema()));
  query.search.value_checks.clear();
  const std::int64_t total = TRY(index.search(query.search, work)).total;
  const std::string day = iso_time(cohort.saved_at).substr(0, kDayLength);
  const auto changed = [&](std::string kind, std::string text) {
    caveats.add({.kind = std::move(kind),
                 .subject = "Cohort " + quote(cohort.name),
                 .text = std::move(text)});
    return Recount{.count = total, .has_changed = true};
  };
  if (total != cohort.count) {
    return changed("cohort_count_changed",
                   fmt::format("Its count has changed from {}, when it was saved on {}, to {}.",
                               cohort.count, day, total));
  }
  const catalogue::Filter& filter = query.search.filter;
  const bool has_same_files = !cohort.members_revision.empty() &&
                              cohort.members_revision == matches_revision(index, filter);
  if (cohort.members_digest.empty() || has_same_files) return Recount{.count = total};
  const std::string key = cohort.catalogue_id + to_text(cohort.sqon);
  if (TRY(tools.member_digests->get(key, index, filter, work)) == cohort.members_digest)
    return Recount{.count = total};
  return changed("cohort_members_changed",
                 fmt::format("Its count is still {}, but its members or their values have changed "
                             "since it was saved on {}.",
                             total, day));
}

void warn_not_recounted(const SavedCohort& cohort, std::string_view why, Caveats& caveats) {
  caveats.add({.kind = "cohort_not_recounted",
               .subject = "Cohort " + quote(cohort.name),
               .text = fmt::format("Its count was not checked again. {}", why)});
}

Result<CohortPage> list_cohorts(const CatalogueTools& tools,
                                const catalogue::CatalogueListing& catalogues, std::size_t offset,
                                std::size_t bytes, Caveats& caveats, runtime::Call& call) {
  constexpr std::size_t kCurrentCountBytes = 40;
  CohortPage page;
  const std::optional<std::string> owner = cohort_owner(tools, call.caller());
  if (!owner) return page;
  std::vector<std::pair<SavedCohort, catalogue::Catalogue*>> found;
  std::size_t next = offset;
  std::size_t used = 0;
  const auto take = [&](const project::Listed& listed) {
    const std::size_t position = next++;
    Result<SavedCohort> cohort = listed.record.and_then(SavedCohort::from_record);
    if (!cohort) {
      caveats.add({.kind = "cohort_damaged", .text = cohort.error().message});
      return true;
    }
    const auto source =
        std::ranges::find(catalogues.catalogues, cohort->catalogue_id, &catalogue::Catalogue::id);
    if (source == catalogues.catalogues.end()) return true;
    used += runtime::json_bytes(CohortEntry::of(*cohort)) + kCurrentCountBytes;
    if (used > bytes && !found.empty()) {
      page.nextOffset = position;
      return false;
    }
    found.emplace_back(*std::move(cohort), source->get());
    return true;
  };
  const Result<void> listed =
      tools.project->list(*owner, project::Kind::cohort, take, static_cast<std::int64_t>(offset));
  if (!listed) TRY(caveats.warn_unless_cancelled(listed.error(), "the saved cohorts"));
  if (page.nextOffset) {
    caveats.warn(
        fmt::format("There are more cohorts. Call again with offset {}.", *page.nextOffset));
  }
  ListedCohortCounter counter(tools, call);
  for (const auto& [cohort, source] : found) {
    CohortEntry& entry = page.cohorts.emplace_back(CohortEntry::of(cohort));
    const std::optional<std::int64_t> now = counter.count(cohort, *source, caveats);
    if (now != cohort.count) entry.currentCount = now;
    TRY(call.work().check());
  }
  return page;
}

}  // namespace labport::tools
