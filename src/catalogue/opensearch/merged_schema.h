// One schema for an alias that stands for several indices, whose mappings may differ.
#pragma once

#include <map>
#include <string>

#include "base/caveats.h"
#include "catalogue/schema.h"

namespace labport::catalogue {

// Has every field of any index. Where their types differ, a field gets the one that holds them all:
// `long` or `double` for numbers, `date`, `nested` for objects, and otherwise `keyword`. An object
// beside a value gets the type `conflict`, which can only be shown. Warns of each such field.
[[nodiscard]] Schema merged_schema(const std::map<std::string, Schema>& by_index, Caveats& caveats);

}  // namespace labport::catalogue
