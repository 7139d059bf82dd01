#include "workspace/sql/name_scope.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace labport::workspace {

const ScopeColumn* Relation::find(std::string_view table, std::string_view name) const {
  const auto found = std::ranges::find_if(columns, [&](const ScopeColumn& column) {
    return column.name.size() == name.size() && to_lower(column.name) == name &&
           (table.empty() ? !column.needs_table : column.table == table);
  });
  return found != columns.end() ? &*found : nullptr;
}

const ScopeColumn* Relation::at(const json::value& position) const {
  const std::int64_t number = position.is_int64() ? position.get_int64() : 0;
  if (!in_order || number < 1 || number > std::ssize(columns)) return nullptr;
  return &columns[static_cast<std::size_t>(number - 1)];
}

void Relation::rename(const std::string& alias, std::span<const json::value> names) {
  if (!in_order && !names.empty()) columns.clear();
  columns.resize(std::max(columns.size(), names.size()));
  std::set<std::string> taken;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    ScopeColumn& column = columns[i];
    column.table = alias;
    if (i < names.size()) column.name = names[i].as_string();
    if (column.name.empty()) continue;
    const std::string stem = column.name;
    for (int twin = 1; !taken.insert(to_lower(column.name)).second; ++twin) {
      column.name = fmt::format("{}_{}", stem, twin);
    }
  }
}

void Relation::join(Relation right, std::span<const std::string> shared) {
  in_order &= right.in_order;
  for (ScopeColumn& column : right.columns) {
    column.needs_table |= std::ranges::contains(shared, to_lower(column.name));
    columns.push_back(std::move(column));
  }
}

void Relation::unite(const Relation& other, bool by_name) {
  for (std::size_t i = 0; i < other.columns.size(); ++i) {
    const ScopeColumn& added = other.columns[i];
    if (!by_name && (!in_order || !other.in_order)) return;
    const ScopeColumn* same =
        by_name ? find("", to_lower(added.name)) : at(static_cast<std::int64_t>(i + 1));
    if (same == nullptr) {
      columns.push_back(added);
    } else if (!same->text_numbers) {
      columns[static_cast<std::size_t>(same - columns.data())].text_numbers = added.text_numbers;
    }
  }
  in_order &= other.in_order;
}

const ScopeColumn* NameScope::resolve(std::span<const json::value> parts) const {
  const std::string name = to_lower(parts.back().as_string());
  const std::string table = parts.size() > 1 ? to_lower(parts[parts.size() - 2].as_string()) : "";
  for (const NameScope* scope = this; scope != nullptr; scope = scope->outer) {
    std::array relations{scope->from, table.empty() ? scope->aliases : nullptr};
    if (scope->aliases_first) std::ranges::reverse(relations);
    for (const Relation* relation : relations) {
      if (relation == nullptr) continue;
      if (const ScopeColumn* found = relation->find(table, name)) return found;
    }
  }
  return nullptr;
}

}  // namespace labport::workspace
