// DuckDB's types as ResultColumn describes them. Private to this library.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "db/api.h"

namespace labport::db {

[[nodiscard]] std::optional<std::string_view> plain_name(duckdb_type type);

// JSON is VARCHAR under another name.
[[nodiscard]] bool is_json(const LogicalType& type);

[[nodiscard]] std::string json_type(const LogicalType& type);

}  // namespace labport::db
