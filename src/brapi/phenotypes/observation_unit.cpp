#include "brapi/phenotypes/observation_unit.h"

#include <set>

#include "base/text.h"
#include "brapi/connection/dialect.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

std::string stated_text(const json::value& object, std::string_view key) {
  const std::string text = text_of(member(object, {key}));
  return is_missing(text) ? "" : std::string(trim(text));
}

void read_level_code(const json::value& level, ObservationUnit& unit) {
  const std::string name = to_lower(stated_text(level, "levelName"));
  std::string code = stated_text(level, "levelCode");
  if (code.empty()) return;
  if (name == "rep" || name == "replicate" || name == "replication") {
    unit.replicate = std::move(code);
  } else if (name == "block") {
    unit.block = std::move(code);
  }
}

// A coordinate's type says whether it is a row or a column. Without one, X is the column unless Y
// is. Latitudes and longitudes are neither.
void read_coordinates(const json::value& position, ObservationUnit& unit) {
  const std::string x_type = to_lower(stated_text(position, "positionCoordinateXType"));
  const std::string y_type = to_lower(stated_text(position, "positionCoordinateYType"));
  const auto is_row = [](const std::string& type) { return type.ends_with("row"); };
  const auto is_column = [](const std::string& type) {
    return type.ends_with("col") || type == "planted_individual";
  };
  const bool swapped =
      !is_row(y_type) && !is_column(x_type) && (is_row(x_type) || is_column(y_type));
  const auto on_grid = [&](const std::string& type, std::string_view key) {
    return type.ends_with("itude") ? "" : stated_text(position, key);
  };
  (swapped ? unit.row : unit.column) = on_grid(x_type, "positionCoordinateX");
  (swapped ? unit.column : unit.row) = on_grid(y_type, "positionCoordinateY");
}

std::string treatment_of(const json::object& row) {
  std::set<std::string> each;
  for (const json::value& treatment : array_at(row, "treatments")) {
    std::string factor = stated_text(treatment, "factor");
    std::string modality = stated_text(treatment, "modality");
    if (factor == kToleratedQuirks.no_treatment) continue;
    const std::string_view mark = kToleratedQuirks.treatment_level_mark;
    if (const std::size_t at = factor.find(mark); at != std::string::npos) {
      modality = factor.substr(at + mark.size());
      factor = without_ontology_term(factor.substr(0, at));
    }
    each.insert(
        fmt::format("{}{}{}", factor, factor.empty() || modality.empty() ? "" : ": ", modality));
  }
  each.erase("");
  return join(std::vector(each.begin(), each.end()), "; ");
}

}  // namespace

ObservationUnit ObservationUnit::of(const json::object& row) {
  const json::value& position = member(row, "observationUnitPosition");
  const std::vector<std::string> levels =
      texts_at(row,
               "observationUnitPosition.observationLevel.levelName observationLevel.levelName "
               "observationLevel");
  ObservationUnit unit{.id = text_at(row, "observationUnitDbId"),
                       .name = text_at(row, "observationUnitName"),
                       .germplasm = text_at(row, "germplasmDbId"),
                       .germplasm_name = text_at(row, "germplasmName"),
                       .level = levels.empty() ? "" : to_lower(trim(levels.front())),
                       .entry_type = to_lower(stated_text(position, "entryType")),
                       .treatment = treatment_of(row),
                       .shows_study = !text_at(row, "studyDbId").empty()};
  for (const json::value& level : as_list(member(position, {"observationLevelRelationships"})))
    read_level_code(level, unit);
  read_level_code(member(position, {"observationLevel"}), unit);
  read_coordinates(position, unit);
  return unit;
}

}  // namespace labport::brapi
