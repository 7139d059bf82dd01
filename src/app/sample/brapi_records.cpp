#include "app/sample/brapi_records.h"

#include <fmt/format.h>

#include <algorithm>

namespace labport::app::sample {
namespace {

json::object named(std::string_view line) {
  return {{"germplasmDbId", line}, {"germplasmName", fmt::format("Synthetic {}", line)}};
}

json::object with(json::object row, const json::object& more) {
  row.insert(more.begin(), more.end());
  return row;
}

json::object variable(std::string_view id, std::string_view name, std::string_view unit,
                      std::string_view most) {
  const json::object limits{{"minimumValue", "0"}, {"maximumValue", most}};
  return {{"observationVariableDbId", id},
          {"observationVariableName", name},
          {"trait", json::object{{"traitName", name}, {"traitClass", "Agronomic"}}},
          {"scale",
           json::object{{"scaleName", unit}, {"dataType", "Numerical"}, {"validValues", limits}}}};
}

json::object pedigree_of(const std::string& id, std::span<const Germplasm> germplasm) {
  json::array parents;
  json::array progeny;
  for (const Germplasm& line : germplasm) {
    if (line.mother.empty()) continue;
    using Parent = std::pair<std::string_view, std::string_view>;
    for (const auto& [parent, role] :
         {Parent(line.mother, "FEMALE"), Parent(line.father, "MALE")}) {
      if (line.id == id) parents.emplace_back(with(named(parent), {{"parentType", role}}));
      if (parent == id) progeny.emplace_back(with(named(line.id), {{"parentType", role}}));
    }
  }
  return with(named(id), {{"parents", parents}, {"progeny", progeny}});
}

json::object position_of(const Plot& plot) {
  json::array within;
  for (const auto& [level, code] :
       {std::pair("rep", plot.replicate), std::pair("block", plot.block)}) {
    if (code > 0)
      within.emplace_back(json::object{{"levelName", level}, {"levelCode", std::to_string(code)}});
  }
  return {{"entryType", "TEST"},
          {"observationLevel", json::object{{"levelName", "plot"}}},
          {"observationLevelRelationships", std::move(within)},
          {"positionCoordinateX", std::to_string(plot.column)},
          {"positionCoordinateXType", "GRID_COL"},
          {"positionCoordinateY", std::to_string(plot.row)},
          {"positionCoordinateYType", "GRID_ROW"}};
}

void add_plots(const Study& study, const json::object& links, Tables& tables) {
  const json::object season{{"seasonDbId", std::to_string(study.year)}, {"year", study.year}};
  for (const Plot& plot : study.plots) {
    const std::string id = fmt::format("{}-{}-{}", study.id, plot.line, plot.replicate);
    const json::object unit =
        with(named(plot.line),
             {{"studyDbId", study.id}, {"observationUnitDbId", id}, {"observationUnitName", id}});
    tables["observationunits"].emplace_back(
        with(unit, {{"observationUnitPosition", position_of(plot)}}), links);
    for (std::size_t trait = 0; trait < plot.values.size(); ++trait) {
      if (plot.values.at(trait).empty()) continue;
      const json::object& measured = tables["variables"].at(trait).row;
      const json::value& trait_id = measured.at("observationVariableDbId");
      tables["observations"].emplace_back(
          with(unit, {{"observationDbId", fmt::format("{}-{}", id, trait_id.as_string().c_str())},
                      {"observationVariableDbId", trait_id},
                      {"observationVariableName", measured.at("observationVariableName")},
                      {"season", season},
                      {"value", plot.values.at(trait)}}),
          links);
    }
  }
}

}  // namespace

Tables tables_of_variables() {
  Tables tables;
  tables["variables"].push_back({.row = variable("yield", "Grain yield", "t/ha", "20")});
  tables["variables"].push_back({.row = variable("height", "Plant height", "cm", "200")});
  return tables;
}

void add_program(const Program& program, std::span<const Germplasm> germplasm,
                 std::span<const Study> studies, Tables& tables) {
  const json::object program_row{
      {"programDbId", program.id}, {"programName", program.name}, {"commonCropName", program.crop}};
  const json::object trial =
      with(program_row, {{"trialDbId", program.trial_id}, {"trialName", program.trial_name}});
  const json::object in_trial{{"programDbId", program.id}, {"trialDbId", program.trial_id}};
  tables["programs"].push_back({.row = program_row});
  tables["trials"].push_back({.row = trial});
  for (const Germplasm& line : germplasm) {
    const json::object links =
        with(in_trial, {{"studyDbId", json::array(line.studies.begin(), line.studies.end())}});
    tables["germplasm"].emplace_back(with(named(line.id), {{"commonCropName", program.crop},
                                                           {"genus", program.genus},
                                                           {"species", program.species}}),
                                     links);
    tables["pedigree"].emplace_back(pedigree_of(line.id, germplasm), links);
  }
  for (const Study& study : studies) {
    const json::object location{{"locationDbId", study.site},
                                {"locationName", fmt::format("Synthetic {} field", study.site)}};
    if (!std::ranges::contains(tables["locations"], location, &Record::row))
      tables["locations"].push_back({.row = location});
    const std::string year = std::to_string(study.year);
    json::array lines;
    for (const Germplasm& line : germplasm) {
      if (std::ranges::contains(line.studies, study.id)) lines.emplace_back(line.id);
    }
    tables["studies"].emplace_back(
        with(with(trial, location), {{"studyDbId", study.id},
                                     {"studyName", study.name},
                                     {"seasons", json::array{json::value(year)}}}),
        json::object{{"germplasmDbId", std::move(lines)}, {"seasonDbId", year}});
    add_plots(study, with(in_trial, {{"locationDbId", study.site}, {"seasonDbId", year}}), tables);
  }
}

}  // namespace labport::app::sample
