// JSON values as a field's type reads them.
//
// Numbers, dates and booleans all become a *rank*: an integer that orders as the value does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "catalogue/schema.h"

namespace labport::catalogue {

// A value in a filter. On a field with ranks it stands for those from `low` to `high`: a whole day
// for a plain date, and none at all (low > high) for 18.5 on an integer field.
struct Operand {
  json::value given;
  std::string text;
  std::int64_t low = 0;
  std::int64_t high = 0;
};

// Fails, with a message for the user, unless `given` suits the field.
[[nodiscard]] Result<Operand> read_operand(const Field& field, const json::value& given);

// The rank of a value in a document. Nothing if the value counts as missing.
[[nodiscard]] Result<std::optional<std::int64_t>> stored_rank(const Field& field,
                                                              const json::value& value);

// Whether `value` is a number that an integer field would cut short.
[[nodiscard]] bool has_fraction(const json::value& value);

[[nodiscard]] double real_of_rank(std::int64_t rank);
// For a date, its milliseconds.
[[nodiscard]] double number_of_rank(const Field& field, std::int64_t rank);
// A date's rank in ISO 8601. It counts nanoseconds in a `date_nanos`, and otherwise milliseconds.
[[nodiscard]] std::string date_of_rank(const Field& field, std::int64_t rank);

}  // namespace labport::catalogue
