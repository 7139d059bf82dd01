// Any JSON as the `rows` of a BrAPI reply, checked against any `filters`: each row that is kept
// becomes a row of a table, and can be read as a unit, a variable and an observation.
#include <cmath>

#include "base/json.h"
#include "brapi/paging/unit_merger.h"
#include "brapi/phenotypes/observation_unit.h"
#include "brapi/phenotypes/scaled_value.h"
#include "brapi/query/row_filter_check.h"
#include "brapi/query/table_writer.h"
#include "brapi/row_fields.h"
#include "brapi/uploads/observation_time.h"
#include "fuzz/target.h"

namespace labport::fuzz {
namespace {

void read_as_phenotype(const json::object& row) {
  std::ignore = brapi::ObservationUnit::of(row);
  const brapi::Scale scale = brapi::Scale::of(row);
  const std::optional<std::string> value = brapi::text_at(row, "value");
  const brapi::ScaledValue scaled = brapi::ScaledValue::of(value, scale);
  require(!scaled.is_number() || std::isfinite(scaled.number), "a number is finite");
  std::ignore = scale.violation(*value);
  if (const auto time =
          brapi::ObservationTime::parse(brapi::text_at(row, "observationTimeStamp"))) {
    const auto again = brapi::ObservationTime::parse(time->text());
    require(again && again->utc() == time->utc(), "a time reads back");
    require(match_times(time, time) == brapi::TimeMatch::same, "a time matches itself");
  }
}

}  // namespace

void try_input(std::string_view input) {
  const std::span<const brapi::EntitySpec> entities = brapi::all_entities();
  const brapi::EntitySpec& entity = entities[take_choice(input) % entities.size()];
  const json::value given = parse_json(input).value_or(nullptr);
  const json::object* wanted = member(given, {"filters"}).if_object();
  if (wanted == nullptr) return;
  json::array page;
  for (const json::value& row : as_list(member(given, {"rows"}))) {
    if (row.is_object()) page.push_back(row);
  }

  Caveats caveats;
  brapi::Filters filters = read_filters(entity, {}, *wanted, caveats);
  std::set<std::string> sent;
  for (const brapi::Filter& filter : filters) sent.insert(filter.key);
  brapi::RowFilterCheck check(filters, sent);
  std::vector<json::value*> kept;
  for (json::value& row : page) {
    read_as_phenotype(row.get_object());
    kept.push_back(&row);
  }
  check.drop_nonmatching(kept);
  check.report(caveats);

  StoredRows table;
  brapi::TableWriter writer(table);
  brapi::UnitMerger merger([&](const json::value& unit) { return writer.add(unit); });
  require(merger.begin_page(page).has_value(), "a page begins");
  for (const json::value* row : kept) {
    std::ignore = merger.merge(row->get_object());
    merger.add(*row);
  }
  if (!accepted(merger.finish())) return;
  writer.finish(entity.id);
  require(table.rows.size() == kept.size(), "each row is in the table");
  for (const StoredRow& row : table.rows) {
    require(row.size() <= table.columns.size(), "each cell has a column");
  }
}

}  // namespace labport::fuzz
