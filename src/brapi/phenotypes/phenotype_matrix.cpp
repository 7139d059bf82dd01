#include "brapi/phenotypes/phenotype_matrix.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "brapi/phenotypes/summaries.h"

namespace labport::brapi {
namespace {

bool has_numeric_column(const Trait& trait, Aggregate aggregate) {
  const ValueCounts& counts = trait.counts;
  if (trait.scale->type == ScaleType::nominal) return false;
  return counts.texts == 0 || (aggregate != Aggregate::first && counts.numbers > 0);
}

// What one line's scores in one series come to.
struct AggregatedScores {
  Cell value;
  std::int64_t count = 0;
  bool tied = false;
};

AggregatedScores aggregated(std::span<const Score> scores, const Trait& trait,
                            Aggregate aggregate) {
  if (has_numeric_column(trait, aggregate)) {
    const std::vector<double> numbers = numbers_in(scores);
    if (numbers.empty()) return {};
    double value = numbers.front();
    if (aggregate == Aggregate::mean) value = mean_of(numbers);
    if (aggregate == Aggregate::median) value = median_of(numbers);
    return {.value = value, .count = std::ssize(numbers)};
  }
  const std::optional<CommonestValue> commonest = commonest_in(scores);
  if (!commonest) return {};
  const auto is_score = [](const Score& one) { return one.value.is_score(); };
  const std::int64_t count = std::ranges::count_if(scores, is_score);
  if (aggregate == Aggregate::first)
    return {.value = std::ranges::find_if(scores, is_score)->value.text, .count = count};
  return {.value = commonest->text, .count = count, .tied = commonest->tied};
}

// The number in a replicate's code, such as 2 in "R2".
std::optional<std::int64_t> number_in_code(std::string_view code) {
  return parse_integer(code.substr(std::min(code.find_first_of("0123456789"), code.size())));
}

// Whether the study states no replicates, and its blocks are complete ones, which are its
// replicates: no line is twice in a block under one treatment, and most are in all of them.
bool blocks_are_replicates(const StudyObservations& study) {
  std::set<std::string_view> blocks;
  std::map<std::array<std::string_view, 2>, std::set<std::string_view>> blocks_by_entry;
  for (const ObservationUnit& unit : study.units) {
    if (!unit.replicate.empty()) return false;
    if (unit.level_or_plot() != kPlotLevel) continue;
    if (unit.block.empty() ||
        !blocks_by_entry[{unit.germplasm, unit.treatment}].insert(unit.block).second) {
      return false;
    }
    blocks.insert(unit.block);
  }
  const auto in_all = std::ranges::count(blocks_by_entry | std::views::values, blocks);
  return 2 * in_all > std::ssize(blocks_by_entry);
}

// Each unit's replicate as a number. Codes that hold no distinct numbers are numbered in their
// order. Where a study states no replicates, the units that are alike in line, level and treatment
// are numbered as they were listed.
std::vector<Cell> replicate_indexes_of(const StudyObservations& study) {
  const auto stated =
      blocks_are_replicates(study) ? &ObservationUnit::block : &ObservationUnit::replicate;
  std::map<std::string_view, std::int64_t> indexes;
  for (const ObservationUnit& unit : study.units) {
    if (!(unit.*stated).empty()) indexes[unit.*stated];
  }
  std::set<std::int64_t> numbers;
  for (const std::string_view code : indexes | std::views::keys) {
    if (const auto number = number_in_code(code)) numbers.insert(indexes[code] = *number);
  }
  if (numbers.size() < indexes.size()) {
    std::int64_t position = 0;
    for (std::int64_t& index : indexes | std::views::values) index = ++position;
  }
  std::map<std::array<std::string_view, 3>, std::int64_t> alike;
  std::vector<Cell> cells;
  for (const ObservationUnit& unit : study.units) {
    if (indexes.empty()) {
      cells.emplace_back(++alike[{unit.germplasm, unit.level, unit.treatment}]);
    } else {
      cells.push_back((unit.*stated).empty() ? Cell() : Cell(indexes.at(unit.*stated)));
    }
  }
  return cells;
}

}  // namespace

LineNames lines_of(const std::vector<StudyObservations>& studies) {
  LineNames lines;
  for (const StudyObservations& study : studies) {
    for (const ObservationUnit& unit : study.units) {
      if (unit.excluded || unit.germplasm.empty()) continue;
      if (std::string_view& name = lines[unit.germplasm]; name.empty()) name = unit.germplasm_name;
    }
  }
  return lines;
}

std::vector<std::string> wide_columns_of(const Trait& trait) {
  std::vector<std::string> columns;
  columns.reserve(trait.series.size());
  for (const Series& series : trait.series)
    columns.push_back(series.qualifier.empty() ? trait.id : trait.id + ' ' + series.qualifier);
  return columns;
}

Result<void> write_wide(const LineNames& lines, const std::vector<Trait>& traits,
                        Aggregate aggregate, RowSink& sink, Caveats& caveats) {
  std::vector<Column> columns{{.name = "germplasmDbId"}, {.name = "germplasmName"}};
  std::vector<Cell> unscored(columns.size());
  // By line, the position and the content of each of its cells that has scores.
  std::map<std::string_view, std::vector<std::pair<std::size_t, AggregatedScores>>> filled;
  for (const Trait& trait : traits) {
    const ColumnType type =
        has_numeric_column(trait, aggregate) ? ColumnType::real : ColumnType::text;
    for (const auto& [series, name] : std::views::zip(trait.series, wide_columns_of(trait))) {
      std::map<std::string_view, std::vector<Score>> by_line;
      for (const Score& one : series.scores) by_line[one.unit->germplasm].push_back(one);
      std::int64_t ties = 0;
      for (const auto& [line, scores] : by_line) {
        const AggregatedScores cell = aggregated(scores, trait, aggregate);
        filled[line].emplace_back(columns.size(), cell);
        if (cell.tied) ++ties;
      }
      if (ties > 0) {
        caveats.add({.kind = "tied_values",
                     .text = fmt::format("For {} lines, several values of {} are the commonest. "
                                         "The first of them is shown.",
                                         ties, name),
                     .columns = {name}});
      }
      columns.push_back({.name = name, .type = type});
      // The space becomes _ in SQL, where a variable whose own id is that name keeps it.
      columns.push_back({.name = name + " n", .type = ColumnType::integer});
      unscored.append_range(std::array{Cell(), Cell(std::int64_t{0})});
    }
  }
  for (const auto& [line, name] : lines) {
    std::vector<Cell> cells = unscored;
    cells[0] = line;
    cells[1] = text_or_null(name);
    for (const auto& [position, cell] : filled[line]) {
      cells[position] = cell.value;
      cells[position + 1] = cell.count;
    }
    TRY(sink.add_row(cells));
  }
  sink.set_columns(std::move(columns));
  return {};
}

Result<void> write_long(const LineNames& lines, const std::vector<Trait>& traits, RowSink& sink) {
  sink.set_columns({{.name = "germplasmDbId"},
                    {.name = "observationVariableDbId"},
                    {.name = "studyDbId"},
                    {.name = "value"},
                    {.name = "replicateIndex", .type = ColumnType::integer},
                    {.name = "numericValue", .type = ColumnType::real},
                    {.name = "germplasmName"},
                    {.name = "observationUnitDbId"},
                    {.name = "level"},
                    {.name = "occasion"},
                    {.name = "treatment"},
                    {.name = "observed_at"}});
  std::map<const StudyObservations*, std::vector<Cell>> replicates;
  LineNames unscored = lines;
  for (const Trait& trait : traits) {
    for (const Series& series : trait.series) {
      for (const auto& [study, unit, observation, value] : series.scores) {
        std::vector<Cell>& indexes = replicates[study];
        if (indexes.empty()) indexes = replicate_indexes_of(*study);
        unscored.erase(unit->germplasm);
        TRY(sink.add_row(std::to_array<Cell>(
            {unit->germplasm, trait.id, study->id,
             observation->value ? Cell(*observation->value) : Cell(), indexes[observation->unit],
             value.is_number() ? Cell(value.number) : Cell(), text_or_null(unit->germplasm_name),
             text_or_null(unit->id), text_or_null(unit->level), text_or_null(series.occasion),
             text_or_null(series.treatment), text_or_null(observation->time)})));
      }
    }
  }
  for (const auto& [line, name] : unscored)
    TRY(sink.add_row(std::to_array<Cell>({line, {}, {}, {}, {}, {}, text_or_null(name)})));
  return {};
}

}  // namespace labport::brapi
