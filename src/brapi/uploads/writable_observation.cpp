#include "brapi/uploads/writable_observation.h"

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {

WritableObservation WritableObservation::of(const json::object& record) {
  WritableObservation observation{.id = text_at(record, "observationDbId"),
                                  .unit_id = text_at(record, "observationUnitDbId"),
                                  .variable_id = text_at(record, "observationVariableDbId"),
                                  .value = text_at(record, "value"),
                                  .time = text_at(record, "observationTimeStamp"),
                                  .collector = text_at(record, "collector")};
  for (const char* key : {"season", "geoCoordinates", "additionalInfo", "externalReferences"}) {
    if (const json::value& field = member(record, key); !field.is_null())
      observation.details[key] = field;
  }
  return observation;
}

json::object WritableObservation::record() const {
  json::object record{
      {"observationUnitDbId", unit_id}, {"observationVariableDbId", variable_id}, {"value", value}};
  if (!time.empty()) record["observationTimeStamp"] = time;
  if (!collector.empty()) record["collector"] = collector;
  for (const auto& [key, field] : details) record[key] = field;
  return record;
}

std::string WritableObservation::value_and_time() const {
  constexpr std::size_t kLongestTime = 40;
  return quote(value) + (time.empty() ? " with no time" : " at " + shorten(time, kLongestTime));
}

std::string value_key(std::string_view value) {
  if (is_missing(value)) return "";
  if (const auto integer = parse_integer(value)) return fmt::to_string(*integer);
  // 15 digits are all that a spreadsheet keeps. Adding zero turns -0 into 0.
  if (const auto number = parse_finite(value)) return fmt::format("{:.15g}", *number + 0.0);
  return std::string(trim(value));
}

}  // namespace labport::brapi
