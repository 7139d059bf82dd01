#include "workspace/worker/cell_text.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "tables/formula_guard.h"
#include "workspace/sql/worker_channel.h"

namespace labport::workspace {
namespace {

bool is_one_of(std::string_view type, std::initializer_list<std::string_view> types) {
  return std::ranges::contains(types, type);
}

// DuckDB spells a DECIMAL that has no room for a whole part as .5, which JSON forbids.
std::string with_leading_zero(std::string_view digits) {
  std::string text(digits);
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  return text.compare(first, 1, ".") == 0 ? text.insert(first, "0") : text;
}

void protect_big_integers(json::value& value) {
  if (value.is_int64()) value = exact_integer(value.get_int64());
  if (value.is_uint64()) value = fmt::to_string(value.get_uint64());
  if (json::array* items = value.if_array()) std::ranges::for_each(*items, protect_big_integers);
  if (json::object* members = value.if_object()) {
    for (auto& member : *members) protect_big_integers(member.value());
  }
}

json::value plain_json(const Cell& cell) {
  return std::visit(
      []<class T>(T value) {
        if constexpr (std::same_as<T, std::monostate>) {
          return json::value();
        } else {
          return json::value(value);
        }
      },
      cell);
}

}  // namespace

TypeFamily family_of(std::string_view type) {
  if (type.ends_with(']') || type.starts_with("STRUCT(") || type.starts_with("MAP(") ||
      type.starts_with("UNION(")) {
    return TypeFamily::nested;
  }
  if (is_one_of(type, {"TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER"})) {
    return TypeFamily::small_integer;
  }
  if (type.starts_with("DECIMAL") ||
      is_one_of(type, {"UBIGINT", "HUGEINT", "UHUGEINT", "BIGNUM"})) {
    return TypeFamily::exact;
  }
  if (type == "BIGINT") return TypeFamily::big_integer;
  if (type == "DOUBLE" || type == "FLOAT") return TypeFamily::real;
  if (type == "BOOLEAN") return TypeFamily::boolean;
  return type == "JSON" ? TypeFamily::json : TypeFamily::text;
}

bool is_numeric(TypeFamily family) {
  return family >= TypeFamily::small_integer && family <= TypeFamily::real;
}

Result<json::value> to_inline_json(const Cell& cell, TypeFamily family) {
  if (std::holds_alternative<std::monostate>(cell)) return nullptr;
  if (family == TypeFamily::big_integer) {
    return json::value(fmt::to_string(std::get<std::int64_t>(cell)));
  }
  if (family == TypeFamily::exact) {
    return json::value(with_leading_zero(std::get<std::string_view>(cell)));
  }
  if (family != TypeFamily::nested) return plain_json(cell);
  json::value value = TRY(parse_engine_json(std::get<std::string_view>(cell)));
  protect_big_integers(value);
  return value;
}

Result<void> append_json(const Cell& cell, TypeFamily family, std::string& out) {
  const auto* text = std::get_if<std::string_view>(&cell);
  if (text == nullptr || family == TypeFamily::text) {
    out += to_text(plain_json(cell));
  } else if (family == TypeFamily::exact) {
    out += with_leading_zero(*text);
  } else {
    out += to_text(TRY(parse_engine_json(*text)));
  }
  return {};
}

bool append_csv(const Cell& cell, char separator, std::string& out) {
  const auto* text = std::get_if<std::string_view>(&cell);
  if (text == nullptr) {
    if (const auto* real = std::get_if<double>(&cell)) out += fmt::to_string(*real);
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) out += fmt::to_string(*integer);
    if (const auto* flag = std::get_if<bool>(&cell)) out += fmt::to_string(*flag);
    return false;
  }
  const bool guarded = tables::needs_formula_guard(*text);
  // Spreadsheets also split a CSV at semicolons or tabs, and a formula could follow one. Tools such
  // as cut know no quotes, so a TSV has them for its commas only where that danger is real.
  const bool may_split =
      text->find_first_of(",;") != std::string_view::npos &&
      (separator == ',' || text->find_first_of("=+-@") != std::string_view::npos);
  const bool quoted = guarded || may_split || text->empty() ||
                      text->find_first_of("\t\"\r\n") != std::string_view::npos;
  if (quoted) out += guarded ? "\"'" : "\"";
  for (const char c : *text) out.append(c == '"' ? 2 : 1, c);
  if (quoted) out += '"';
  return guarded;
}

}  // namespace labport::workspace
