#include "brapi/phenotypes/plot_table.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "brapi/phenotypes/phenotype_matrix.h"
#include "brapi/query/unmatched_values.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

// Sets the bit, and says whether it was set already.
bool test_and_set(std::vector<bool>& bits, std::size_t position) {
  if (bits.size() <= position) bits.resize(2 * position + 1);
  const bool was_set = bits[position];
  bits[position] = true;
  return was_set;
}

bool is_set(const std::vector<bool>& bits, std::size_t position) {
  return position < bits.size() && bits[position];
}

void remember(std::set<std::string, std::less<>>& texts, std::string_view text) {
  if (!texts.contains(text)) texts.emplace(text);
}

// Widens the column's `type` as far as the coordinate needs.
Cell coordinate_cell(const std::string& text, ColumnType& type) {
  if (text.empty()) return {};
  if (const auto whole = parse_integer(text)) return *whole;
  const std::optional<double> number = parse_finite(text);
  if (type != ColumnType::text) type = number ? ColumnType::real : ColumnType::text;
  return number ? Cell(*number) : Cell(text);
}

}  // namespace

PlotTable::PlotTable(const PlotSelection& selection, StudyLookup& studies,
                     VariableLookup& variables, RowSink& sink)
    : level_(to_lower(trim(selection.level))), studies_(studies), lookup_(variables), sink_(sink) {
  for (const std::string& given : selection.variables) asked_.emplace(to_lower(trim(given)), given);
  unmatched_.insert_range(asked_ | std::views::keys);
}

bool PlotTable::is_wanted(const ObservationUnit& unit) const {
  return !unit.excluded && (level_.empty() || unit.level_or_plot() == level_);
}

std::vector<std::string> PlotTable::match_selection(const std::string& id,
                                                    const std::string& name) {
  const std::string bare = short_variable_name(name);
  const std::string term = bare == name ? "" : name.substr(bare.size() + 1);
  std::vector<std::string> matched;
  for (const std::string& spelling : {id, name, bare, term}) {
    const std::string key = to_lower(trim(spelling));
    if (key.empty() || !asked_.contains(key)) continue;
    matched.push_back(key);
    unmatched_.erase(key);
  }
  if (!bare.empty()) names_seen_.insert(bare);
  return matched;
}

PlotTable::TableVariable& PlotTable::variable_for(const std::string& id, const std::string& name,
                                                  const std::string& study) {
  const auto [known, is_new] = variables_.try_emplace(id);
  TableVariable& variable = known->second;
  if (!is_new) return variable;
  variable.record = &lookup_.of(id, study);
  variable.name = name.empty() ? id : short_variable_name(name);
  // Two variables of one name would be pooled by any query that groups by it.
  while (!names_taken_.insert(variable.name).second) variable.name += fmt::format(" ({})", id);
  return variable;
}

PlotTable::VariableInStudy PlotTable::in_study(const ObservedVariable& observed,
                                               const std::string& study) {
  const std::string& name =
      observed.name.empty() ? lookup_.of(observed.id, study).name : observed.name;
  const bool matched = asked_.empty() || !match_selection(observed.id, name).empty();
  if (!matched && !variables_.contains(observed.id)) return {};
  return {.variable = &variable_for(observed.id, name, study)};
}

Result<void> PlotTable::write_row(const StudyObservations& study, std::size_t position,
                                  const TableVariable* variable, const Observation* observation,
                                  const ScaledValue& value) {
  const ObservationUnit& unit = study.units[position];
  if (!test_and_set(current_.has_row, position)) ++counts_.units;
  std::optional<std::int64_t> year = observation != nullptr ? observation->year : std::nullopt;
  if (!year) {
    const bool agreed = observation == nullptr && current_.years.size() == 1;
    year = agreed ? *current_.years.begin() : studies_.year_of(study.id);
  }
  const bool has_value = observation != nullptr && observation->value;
  return sink_.add_row(std::to_array<Cell>(
      {study.id,
       text_or_null(study.name.empty() ? studies_.of(study.id).name : study.name),
       text_or_null(study.location.empty() ? studies_.of(study.id).location : study.location),
       year ? Cell(*year) : Cell(),
       text_or_null(unit.germplasm),
       text_or_null(unit.germplasm_name),
       text_or_null(unit.id),
       text_or_null(unit.level),
       text_or_null(unit.replicate),
       text_or_null(unit.block),
       coordinate_cell(unit.row, row_type_),
       coordinate_cell(unit.column, column_type_),
       text_or_null(unit.entry_type),
       text_or_null(unit.treatment),
       variable != nullptr ? Cell(variable->name) : Cell(),
       observation != nullptr ? text_or_null(observation->time) : Cell(),
       has_value ? Cell(*observation->value) : Cell(),
       value.is_number() ? Cell(value.number) : Cell(),
       observation != nullptr ? text_or_null(observation->id) : Cell(),
       text_or_null(unit.name),
       variable != nullptr ? Cell(variable->record->id) : Cell()}));
}

Result<void> PlotTable::write_observations(StudyObservations& study) {
  while (current_.variables.size() < study.variables.size())
    current_.variables.push_back(in_study(study.variables[current_.variables.size()], study.id));
  for (const Observation& observation : study.observations) {
    const ObservationUnit& unit = study.units[observation.unit];
    VariableInStudy& scored = current_.variables[observation.variable];
    if (observation.year) current_.years.insert(*observation.year);
    if (scored.variable == nullptr || !is_wanted(unit)) continue;
    TableVariable& variable = *scored.variable;
    const ScaledValue value = ScaledValue::of(observation.value, variable.record->scale);
    variable.counts.add(value);
    if (test_and_set(scored.has_row, observation.unit)) variable.repeated = true;
    remember(scored.levels, unit.level_or_plot());
    remember(variable.levels, unit.level_or_plot());
    if (variable.treatments.size() < 2) remember(variable.treatments, unit.treatment);
    ++counts_.observations;
    TRY(write_row(study, observation.unit, &variable, &observation, value));
  }
  study.observations.clear();
  return {};
}

std::vector<const PlotTable::TableVariable*> PlotTable::asked_but_unscored(
    const std::string& study) {
  if (asked_.empty()) return {};
  if (!unmatched_.empty() && !std::exchange(searched_all_variables_, true)) {
    // Only what no observation has matched is looked for, as other variables may share its name.
    const std::set<std::string> sought = unmatched_;
    for (const auto& [id, record] : lookup_.all()) {
      for (const std::string& key : match_selection(id, record.name)) {
        if (sought.contains(key)) variable_for(id, record.name, study);
      }
    }
  }
  std::set<const TableVariable*> scored;
  for (const VariableInStudy& one : current_.variables) {
    if (!one.levels.empty()) scored.insert(one.variable);
  }
  std::vector<const TableVariable*> unscored;
  for (const TableVariable& variable : variables_ | std::views::values) {
    if (!scored.contains(&variable)) unscored.push_back(&variable);
  }
  return unscored;
}

Result<void> PlotTable::write_unscored(const StudyObservations& study) {
  std::string_view main_level;
  for (const ObservationUnit& unit : study.units) {
    if (!unit.excluded) levels_seen_.emplace(unit.level_or_plot());
    if (is_wanted(unit) && (main_level.empty() || unit.level_or_plot() == kPlotLevel))
      main_level = unit.level_or_plot();
  }
  if (main_level.empty()) return {};
  const std::vector<const TableVariable*> unscored = asked_but_unscored(study.id);
  // A row of NULLs would say that a unit was not scored, which is then not known.
  if (study.lacks_observations) return {};
  for (std::size_t position = 0; position < study.units.size(); ++position) {
    const ObservationUnit& unit = study.units[position];
    if (!is_wanted(unit)) continue;
    for (const VariableInStudy& one : current_.variables) {
      if (one.levels.contains(unit.level_or_plot()) && !is_set(one.has_row, position))
        TRY(write_row(study, position, one.variable, nullptr, {}));
    }
    if (unit.level_or_plot() != main_level) continue;
    for (const TableVariable* variable : unscored)
      TRY(write_row(study, position, variable, nullptr, {}));
    if (asked_.empty() && !is_set(current_.has_row, position))
      TRY(write_row(study, position, nullptr, nullptr, {}));
  }
  return {};
}

Result<void> PlotTable::end_study(StudyObservations& study) {
  TRY(write_observations(study));
  TRY(write_unscored(study));
  current_ = {};
  return {};
}

Result<void> PlotTable::check_selection(Caveats& caveats) {
  if (levels_seen_.empty() || caveats.incomplete()) return {};
  if (!level_.empty() && !levels_seen_.contains(level_)) {
    return fail(kInvalidArguments, "No unit has the level {}. These studies have: {}.",
                quote(level_), join(std::vector(std::from_range, levels_seen_), ", "));
  }
  if (unmatched_.empty()) return {};
  std::vector<std::string> given;
  given.reserve(unmatched_.size());
  for (const std::string& key : unmatched_) given.push_back(asked_.at(key));
  const std::string nearest =
      did_you_mean(given.front(), std::vector(std::from_range, names_seen_));
  if (variables_.empty())
    return fail(kVariableNotFound, "No variable has the id or name {}.{}", quote(given.front()),
                nearest);
  caveats.warn(unmatched_values_warning("variables", given) + nearest);
  return {};
}

void PlotTable::report_variables(Caveats& caveats) const {
  constexpr std::size_t kMaxBytesOfNames = 300;
  const auto warn_of = [&](const auto& applies, std::string_view fact, std::string_view advice) {
    std::vector<std::string> names;
    for (const TableVariable& variable : variables_ | std::views::values) {
      if (applies(variable)) names.push_back(variable.name);
    }
    if (names.empty()) return;
    caveats.add({.text = fmt::format("These variables {}: {}. {}", fact,
                                     shorten(join(names, ", "), kMaxBytesOfNames), advice),
                 .columns = {"value", "numericValue"}});
  };
  warn_of([](const TableVariable& one) { return one.levels.size() > 1; },
          "were scored at several levels", "Average only within one `level`.");
  warn_of([](const TableVariable& one) { return one.repeated; },
          "were scored more than once on a unit",
          "Those scores are not replicates: keep them apart by `observed_at`.");
  warn_of([](const TableVariable& one) { return one.treatments.size() > 1; },
          "were scored under several treatments", "Average only within one `treatment`.");
  warn_of([](const TableVariable& one) { return one.levels.empty(); },
          "were not scored on these units", "Their rows are NULL.");
  for (const TableVariable& variable : variables_ | std::views::values)
    variable.counts.report(variable.name, variable.record->scale, {"numericValue"}, caveats);
}

Result<PlotCounts> PlotTable::finish(Caveats& caveats) {
  TRY(check_selection(caveats));
  if (asked_.empty())
    std::erase_if(variables_, [](const auto& one) { return one.second.levels.empty(); });
  report_variables(caveats);
  lookup_.report(caveats);
  sink_.set_columns({{.name = "studyDbId"},
                     {.name = "study"},
                     {.name = "location"},
                     {.name = "year", .type = ColumnType::integer},
                     {.name = "germplasmDbId"},
                     {.name = "germplasmName"},
                     {.name = "observationUnitDbId"},
                     {.name = "level"},
                     {.name = "replicate"},
                     {.name = "block"},
                     {.name = "plot_row", .type = row_type_},
                     {.name = "plot_column", .type = column_type_},
                     {.name = "entry_type"},
                     {.name = "treatment"},
                     {.name = "variable"},
                     {.name = "observed_at"},
                     {.name = "value"},
                     {.name = "numericValue", .type = ColumnType::real},
                     {.name = "observationDbId"},
                     {.name = "observationUnitName"},
                     {.name = "observationVariableDbId"}});
  for (const auto& [id, variable] : variables_) counts_.variables[id] = variable.name;
  return counts_;
}

}  // namespace labport::brapi
