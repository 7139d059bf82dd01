#include "brapi/phenotypes/load_plots.h"

#include <algorithm>
#include <atomic>
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/catching.h"
#include "base/parallel.h"
#include "base/text.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

class PlotLoader {
 public:
  PlotLoader(const Connection& connection, const PlotQuery& query, RowSink& sink, const Work& work)
      : connection_(connection),
        query_(query),
        work_(work),
        studies_(connection, loaded_.caveats, work),
        variables_(connection, work),
        table_(query.selection, studies_, variables_, sink) {}

  Result<LoadedPlots> load() {
    found_ = TRY(choose_studies());
    const std::size_t count = found_.ids.size();
    variables_.prefetch(found_.ids.front());
    TRY(parallel_for(count, connection_.limits().concurrency,
                     [&](std::size_t position) { return load_study(position); }));
    if (read_errors_.size() == count) {
      // Some servers answer a name that is given for an id with a 500.
      if (status_of(read_errors_.front()) == 500 && studies_.of(found_.ids.front()).absent)
        return fail(kStudyNotFound, "The server has no study with the id {}.",
                    quote(found_.ids.front()));
      return std::unexpected(read_errors_.front());
    }
    TRY(report_empty_studies());
    loaded_.counts = TRY(table_.finish(loaded_.caveats));
    // The look-ups take a cancellation for one more failure.
    TRY(work_.check());
    return std::move(loaded_);
  }

 private:
  Result<FoundStudies> choose_studies() {
    if (query_.trials.empty() && query_.programs.empty())
      return FoundStudies{.ids = query_.studies};
    const Filters filters = query_for("studies", {{"trialDbIds", to_json(query_.trials)},
                                                  {"programDbIds", to_json(query_.programs)},
                                                  {"studyDbIds", to_json(query_.studies)}})
                                .filters;
    FoundStudies found = TRY(studies_.find(filters));
    if (!found.ids.empty()) return found;
    std::vector<std::string> conditions;
    for (const Filter& filter : filters)
      conditions.push_back(fmt::format("{} {}", filter.key, quote(join(filter.values, ", "))));
    return fail(kStudyNotFound, "No study came for {}. {}", join(conditions, " and "),
                join(loaded_.caveats.warnings(), " "));
  }

  // Runs on several threads. Only the one whose turn it is touches the table and the results.
  Result<void> load_study(std::size_t position) {
    const StudyQuery query{.unit_checks = found_.unverified,
                           .prefer_embedded = true,
                           .max_rows = connection_.limits().max_rows * kWholeStudyRowsFactor,
                           .on_observations = [&](StudyObservations& study) -> Result<void> {
                             if (stopped_) return fail(kCancelled, "The load has failed.");
                             if (turn_ != position) return {};
                             drop_units_of_earlier_studies(study);
                             Result<void> written = table_.write_observations(study);
                             if (!written) stopped_ = true;
                             return written;
                           }};
    const Work of_study = found_.ids.size() == 1 ? work_ : work_.silent();
    Result<StudyObservations> study =
        catching([&] { return read_study(connection_, found_.ids[position], query, of_study); });
    for (std::size_t turn = turn_; turn != position; turn = turn_) turn_.wait(turn);
    Result<void> ended = catching([&] { return end_study(found_.ids[position], study); });
    if (!ended) stopped_ = true;
    ++turn_;
    turn_.notify_all();
    return ended;
  }

  Result<void> end_study(const std::string& id, Result<StudyObservations>& study) {
    TRY(work_.check());
    // A failure is the study's alone only if none of it has been written.
    if (!study && (stopped_ || units_checked_ > 0)) return std::unexpected(study.error());
    if (!study) {
      read_errors_.push_back(study.error());
      loaded_.caveats.add(unread_study_caveat(id, study.error()));
      return {};
    }
    drop_units_of_earlier_studies(*study);
    TRY(table_.end_study(*study));
    if (!std::ranges::all_of(study->units, &ObservationUnit::excluded)) {
      loaded_.studies.push_back(id);
    } else if (study->units.empty() && !study->caveats.incomplete()) {
      empty_studies_.push_back(id);
    }
    if (std::exchange(repeats_earlier_study_, false)) {
      study->caveats.add_missing_rows(
          "Some of its units came for an earlier study too, so the server may ignore that filter. "
          "Each is listed once.");
    }
    loaded_.caveats.append(study->caveats, "Study " + id);
    units_checked_ = 0;
    if (found_.ids.size() > 1)
      work_.report({.stage = "reading studies", .done = turn_ + 1, .total = found_.ids.size()});
    return {};
  }

  // A server that ignores the study filter, and whose units do not show their study, sends the same
  // units for each. Only for the study whose turn it is.
  void drop_units_of_earlier_studies(StudyObservations& study) {
    for (; units_checked_ < study.units.size(); ++units_checked_) {
      ObservationUnit& unit = study.units[units_checked_];
      if (unit.id.empty() || unit.shows_study || found_.ids.size() == 1) continue;
      if (units_seen_.insert(boost::hash_value(std::tie(unit.id, unit.name, unit.germplasm)))
              .second)
        continue;
      unit.excluded = repeats_earlier_study_ = true;
    }
  }

  Result<void> report_empty_studies() {
    if (empty_studies_.empty()) return {};
    const auto is_absent = [&](const std::string& id) { return studies_.of(id).absent; };
    if (empty_studies_.size() == found_.ids.size() &&
        std::ranges::all_of(empty_studies_, is_absent))
      return fail(kStudyNotFound, "The server has no study {}.", quote(join(empty_studies_, ", ")));
    loaded_.caveats.warn(fmt::format("No plots were found in: {}.", join(empty_studies_, ", ")));
    return {};
  }

  const Connection& connection_;
  const PlotQuery& query_;
  const Work& work_;
  FoundStudies found_;
  std::atomic<std::size_t> turn_ = 0;  // The position of the study that is being written.
  std::atomic<bool> stopped_ = false;  // The table has failed.

  // The rest belongs to the thread whose turn it is.
  LoadedPlots loaded_;
  StudyLookup studies_;
  VariableLookup variables_;
  PlotTable table_;
  std::vector<Error> read_errors_;
  std::vector<std::string> empty_studies_;
  boost::unordered_flat_set<std::size_t> units_seen_;  // Digests.
  std::size_t units_checked_ = 0;                      // Of the current study.
  bool repeats_earlier_study_ = false;
};

}  // namespace

Result<LoadedPlots> load_plots(const Connection& connection, const PlotQuery& query, RowSink& sink,
                               const Work& work) {
  return PlotLoader(connection, query, sink, work).load();
}

}  // namespace labport::brapi
