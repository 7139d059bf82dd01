#include "brapi/query/unit_observations.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "brapi/query/count_rows.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

constexpr std::string_view kUnits = "observationunits";
// The filters that select whole units, and that every unit shows.
constexpr std::string_view kFiltersOfUnits =
    "observationUnitDbIds studyDbIds germplasmDbIds observationLevels programDbIds trialDbIds "
    "locationDbIds";
// The filters that keep the units to be read few.
constexpr std::string_view kNarrowFilters =
    "observationUnitDbIds studyDbIds germplasmDbIds trialDbIds";
constexpr std::size_t kMostUnitsRead = 500'000;

json::object observation_row(const json::object& embedded, const json::object& unit,
                             const Dialect& dialect) {
  json::object row = embedded;
  normalise_row(row, dialect.pads_with_nulls);
  for (const std::string_view key : {"observationUnitDbId", "observationUnitName", "germplasmDbId",
                                     "germplasmName", "studyDbId", "studyName"}) {
    if (text_at(row, key).empty() && unit.contains(key)) row[key] = unit.at(key);
  }
  const std::vector<std::string> levels = texts_at(unit, filter_specs::kLevel.row_paths);
  if (!levels.empty()) row.emplace("observationLevel", levels.front());
  const std::string year = text_of(member(member(row, "season"), {"year"}));
  if (dialect.season_id_is_year && !year.empty()) {
    json::value& id = row.at("season").get_object()["seasonDbId"];
    if (id.is_null()) id = year;
  }
  return row;
}

// One pass over the units of a query.
class UnitReader {
 public:
  UnitReader(const Connection& connection, const RowQuery& query, const TakeRow& take)
      : connection_(connection),
        query_(query),
        take_(take),
        max_rows_(static_cast<std::int64_t>(query.max_rows > 0 ? query.max_rows
                                                               : connection.limits().max_rows)),
        filter_check_(filters_where(false), {}) {
    for (const auto& [name, test] : query.tests) filter_check_.add(name, test);
  }

  Result<FetchedRows> read(const Work& work) {
    RowQuery units = query_for(kUnits, {{"includeObservations", true}});
    units.filters.append_range(filters_where(true));
    units.max_rows = std::max(kMostUnitsRead, query_.max_rows);
    units.cap_advice = "They were units. Name studies or trials.";
    units.has_enough = [this] { return capped_ || (query_.has_enough && query_.has_enough()); };
    FetchedRows found = TRY(
        find_listed_rows(connection_, units, std::bind_front(&UnitReader::take_unit, this), work));
    found.applied.erase("includeObservations");
    for (const Filter& filter : filters_where(false)) found.applied[filter.key] = filter.given;
    filter_check_.report(found.caveats);
    if (capped_) found.caveats.add(row_cap_caveat(max_rows_, query_.cap_advice));
    found.capped = found.capped || capped_;
    found.rows = found.total = rows_;
    found.scanned = scanned_;
    return found;
  }

  [[nodiscard]] bool saw_observations() const { return scanned_ > 0; }
  // Whether some unit had no list of observations, not even an empty one.
  [[nodiscard]] bool lacked_a_list() const { return lacked_a_list_; }

 private:
  [[nodiscard]] Filters filters_where(bool of_units) const {
    Filters chosen = query_.filters;
    std::erase_if(chosen, [&](const Filter& filter) {
      return has_word(kFiltersOfUnits, filter.key) != of_units;
    });
    for (Filter& filter : chosen) filter.local = filter.local || !of_units;
    return chosen;
  }

  Result<void> take_unit(const json::object& unit) {
    std::vector<json::value> rows;
    std::set<std::string> ids;
    lacked_a_list_ = lacked_a_list_ || !unit.contains("observations");
    for (const json::value& embedded : array_at(unit, "observations")) {
      const std::string id = text_of(member(embedded, {"observationDbId"}));
      if (embedded.is_object() && (id.empty() || ids.insert(id).second))
        rows.emplace_back(observation_row(embedded.get_object(), unit, connection_.dialect()));
    }
    scanned_ += std::ssize(rows);
    std::vector<json::value*> wanted;
    wanted.reserve(rows.size());
    for (json::value& row : rows) wanted.push_back(&row);
    filter_check_.drop_nonmatching(wanted);
    for (const json::value* row : wanted) {
      capped_ = rows_ == max_rows_;
      if (capped_) break;
      ++rows_;
      TRY(take_(row->get_object()));
    }
    return {};
  }

  const Connection& connection_;
  const RowQuery& query_;
  const TakeRow& take_;
  const std::int64_t max_rows_;
  RowFilterCheck filter_check_;
  std::int64_t scanned_ = 0;
  std::int64_t rows_ = 0;
  bool capped_ = false;
  bool lacked_a_list_ = false;
};

// The server's own list. `why` says why the units were not used.
Result<FetchedRows> find_without_zeros(const Connection& connection, const RowQuery& query,
                                       const TakeRow& take, std::string_view why,
                                       const Work& work) {
  bool saw_zero = false;
  const auto note_zeros = [&](const json::object& row) {
    saw_zero = saw_zero || text_at(row, "value") == "0";
    return take(row);
  };
  FetchedRows found = TRY(find_listed_rows(connection, query, note_zeros, work));
  const auto ids = std::ranges::find(query.filters, "observationDbIds", &Filter::key);
  const bool has_all_ids = ids != query.filters.end() && std::ssize(ids->values) == found.rows;
  if (!saw_zero && !has_all_ids)
    found.caveats.add_missing_rows(fmt::format("{} {}", kZerosMissing, why));
  return found;
}

// Whether observations are named by id alone, on a server with too many units to look through.
bool needs_own_list(const Connection& connection, const RowQuery& query, const Work& work) {
  return has_filter(query, "observationDbIds") && !has_filter(query, kNarrowFilters) &&
         stated_total(connection, {.entity = kUnits}, work) >
             static_cast<std::int64_t>(connection.limits().max_rows);
}

}  // namespace

Result<FetchedRows> find_observations_in_units(const Connection& connection, const RowQuery& query,
                                               const TakeRow& take, const Work& work) {
  if (!connection.can_list(kUnits))
    return find_without_zeros(connection, query, take, "It lists no units, which have them.", work);
  if (needs_own_list(connection, query, work))
    return find_without_zeros(connection, query, take, "Name their studies or units too.", work);
  UnitReader reader(connection, query, take);
  Result<FetchedRows> found = reader.read(work);
  TRY(work.check());
  if (reader.saw_observations() || !connection.can_list("observations")) return found;
  if (!found) {
    // Without a response, another route would fare no better.
    if (status_of(found.error()) == 0) return found;
    return find_without_zeros(
        connection, query, take,
        "Its units, which have them, could not be read. " + found.error().message, work);
  }
  // Either there are no observations, or this server does not put them in its units. Its own list
  // can tell which, but by germplasm alone it would send all that it has.
  if (has_filter(query, "germplasmDbIds") &&
      !has_filter(query, "studyDbIds observationUnitDbIds") && !reader.lacked_a_list())
    return found;
  Result<FetchedRows> listed = find_listed_rows(connection, query, take, work);
  if (!listed) return listed;
  if (listed->rows == 0 && !listed->caveats.incomplete()) return found;
  listed->caveats.warn(
      fmt::format("{} Its units, which should have them, hold no observations.", kZerosMissing));
  return listed;
}

}  // namespace labport::brapi
