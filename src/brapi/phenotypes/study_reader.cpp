// read_study(), of observations.h.
#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>
#include <set>

#include "base/key_hash.h"
#include "base/text.h"
#include "brapi/lookup_caveats.h"
#include "brapi/phenotypes/observations.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

using PositionById =
    boost::unordered_flat_map<std::string, std::uint32_t, KeyHash, std::equal_to<>>;

// The filters of /observations that are sent for the units too.
constexpr std::string_view kSentForUnits = "germplasmDbIds observationUnitDbIds";

bool both_stated_and_differ(const std::string& one, const std::string& other) {
  return !one.empty() && !other.empty() && one != other;
}

std::optional<std::string> observed_value(const json::object& row) {
  const json::value& given = member(row, "value");
  std::string value = given.is_structured() ? to_text(given) : text_of(given);
  if (is_missing(value)) return std::nullopt;
  return value;
}

class StudyReader {
 public:
  StudyReader(const Connection& connection, const std::string& study, const StudyQuery& query,
              const Work& work)
      : connection_(connection), query_(query), work_(work), study_{.id = study} {
    for (const Filter& filter : query.unit_checks)
      unit_checks_.push_back({.key = filter.key, .test = row_test_for(filter)});
  }

  Result<StudyObservations> read() {
    using Route = Result<bool> (StudyReader::*)();
    std::vector<Route> routes{&StudyReader::from_observations, &StudyReader::from_units,
                              &StudyReader::from_germplasm};
    if (query_.prefer_embedded) std::swap(routes[0], routes[1]);
    std::optional<Error> failure;
    bool answered = false;
    for (const Route route : routes) {
      const Result<bool> tried = (this->*route)();
      TRY(work_.check());
      if (consumer_error_) return std::unexpected(*consumer_error_);
      if (!tried && observed_ > 0) {
        study_.lacks_observations = true;
        study_.caveats.add_missing_rows("Its observations broke off. " + tried.error().message);
      } else if (!tried && !failure) {
        failure = tried.error();
      }
      // An empty answer is believed only from /observations, or if no route before it failed.
      answered =
          answered || (tried && *tried && (route == &StudyReader::from_observations || !failure));
      if (observed_ > 0 || embeds_) break;
    }
    if (observed_ == 0 && !answered && !embeds_) {
      if (failure) return std::unexpected(*std::move(failure));
      return fail(kNoObservationPath, "The server has no way to list the observations of a study.");
    }
    if (failure && observed_ > 0)
      study_.caveats.add({.kind = "other_route",
                          .text = "Its observations came by another route. " + failure->message});
    report();
    return std::move(study_);
  }

 private:
  struct UnitCheck {
    std::string key;
    RowTest test;
    std::int64_t unverified = 0;
  };

  std::uint32_t add_unit(const json::object& row) {
    const auto position = static_cast<std::uint32_t>(study_.units.size());
    const ObservationUnit& unit = study_.units.emplace_back(ObservationUnit::of(row));
    if (!unit.id.empty()) unit_positions_.emplace(unit.id, position);
    return position;
  }

  std::uint32_t add_listed_unit(const json::object& row) {
    const std::uint32_t position = add_unit(row);
    for (UnitCheck& check : unit_checks_) {
      const RowVerdict verdict = check.test(row);
      if (verdict == RowVerdict::fails) study_.units.back().excluded = true;
      if (verdict == RowVerdict::unknown) ++check.unverified;
    }
    if (study_.name.empty()) study_.name = text_at(row, "studyName");
    if (study_.location.empty()) study_.location = text_at(row, "locationName");
    return position;
  }

  void add_observation(const json::object& row, std::uint32_t unit_position) {
    ObservationUnit& unit = study_.units[unit_position];
    if (unit.excluded) return;
    const std::string line = text_at(row, "germplasmDbId");
    if (both_stated_and_differ(line, unit.germplasm) ||
        both_stated_and_differ(text_at(row, "observationUnitDbId"), unit.id)) {
      ++contradictory_;
      return;
    }
    if (unit.germplasm.empty()) unit.germplasm = line;
    if (unit.germplasm_name.empty()) unit.germplasm_name = text_at(row, "germplasmName");
    std::string variable = text_at(row, "observationVariableDbId");
    if (variable.empty()) {
      ++without_variable_;
      return;
    }
    const auto [known, is_new] = variable_positions_.try_emplace(
        variable, static_cast<std::uint32_t>(study_.variables.size()));
    if (is_new) study_.variables.push_back({.id = std::move(variable)});
    if (std::string& name = study_.variables[known->second].name; name.empty())
      name = text_at(row, "observationVariableName");
    study_.observations.push_back({.unit = unit_position,
                                   .variable = known->second,
                                   .id = text_at(row, "observationDbId"),
                                   .time = text_at(row, "observationTimeStamp"),
                                   .season = season_of(row),
                                   .year = count_of(member(member(row, "season"), {"year"})),
                                   .value = observed_value(row)});
    ++observed_;
  }

  Result<void> notify_consumer() {
    if (!query_.on_observations || study_.observations.empty()) return {};
    Result<void> consumed = query_.on_observations(study_);
    if (!consumed) consumer_error_ = consumed.error();
    return consumed;
  }

  // An observation from a list of its own, which is joined to its unit here.
  Result<void> take_listed_observation(const json::object& row) {
    if (const auto unit = unit_positions_.find(text_at(row, "observationUnitDbId"));
        unit != unit_positions_.end()) {
      add_observation(row, unit->second);
      return notify_consumer();
    }
    // Where the row hides its line, only the units that came for the lines can show which it is.
    if (listed_units_ && !units_caveats_.incomplete() && filter_on("germplasmDbIds") != nullptr &&
        text_at(row, "germplasmDbId").empty()) {
      return {};
    }
    add_observation(row, add_unit(row));
    return notify_consumer();
  }

  Result<void> take_unit_with_observations(const json::object& unit, RowFilterCheck& check) {
    const std::uint32_t position = add_listed_unit(unit);
    boost::unordered_flat_map<std::string, const json::object*> by_id;
    for (const json::value& item : array_at(unit, "observations")) {
      if (!item.is_object()) continue;
      embeds_ = true;
      const json::object& row = item.get_object();
      // A perennial's plot may be in a study of each year, and bring the observations of them all.
      if (both_stated_and_differ(text_at(row, "studyDbId"), study_.id)) {
        ++of_other_studies_;
        continue;
      }
      if (std::string id = text_at(row, "observationDbId"); !id.empty()) {
        if (const auto [first, is_new] = by_id.try_emplace(std::move(id), &row); !is_new) {
          if (observed_value(*first->second) != observed_value(row)) ++contradictory_;
          continue;
        }
      }
      if (checks_embedded_) {
        json::value copy = detached_copy(row);
        std::vector rows{&copy};
        check.drop_nonmatching(rows);
        if (rows.empty()) continue;
      }
      add_observation(row, position);
    }
    return notify_consumer();
  }

  [[nodiscard]] const Filter* filter_on(std::string_view key) const {
    const auto found = std::ranges::find(query_.filters, key, &Filter::key);
    return found != query_.filters.end() ? &*found : nullptr;
  }

  // Lists the units anew. No observation may have been added yet.
  Result<void> list_units(RowQuery query, const TakeRow& take) {
    for (const Filter& filter : query_.filters) {
      if (has_word(kSentForUnits, filter.key)) query.filters.push_back(filter);
    }
    std::deque<ObservationUnit> earlier = std::exchange(study_.units, {});
    PositionById earlier_positions = std::exchange(unit_positions_, {});
    Result<FetchedRows> found = find_rows(connection_, query, take, work_);
    if (!found && observed_ == 0) {
      study_.units = std::move(earlier);
      unit_positions_ = std::move(earlier_positions);
    }
    units_caveats_ = TRY(std::move(found)).caveats;
    listed_units_ = study_.units.size();
    return {};
  }

  // For the routes whose observations do not come inside their units.
  void list_bare_units() {
    if (listed_units_ || std::exchange(tried_bare_units_, true) ||
        !connection_.can_list("observationunits")) {
      return;
    }
    RowQuery query = query_for("observationunits", {{"studyDbIds", study_.id}});
    query.max_rows = connection_.limits().max_rows * kWholeStudyRowsFactor;
    const Result<void> listed = list_units(std::move(query), [&](const json::object& unit) {
      add_listed_unit(unit);
      return Result<void>();
    });
    if (listed) return;
    units_caveats_.add({.severity = Severity::missing_rows,
                        .kind = "units_unread",
                        .text = "Its units could not be read, so their levels, replicates and "
                                "treatments are unknown, and unscored ones are missing. " +
                                listed.error().message});
  }

  Result<bool> list_observations(RowQuery query) {
    for (const Filter& filter : query_.filters) {
      if (find_filter(query.filters, filter.key) == nullptr) query.filters.push_back(filter);
    }
    query.max_rows = query_.max_rows;
    const FetchedRows found = TRY(find_rows(
        connection_, query, std::bind_front(&StudyReader::take_listed_observation, this), work_));
    study_.caveats.append(found.caveats);
    study_.lacks_observations = found.caveats.incomplete();
    return true;
  }

  // The three routes. Each returns false if the server does not offer it.

  Result<bool> from_observations() {
    const bool ignored = connection_.dialect().ignores_filter("observations", "studyDbIds");
    if (!connection_.can_search("observations") && (ignored || !connection_.offers("observations")))
      return false;
    list_bare_units();
    return list_observations(query_for("observations", {{"studyDbIds", study_.id}}));
  }

  Result<bool> from_units() {
    if (!connection_.can_list("observationunits")) return false;
    if (listed_units_ == 0U) return true;
    RowQuery query =
        query_for("observationunits", {{"studyDbIds", study_.id}, {"includeObservations", true}});
    query.max_rows = query_.max_rows;
    Filters of_observations = query_.filters;
    std::erase_if(of_observations, [&](const Filter& filter) {
      return has_word(kSentForUnits, filter.key) ||
             std::ranges::contains(query_.unit_checks, filter.key, &Filter::key);
    });
    checks_embedded_ = !of_observations.empty();
    RowFilterCheck check(of_observations, {});
    TRY(list_units(std::move(query), [&](const json::object& unit) {
      return take_unit_with_observations(unit, check);
    }));
    check.report(study_.caveats);
    // Units without observations may only mean that the server does not embed them.
    return embeds_ || study_.units.empty();
  }

  Result<bool> from_germplasm() {
    if (!connection_.can_list("observations")) return false;
    list_bare_units();
    auto lines = study_.units | std::views::transform(&ObservationUnit::germplasm) |
                 std::ranges::to<std::set>();
    Caveats of_lines;
    if (!listed_units_ && connection_.can_list("germplasm")) {
      lines.insert_range(
          TRY(find_values(connection_, query_for("germplasm", {{"studyDbIds", study_.id}}),
                          "germplasmDbId", of_lines, work_)));
    }
    const Filter* wanted = filter_on("germplasmDbIds");
    std::erase_if(lines, [&](const std::string& line) {
      return line.empty() || (wanted != nullptr && !std::ranges::contains(wanted->values, line));
    });
    if (lines.empty()) return listed_units_.has_value();
    RowQuery query =
        query_for("observations", {{"studyDbIds", study_.id}, {"germplasmDbIds", to_json(lines)}});
    query.filters.front().local = true;
    study_.caveats.append(only_missing_rows(of_lines));
    return list_observations(std::move(query));
  }

  void report() {
    Caveats& caveats = study_.caveats;
    caveats.append(units_caveats_);
    const std::size_t unlisted = study_.units.size() - listed_units_.value_or(0);
    // Where a study has no units at all, its figures have no levels or treatments to mix up.
    if (unlisted > 0 && !units_caveats_.incomplete() && !embeds_ &&
        (listed_units_ != 0U || query_.prefer_embedded)) {
      caveats.add({.kind = "units_unlisted",
                   .text = fmt::format("The server does not list {} of its scored units, so their "
                                       "levels, replicates and treatments are unknown.",
                                       unlisted),
                   .columns = {"level", "replicate", "block", "treatment"}});
    }
    for (const UnitCheck& check : unit_checks_) {
      if (check.unverified == 0) continue;
      caveats.add({.kind = "filter_unverified",
                   .text = fmt::format("The filter {} could not be verified: its units do not "
                                       "show it.",
                                       check.key)});
    }
    if (contradictory_ > 0) {
      caveats.add({.severity = Severity::missing_rows,
                   .kind = "contradictory_observations",
                   .text = fmt::format("{} observations were left out, as each names another line "
                                       "or unit than its own, or repeats an id with another value.",
                                       contradictory_)});
    }
    if (of_other_studies_ > 0) {
      caveats.add({.kind = "observations_of_other_studies",
                   .text = fmt::format("{} observations of its units belong to other studies, and "
                                       "are not counted in this one.",
                                       of_other_studies_)});
    }
    if (without_variable_ > 0) {
      caveats.add({.severity = Severity::missing_rows,
                   .kind = "unattributed_observations",
                   .text = fmt::format("{} observations name no variable, and were left out.",
                                       without_variable_)});
    }
  }

  const Connection& connection_;
  const StudyQuery& query_;
  const Work& work_;
  StudyObservations study_;
  std::vector<UnitCheck> unit_checks_;
  PositionById unit_positions_;
  PositionById variable_positions_;
  std::optional<std::size_t> listed_units_;  // How many units came, once a list of them has.
  Caveats units_caveats_;                    // Of that list.
  std::optional<Error> consumer_error_;
  std::int64_t observed_ = 0;
  std::int64_t contradictory_ = 0;
  std::int64_t of_other_studies_ = 0;
  std::int64_t without_variable_ = 0;
  bool tried_bare_units_ = false;
  bool checks_embedded_ = false;
  bool embeds_ = false;
};

}  // namespace

Result<StudyObservations> read_study(const Connection& connection, const std::string& study,
                                     const StudyQuery& query, const Work& work) {
  return StudyReader(connection, study, query, work).read();
}

}  // namespace labport::brapi
