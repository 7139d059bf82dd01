// An observation as an upload sees it, whether it is stored already or is yet to be sent.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/json.h"

namespace labport::brapi {

// The ids of a unit and a variable. A cell has one observation for each time that it was scored.
using TrialCell = std::pair<std::string, std::string>;

// Text that is not known is empty.
struct WritableObservation {
  std::string id;
  std::string unit_id;
  std::string variable_id;
  std::string value;
  std::string time;
  std::string collector;
  json::object details;  // The standard's other fields that can be written, such as `season`.

  [[nodiscard]] static WritableObservation of(const json::object& record);

  // The standard's record, without the id.
  [[nodiscard]] json::object record() const;

  [[nodiscard]] TrialCell cell() const { return {unit_id, variable_id}; }

  // Such as: "240" at 2024-07-31T09:30:00Z.
  [[nodiscard]] std::string value_and_time() const;

  bool operator==(const WritableObservation&) const = default;
};

// Equal for values that mean the same: "24" and "24.0", or "" and "NA".
[[nodiscard]] std::string value_key(std::string_view value);

}  // namespace labport::brapi
