#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "brapi/connection/dialect.h"

namespace labport::brapi {

// Where a variant lies, and its alleles. Text is empty where the server did not say.
struct VariantPosition {
  std::string chromosome;
  std::optional<std::int64_t> position;  // Of its first base, from 1.
  std::int64_t length = 1;
  bool counted_from_one = false;  // By the server, against the standard.
  std::string reference;
  std::vector<std::string> alternates;
};

// For a row that has passed standardise_variants().
[[nodiscard]] VariantPosition position_of_variant(const json::object& variant);

// Rewrites one page of variants as the standard has them: `alternateBases` is a list, and where the
// dialect counts from 1, `start` counts from 0 and `end` is not included. Each row is an object.
void standardise_variants(std::span<json::value* const> variants, const Dialect& dialect);

}  // namespace labport::brapi
