// The sample catalogue and the field trial of project.h.
#include "app/sample/synthetic_trial.h"
#include "base/atomic_file.h"

namespace labport::app::sample {
namespace {

json::object named(std::string_view line) {
  return {{"germplasmDbId", line}, {"germplasmName", fmt::format("Synthetic {}", line)}};
}

json::object with(json::object row, const json::object& more) {
  row.insert(more.begin(), more.end());
  return row;
}

void add_germplasm(std::string_view id, Tables& tables) {
  json::array parents;
  json::array progeny;
  for (const Line& line : kLines) {
    for (const auto& [parent, role] :
         {std::pair(line.mother, "FEMALE"), std::pair(line.father, "MALE")}) {
      if (line.id == id) parents.emplace_back(with(named(parent), {{"parentType", role}}));
      if (parent == id) progeny.emplace_back(with(named(line.id), {{"parentType", role}}));
    }
  }
  tables["germplasm"].push_back(with(
      named(id), {{"commonCropName", "Barley"}, {"genus", "Hordeum"}, {"species", "vulgare"}}));
  tables["pedigree"].push_back(with(named(id), {{"parents", parents}, {"progeny", progeny}}));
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

// Each replicate is one row of the field, with the lines in another order.
json::object position_of_plot(std::size_t line, int replicate) {
  const std::size_t column = (line + (5 * static_cast<std::size_t>(replicate))) % kLines.size();
  const json::object in_replicate{{"levelName", "rep"}, {"levelCode", std::to_string(replicate)}};
  return {{"entryType", "TEST"},
          {"observationLevel", json::object{{"levelName", "plot"}}},
          {"observationLevelRelationships", json::array{json::value(in_replicate)}},
          {"positionCoordinateX", std::to_string(column + 1)},
          {"positionCoordinateXType", "GRID_COL"},
          {"positionCoordinateY", std::to_string(replicate)},
          {"positionCoordinateYType", "GRID_ROW"}};
}

void add_plots(const std::string& study, double site_effect, Tables& tables) {
  for (std::size_t n = 0; n < kLines.size(); ++n) {
    for (int block = 1; block <= 3; ++block) {
      const Line& line = kLines.at(n);
      const std::string unit = fmt::format("{}-{}-{}", study, line.id, block);
      const json::object plot = with(
          named(line.id),
          {{"studyDbId", study}, {"observationUnitDbId", unit}, {"observationUnitName", unit}});
      tables["observationunits"].push_back(
          with(plot, {{"observationUnitPosition", position_of_plot(n, block)}}));
      const double scatter = (block - 2) * 0.1 * static_cast<double>(1 + (n % 3));
      const std::array values{line.yield + site_effect + scatter,
                              70 + static_cast<double>(n * 7 % 20) + (10 * scatter)};
      for (std::size_t trait = 0; trait < values.size(); ++trait) {
        const json::object& measured = tables["variables"].at(trait);
        const json::value& id = measured.at("observationVariableDbId");
        tables["observations"].push_back(
            with(plot, {{"observationDbId", fmt::format("{}-{}", unit, id.as_string().c_str())},
                        {"observationVariableDbId", id},
                        {"observationVariableName", measured.at("observationVariableName")},
                        {"season", json::object{{"seasonDbId", "2025"}, {"year", 2025}}},
                        {"value", fmt::format("{:.1f}", values.at(trait))}}));
      }
    }
  }
}

}  // namespace

Result<void> write_catalogue(const fs::path& path) {
  AtomicFile file = TRY(AtomicFile::create(path));
  for (const Line& line : kLines) {
    for (const std::string_view tissue : {"leaf", "root"}) {
      json::array injections;
      for (std::size_t i = 0; tissue == "leaf" && i < kInjections; ++i) {
        if (&line_of(i) == &line)
          injections.emplace_back(
              json::object{{"file", run_name(i) + ".mzML"}, {"position", i + 1}});
      }
      TRY(file.append(
          to_text(json::object{{"sample_id", fmt::format("synthetic-{}-{}", line.id, tissue)},
                               {"line", line.id},
                               {"tissue", tissue},
                               {"collected", "2025-06-12"},
                               {"injections", injections}}) +
          '\n'));
    }
  }
  return std::move(file).publish();
}

Tables trial_tables() {
  const json::object program{{"programDbId", "synthetic"},
                             {"programName", "Synthetic barley program"},
                             {"commonCropName", "Barley"}};
  const json::object trial =
      with(program, {{"trialDbId", "yield-2025"}, {"trialName", "Synthetic yield trial"}});
  Tables tables{{"programs", {program}},
                {"trials", {trial}},
                {"variables",
                 {variable("yield", "Grain yield", "t/ha", "20"),
                  variable("height", "Plant height", "cm", "200")}}};
  for (const std::string_view founder : {"P1", "P2", "P3", "P4"}) add_germplasm(founder, tables);
  for (const Line& line : kLines) add_germplasm(line.id, tables);
  for (const auto& [site, effect] : {std::pair("north", -0.4), std::pair("south", 0.4)}) {
    const json::object location{{"locationDbId", site},
                                {"locationName", fmt::format("Synthetic {} field", site)}};
    tables["locations"].push_back(location);
    tables["studies"].push_back(
        with(with(trial, location), {{"studyDbId", site},
                                     {"studyName", fmt::format("Synthetic trial, {}", site)},
                                     {"seasons", json::array{"2025"}}}));
    add_plots(site, effect, tables);
  }
  return tables;
}

}  // namespace labport::app::sample
