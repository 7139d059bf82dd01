#include "db/types.h"

#include <limits>

#include "base/text.h"
#include "db/names.h"

namespace labport::db {
namespace {

std::string struct_json_type(duckdb_logical_type type) {
  std::vector<std::string> fields(api().struct_type_child_count(type));
  for (idx_t i = 0; i < fields.size(); ++i) {
    const std::string name = take(api().struct_type_child_name(type, i));
    fields[i] = fmt::format("{} {}", sql_name(name.empty() ? fmt::to_string(i + 1) : name),
                            json_type(LogicalType(api().struct_type_child_type(type, i))));
  }
  return fmt::format("STRUCT({})", join(fields, ", "));
}

}  // namespace

std::optional<std::string_view> plain_name(duckdb_type type) {
  switch (type) {
    case DUCKDB_TYPE_BOOLEAN:
      return "BOOLEAN";
    case DUCKDB_TYPE_INTEGER:
      return "INTEGER";
    case DUCKDB_TYPE_BIGINT:
      return "BIGINT";
    case DUCKDB_TYPE_DOUBLE:
      return "DOUBLE";
    case DUCKDB_TYPE_VARCHAR:
      return "VARCHAR";
    default:
      return std::nullopt;
  }
}

bool is_json(const LogicalType& type) {
  return take(api().logical_type_get_alias(type.get())) == "JSON";
}

std::string json_type(const LogicalType& type) {
  switch (const duckdb_type id = api().get_type_id(type.get())) {
    case DUCKDB_TYPE_TINYINT:
    case DUCKDB_TYPE_SMALLINT:
    case DUCKDB_TYPE_UTINYINT:
    case DUCKDB_TYPE_USMALLINT:
    case DUCKDB_TYPE_UINTEGER:
      return "BIGINT";
    case DUCKDB_TYPE_UBIGINT:
      return "UBIGINT";
    case DUCKDB_TYPE_FLOAT:
      return "DOUBLE";
    case DUCKDB_TYPE_DECIMAL:
      return api().decimal_width(type.get()) <= std::numeric_limits<double>::digits10 ? "DOUBLE"
                                                                                      : "VARCHAR";
    case DUCKDB_TYPE_LIST:
      return json_type(LogicalType(api().list_type_child_type(type.get()))) + "[]";
    case DUCKDB_TYPE_ARRAY:
      return json_type(LogicalType(api().array_type_child_type(type.get()))) + "[]";
    case DUCKDB_TYPE_MAP:
      return fmt::format("MAP(VARCHAR, {})",
                         json_type(LogicalType(api().map_type_value_type(type.get()))));
    case DUCKDB_TYPE_STRUCT:
      return struct_json_type(type.get());
    default:
      return std::string(is_json(type) ? "JSON" : plain_name(id).value_or("VARCHAR"));
  }
}

}  // namespace labport::db
