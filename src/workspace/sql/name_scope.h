// The columns that a name can mean at one place in a query, for text_numbers.cpp.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "workspace/sql/text_numbers.h"

namespace labport::workspace {

struct ScopeColumn {
  std::string table;  // Its name or alias, in lower case.
  std::string name;
  std::optional<TextNumbers> text_numbers;
  bool needs_table = false;  // The right one of a pair that USING made one column.
};

// What a FROM clause or a query gives.
struct Relation {
  std::vector<ScopeColumn> columns;
  bool in_order = true;  // As for TracedResult.

  // Both names are in lower case, and `table` may be empty.
  [[nodiscard]] const ScopeColumn* find(std::string_view table, std::string_view name) const;
  // By a number that counts from 1.
  [[nodiscard]] const ScopeColumn* at(const json::value& position) const;

  // Makes it the table `alias`, with `names` for its first columns.
  void rename(const std::string& alias, std::span<const json::value> names);
  // Adds the columns of `right`. `shared` are the names that the two are joined by, in lower case.
  void join(Relation right, std::span<const std::string> shared);
  // Takes in the rows of `other`, as UNION does.
  void unite(const Relation& other, bool by_name);
};

struct NameScope {
  const Relation* from = nullptr;
  const Relation* aliases = nullptr;  // Of the select list.
  bool aliases_first = false;
  const NameScope* outer = nullptr;
  const ScopeColumn* star = nullptr;  // What COLUMNS() stands for, in one copy of its expression.

  // `parts` are as in schema.table.column. Null for what is no column, such as a struct's field.
  [[nodiscard]] const ScopeColumn* resolve(std::span<const json::value> parts) const;
};

}  // namespace labport::workspace
