#include "workspace/worker/readable_rows.h"

#include <algorithm>

#include "base/text.h"

namespace labport::workspace {
namespace {

// A column in a type that db::Rows can read.
std::string readable(const BoundQuery& plan, std::size_t index) {
  const SqlColumn& column = plan.columns[index];
  std::string cell = fmt::format("c{}", index);
  switch (family_of(column.type)) {
    case TypeFamily::boolean:
      return cell;
    case TypeFamily::small_integer:
    case TypeFamily::big_integer:
      return cell + "::BIGINT";
    case TypeFamily::real:
      // Widened directly, the FLOAT 0.1 would show as 0.10000000149011612.
      return column.type == "FLOAT" ? cell + "::VARCHAR::DOUBLE" : cell;
    case TypeFamily::nested:
      return fmt::format("to_json({}::{})::VARCHAR", cell, plan.json_types[index]);
    default:
      return cell + "::VARCHAR";
  }
}

}  // namespace

Result<db::Rows> readable_rows(Engine& engine, BoundQuery& plan) {
  if (plan.plain) return plan.plain->run();
  std::vector<std::string> list(plan.columns.size());
  for (std::size_t i = 0; i < list.size(); ++i) list[i] = readable(plan, i);
  return engine.database().query(fmt::format("SELECT {} FROM {}", join(list, ", "), plan.source));
}

std::vector<TypeFamily> families_of(const std::vector<SqlColumn>& columns) {
  std::vector<TypeFamily> families(columns.size());
  std::ranges::transform(columns, families.begin(), family_of, &SqlColumn::type);
  return families;
}

}  // namespace labport::workspace
