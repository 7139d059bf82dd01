// The options of `load_table`, for settings that read a table as it does.
#pragma once

#include "base/json.h"
#include "tables/read_table.h"

namespace labport::tools {

// `arguments` are those of `load_table`, with `file` and without `name`. Fails with
// `invalid_arguments`.
[[nodiscard]] Result<tables::Options> table_options_from(const json::object& arguments);

}  // namespace labport::tools
