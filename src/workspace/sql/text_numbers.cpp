#include "workspace/sql/text_numbers.h"

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "db/names.h"
#include "workspace/reasons.h"
#include "workspace/sql/name_scope.h"

namespace labport::workspace {
namespace {

// What functions do with their arguments. Any other is taken to give something new.
constexpr std::string_view kOrderingFunctions =
    " min max median quantile quantile_cont quantile_disc approx_quantile reservoir_quantile mad"
    " greatest least list_sort list_reverse_sort array_sort array_reverse_sort list_min list_max"
    " list_median list_grade_up ";
constexpr std::string_view kOrderingBySecond =
    " arg_min arg_max argmin argmax min_by max_by arg_min_null arg_max_null arg_min_nulls_last"
    " arg_max_nulls_last ";
constexpr std::string_view kComputingFunctions =
    " avg mean favg sum fsum product geomean stddev stddev_pop stddev_samp sem variance var_pop"
    " var_samp corr covar_pop covar_samp regr_slope regr_intercept regr_r2 list_avg list_sum"
    " round floor ceil abs sqrt ln log log2 log10 + - * / // % ** ^ ";
constexpr std::string_view kReturningFirst =
    " nullif trim ltrim rtrim lower upper replace translate regexp_replace regexp_extract"
    " first last any_value arbitrary mode lag lead first_value last_value nth_value list array_agg"
    " unnest list_distinct list_extract split_part ";
constexpr std::string_view kReturningAny = " row list_value ";
constexpr std::string_view kReturningOperators =
    " operator_coalesce operator_try array_constructor ";

const json::value& part(const json::value& node, std::string_view key) {
  return member(node, {key});
}

std::string word(const json::value& node, std::string_view key) {
  return to_lower(text_in(node, {key}));
}

bool compares_size(std::string_view comparison) {
  return comparison.starts_with("compare_lessthan") ||
         comparison.starts_with("compare_greaterthan") || comparison.ends_with("between");
}

// A star or COLUMNS() in an expression. One in a subquery is the subquery's.
const json::value* find_star(const json::value& node) {
  if (part(node, "class") == "STAR") return &node;
  const json::value* found = nullptr;
  if (const json::array* items = node.if_array()) {
    for (const json::value& item : *items) found = found != nullptr ? found : find_star(item);
  } else if (const json::object* members = node.if_object()) {
    for (const auto& [key, value] : *members) {
      if (found == nullptr && key != "subquery") found = find_star(value);
    }
  }
  return found;
}

// An expression's value: text numbers, under the name by which the query last called them.
struct TextNumberValue {
  std::string name;
  TextNumbers values;
};
using Traced = std::optional<TextNumberValue>;

Traced value_of(const ScopeColumn* column) {
  if (column == nullptr || !column->text_numbers) return std::nullopt;
  return TextNumberValue{column->name.empty() ? "…" : column_sql(column->name),
                         *column->text_numbers};
}

ScopeColumn column_of(std::string name, const Traced& value) {
  return {.name = std::move(name),
          .text_numbers = value ? std::optional(value->values) : std::nullopt};
}

Result<void> forbid(std::string_view use, const Traced& value) {
  if (value) return misused_text_numbers(use, value->name, value->values);
  return {};
}

class TextNumberTrace {
 public:
  TextNumberTrace(db::Database& database, std::span<const TracedTable> tables)
      : database_(database), tables_(tables) {}

  Result<Relation> query(const json::value& node, const NameScope* outer) {
    const std::size_t outer_ctes = ctes_.size();
    for (const json::value& entry : as_list(member(node, {"cte_map", "map"}))) {
      const json::value& cte = entry.at("value");
      Relation rows = TRY(query(member(cte, {"query", "node"}), outer));
      rows.rename("", as_list(part(cte, "aliases")));
      ctes_.emplace_back(word(entry, "key"), std::move(rows));
    }
    Result<Relation> result =
        part(node, "type") == "SELECT_NODE" ? select(node, outer) : set_operation(node, outer);
    ctes_.resize(outer_ctes);
    return result;
  }

 private:
  Result<Relation> set_operation(const json::value& node, const NameScope* outer) {
    if (part(node, "left").is_null()) return Relation{.in_order = false};
    Relation result = TRY(query(part(node, "left"), outer));
    if (!part(node, "cte_name").is_null()) {
      result.rename("", as_list(part(node, "aliases")));
      ctes_.emplace_back(word(node, "cte_name"), result);
    }
    const Relation right = TRY(query(part(node, "right"), outer));
    const std::string kind = word(node, "setop_type");
    if (kind != "except" && kind != "intersect") result.unite(right, kind == "union_by_name");
    TRY(modifiers(node, {.from = &result, .aliases = &result, .outer = outer}, result));
    return result;
  }

  Result<Relation> select(const json::value& node, const NameScope* outer) {
    const Relation from = TRY(source(part(node, "from_table"), outer));
    Relation result;
    NameScope scope{.from = &from, .aliases = &result, .outer = outer};
    for (const json::value& item : as_list(part(node, "select_list"))) {
      result.join(TRY(expand(item, scope)), {});
    }
    for (const char* clause : {"where_clause", "group_expressions", "qualify"}) {
      TRY(check_each(part(node, clause), scope));
    }
    TRY(modifiers(node, scope, result));
    scope.aliases_first = true;
    TRY(check_each(part(node, "having"), scope));
    return result;
  }

  Result<void> check_each(const json::value& expressions, const NameScope& scope) {
    for (const json::value& item : as_list(expressions)) TRY(expand(item, scope));
    return {};
  }

  // ORDER BY, DISTINCT ON and LIMIT.
  Result<void> modifiers(const json::value& node, const NameScope& scope, const Relation& result) {
    for (const json::value& modifier : as_list(part(node, "modifiers"))) {
      if (part(modifier, "type") != "ORDER_MODIFIER") TRY(descend(modifier, scope));
      for (const json::value& order : as_list(part(modifier, "orders"))) {
        const json::value& key = order.at("expression");
        const std::string kind = word(key, "class");
        TRY(forbid("orders by", value_of(result.at(member(key, {"value", "value"})))));
        TRY(forbid("orders by", value_of(result.at(part(key, "index")))));
        if (kind == "positional_reference") continue;
        NameScope names = scope;
        names.aliases_first = kind == "column_ref" || kind == "collate";
        // ORDER BY ALL is written as a star, but means the select list.
        if (kind == "star" && part(key, "expr").is_null()) names.from = &result;
        for (const ScopeColumn& column : TRY(expand(key, names)).columns) {
          TRY(forbid("orders by", value_of(&column)));
        }
      }
    }
    return {};
  }

  Result<Relation> source(const json::value& node, const NameScope* outer) {
    const std::string kind = word(node, "type");
    if (kind == "join") return joined(node, outer);
    Relation rows{.in_order = kind == "empty"};
    if (kind == "base_table") {
      rows = table(node);
    } else if (kind == "subquery") {
      rows = TRY(query(member(node, {"subquery", "node"}), outer));
    } else if (kind == "pivot") {
      rows = TRY(pivoted(node, outer));
    } else if (kind != "show_ref") {
      TRY(descend(node, {.outer = outer}));
    } else if (part(node, "show_type") == "SUMMARY") {
      // A summary shows the column's type and its warning, so only its query is checked.
      TRY(query(part(node, "query"), outer));
    }
    const std::string alias = word(node, "alias");
    const std::string unnamed = kind == "subquery" ? "unnamed_subquery" : word(node, "table_name");
    rows.rename(alias.empty() ? unnamed : alias, as_list(part(node, "column_name_alias")));
    return rows;
  }

  Relation table(const json::value& node) {
    const std::string name = word(node, "table_name");
    for (const auto& [cte, rows] : std::views::reverse(ctes_)) {
      if (cte == name && word(node, "schema_name") != "main") return rows;
    }
    Relation rows;
    for (const TracedTable& known : tables_) {
      if (to_lower(known.name) != name) continue;
      for (const TracedColumn& column : known.columns) {
        rows.columns.push_back({.name = column.name, .text_numbers = column.text_numbers});
      }
    }
    return rows;
  }

  Result<Relation> joined(const json::value& node, const NameScope* outer) {
    Relation left = TRY(source(part(node, "left"), outer));
    const NameScope lateral{.from = &left, .outer = outer};
    Relation right = TRY(source(part(node, "right"), &lateral));
    std::vector<std::string> shared;
    for (const json::value& name : as_list(part(node, "using_columns"))) {
      shared.push_back(to_lower(name.as_string()));
    }
    const std::string kind = word(node, "ref_type");
    for (const ScopeColumn& column : right.columns) {
      const std::string name = to_lower(column.name);
      if (kind == "natural" && left.find("", name) != nullptr) shared.push_back(name);
    }
    if (kind == "asof" && !shared.empty()) {
      TRY(forbid("compares", value_of(left.find("", shared.back()))));
      TRY(forbid("compares", value_of(right.find("", shared.back()))));
    }
    Relation both = left;
    both.join(std::move(right), shared);
    TRY(check_each(part(node, "condition"), {.from = &both, .outer = outer}));
    return has_word("semi anti", word(node, "join_type")) ? left : both;
  }

  // The source's columns, and by name those that the pivot adds.
  Result<Relation> pivoted(const json::value& node, const NameScope* outer) {
    const Relation from = TRY(source(part(node, "source"), outer));
    const NameScope scope{.from = &from, .outer = outer};
    TRY(descend(part(node, "pivots"), scope));
    const Traced aggregated = TRY(first_of(as_list(part(node, "aggregates")), scope));
    const auto value_names = as_list(part(node, "unpivot_names"));
    Relation result{.in_order = false};
    std::vector<std::string> consumed;
    for (const json::value& pivot : as_list(part(node, "pivots"))) {
      for (const json::value& entry : as_list(part(pivot, "entries"))) {
        const auto values = as_list(part(entry, "values"));
        for (std::size_t i = 0; i < values.size(); ++i) {
          const std::string name(text_in(values[i], {"value"}));
          if (i >= value_names.size()) {
            const bool is_plain = as_list(part(node, "aggregates")).size() == 1;
            result.columns.push_back(column_of(name, is_plain ? aggregated : std::nullopt));
            continue;
          }
          consumed.push_back(to_lower(name));
          const Traced value = value_of(from.find("", consumed.back()));
          result.unite({.columns = {column_of(std::string(text_in(value_names[i])), value)}}, true);
        }
      }
    }
    const auto groups = as_list(part(node, "groups"));
    for (const ScopeColumn& column : from.columns) {
      const std::string name = to_lower(column.name);
      const auto is_it = [&](const json::value& group) { return to_lower(text_in(group)) == name; };
      if (groups.empty() ? !std::ranges::contains(consumed, name)
                         : std::ranges::any_of(groups, is_it)) {
        result.columns.push_back(column);
      }
    }
    return result;
  }

  // The columns that an expression gives: one, or one for each that a star in it stands for.
  Result<Relation> expand(const json::value& item, const NameScope& scope) {
    std::string name(text_in(item, {"alias"}));
    const json::value* star = find_star(item);
    if (star == nullptr) {
      const Traced value = TRY(expression(item, scope));
      const auto parts = as_list(part(item, "column_names"));
      if (name.empty() && !parts.empty()) name = text_in(parts.back());
      // This one makes a column of each field of a struct.
      const bool spreads = word(item, "function_name") == "unnest";
      return Relation{.columns = {column_of(std::move(name), value)}, .in_order = !spreads};
    }
    Relation result = TRY(columns_of_star(*star, scope));
    // `* LIKE 'a%'` chooses columns, and computes nothing.
    if (star != &item && part(*star, "columns") != true) result.in_order = false;
    if (star == &item || part(*star, "columns") != true) return result;
    for (ScopeColumn& column : result.columns) {
      NameScope copy = scope;
      copy.star = &column;
      column = column_of(name.empty() ? column.name : name, TRY(expression(item, copy)));
    }
    return result;
  }

  Result<Relation> columns_of_star(const json::value& star, const NameScope& scope) {
    if (scope.from == nullptr) return Relation{.in_order = false};
    const json::value& choice = part(star, "expr");
    if (part(choice, "class") == "STAR") return columns_of_star(choice, scope);
    const std::string table = word(star, "relation_name");
    Relation result{.in_order = scope.from->in_order};
    for (ScopeColumn column : scope.from->columns) {
      if (table.empty() ? column.needs_table : column.table != table) continue;
      const std::string name = to_lower(column.name);
      const auto means_it = [&](const json::value& key) {
        return to_lower(text_in(key.is_string() ? key : part(key, "column"))) == name &&
               (word(key, "table").empty() || word(key, "table") == column.table);
      };
      if (std::ranges::any_of(as_list(part(star, "exclude_list")), means_it) ||
          std::ranges::any_of(as_list(part(star, "qualified_exclude_list")), means_it)) {
        continue;
      }
      for (const json::value& entry : as_list(part(star, "replace_list"))) {
        if (!means_it(entry.at("key"))) continue;
        column.text_numbers = column_of("", TRY(expression(entry.at("value"), scope))).text_numbers;
      }
      for (const json::value& entry : as_list(part(star, "rename_list"))) {
        if (means_it(entry.at("key"))) column.name = text_in(entry.at("value"));
      }
      result.columns.push_back({.name = column.name, .text_numbers = column.text_numbers});
    }
    if (result.columns.empty()) result.in_order = false;  // The fields of a struct, say.
    return choice.is_null() ? result : chosen_columns(result, choice);
  }

  // What COLUMNS() takes by a pattern or a list of names. A lambda's choice is not known.
  Result<Relation> chosen_columns(const Relation& all, const json::value& choice) {
    const json::value& pattern = member(choice, {"value", "value"});
    Relation chosen{.in_order = all.in_order && pattern.is_string()};
    std::vector<std::string> names;
    names.reserve(all.columns.size());
    for (const ScopeColumn& column : all.columns) names.push_back(db::sql_text(column.name));
    if (pattern.is_string() && !names.empty()) {
      db::Rows matches =
          TRY(database_.query(fmt::format("SELECT regexp_matches(unnest([{}]), {})",
                                          join(names, ", "), db::sql_text(text_in(pattern)))));
      for (std::size_t i = 0; TRY(matches.next()); ++i) {
        if (std::get<bool>(matches.row().front())) chosen.columns.push_back(all.columns.at(i));
      }
    }
    for (const json::value& item : as_list(part(choice, "children"))) {
      const ScopeColumn* column = all.find("", word(part(item, "value"), "value"));
      if (column != nullptr) chosen.columns.push_back(*column);
    }
    return chosen;
  }

  Result<Traced> expression(const json::value& node, const NameScope& scope) {
    const std::string kind = word(node, "class");
    const std::string type = word(node, "type");
    if (kind == "column_ref") return reference(as_list(part(node, "column_names")), scope);
    if (kind == "star") return value_of(scope.star);
    if (kind == "positional_reference") {
      return value_of(scope.from != nullptr ? scope.from->at(part(node, "index")) : nullptr);
    }
    if (kind == "function" || kind == "window") return function(node, scope);
    if (kind == "subquery") return subquery(node, scope);
    if (kind == "collate") return expression(node.at("child"), scope);
    if (kind == "case") return case_result(node, scope);
    if (has_word(kReturningOperators, type) || type == "array_extract") {
      return first_of(as_list(part(node, "children")), scope);
    }
    if (compares_size(type)) {
      for (const char* operand : {"left", "right", "input", "lower", "upper"}) {
        TRY(forbid("compares", TRY(first_of(as_list(part(node, operand)), scope))));
      }
    } else if (kind != "lambda") {
      TRY(descend(node, scope));
    }
    return std::nullopt;
  }

  static Traced reference(std::span<const json::value> parts, const NameScope& scope) {
    Traced value = value_of(scope.resolve(parts));
    if (value && parts.size() > 1) {
      value->name = column_sql(std::string(text_in(parts[parts.size() - 2]))) + "." + value->name;
    }
    return value;
  }

  // Checks every one of `expressions`, and gives the first that is text numbers.
  Result<Traced> first_of(std::span<const json::value> expressions, const NameScope& scope) {
    Traced first;
    for (const json::value& item : expressions) {
      Traced value = TRY(expression(item, scope));
      if (!first) first = std::move(value);
    }
    return first;
  }

  // Checks the expressions that are anywhere inside `node`.
  Result<void> descend(const json::value& node, const NameScope& scope) {
    const auto check = [&](const json::value& inner) -> Result<void> {
      if (part(inner, "class").is_null()) return descend(inner, scope);
      TRY(expression(inner, scope));
      return {};
    };
    if (const json::array* items = node.if_array()) {
      for (const json::value& item : *items) TRY(check(item));
    } else if (const json::object* members = node.if_object()) {
      for (const auto& entry : *members) TRY(check(entry.value()));
    }
    return {};
  }

  Result<Traced> case_result(const json::value& node, const NameScope& scope) {
    Traced result = TRY(first_of(as_list(part(node, "else_expr")), scope));
    for (const json::value& check : as_list(part(node, "case_checks"))) {
      TRY(expression(check.at("when_expr"), scope));
      Traced value = TRY(expression(check.at("then_expr"), scope));
      if (!result) result = std::move(value);
    }
    return result;
  }

  Result<Traced> subquery(const json::value& node, const NameScope& scope) {
    const Traced operand = TRY(first_of(as_list(part(node, "child")), scope));
    const Relation rows = TRY(query(member(node, {"subquery", "node"}), &scope));
    const Traced value = rows.columns.size() == 1 ? value_of(&rows.columns.front()) : std::nullopt;
    if (compares_size(word(node, "comparison_type")))
      TRY(forbid("compares", operand ? operand : value));
    return part(node, "subquery_type") == "SCALAR" ? value : std::nullopt;
  }

  Result<Traced> function(const json::value& node, const NameScope& scope) {
    std::vector<Traced> arguments;
    // In age.max(), the parser takes the argument for a schema.
    if (const std::string schema = word(node, "schema"); !schema.empty() && schema != "main") {
      arguments.push_back(reference(as_list(part(node, "schema")), scope));
    }
    for (const json::value& child : as_list(part(node, "children"))) {
      arguments.push_back(TRY(expression(child, scope)));
    }
    for (const char* key : {"filter", "filter_expr", "partitions", "offset_expr", "default_expr"}) {
      TRY(first_of(as_list(part(node, key)), scope));
    }
    for (const json::value* orders : {&member(node, {"order_bys", "orders"}), &part(node, "orders"),
                                      &part(node, "arg_orders")}) {
      for (const json::value& order : as_list(*orders)) {
        TRY(forbid("orders by", TRY(expression(order.at("expression"), scope))));
      }
    }
    arguments.resize(std::max<std::size_t>(arguments.size(), 2));
    const auto found =
        std::ranges::find_if(arguments, [](const Traced& each) { return each.has_value(); });
    const Traced any = found != arguments.end() ? *found : std::nullopt;
    const std::string name = word(node, "function_name");
    if (has_word(kOrderingFunctions, name) || has_word(kComputingFunctions, name)) {
      TRY(forbid(db::is_identifier(name) ? fmt::format("takes the {} of", name) : "computes with",
                 any));
    }
    if (has_word(kOrderingBySecond, name)) TRY(forbid("orders by", arguments[1]));
    if (has_word(kReturningFirst, name) || has_word(kOrderingBySecond, name)) return arguments[0];
    return has_word(kReturningAny, name) ? any : std::nullopt;
  }

  db::Database& database_;
  std::span<const TracedTable> tables_;
  std::vector<std::pair<std::string, Relation>> ctes_;  // Those in scope, the innermost last.
};

}  // namespace

bool TracedResult::has_text_numbers() const {
  return std::ranges::any_of(
      columns, [](const TracedColumn& each) { return each.text_numbers.has_value(); });
}

std::vector<TracedColumn> TracedResult::text_numbers_among(
    std::span<const std::string> names) const {
  const bool by_position = in_order && names.size() == columns.size();
  std::vector<TracedColumn> found;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [name, values] = columns[i];
    if (values && (by_position || std::ranges::contains(names, name))) {
      found.emplace_back(by_position ? names[i] : name, values);
    }
  }
  return found;
}

Result<TracedResult> trace_text_numbers(db::Database& database, const json::value& statement,
                                        std::span<const TracedTable> tables) {
  // A query with an UNPIVOT of expressions comes in pieces, of which the first is its outline.
  const json::value& node = part(as_list(statement).front(), "node");
  const Relation rows = TRY(TextNumberTrace(database, tables).query(node, nullptr));
  TracedResult result{.in_order = rows.in_order};
  for (const ScopeColumn& column : rows.columns) {
    result.columns.emplace_back(column.name, column.text_numbers);
  }
  return result;
}

std::string column_sql(const std::string& name) {
  return db::is_identifier(name) && !db::is_reserved(name) ? name : db::sql_name(name);
}

std::unexpected<Error> misused_text_numbers(std::string_view use, const std::string& name,
                                            const TextNumbers& values) {
  const std::string plain =
      values.decimal_comma ? fmt::format("replace(replace({}, '.', ''), ',', '.')", name) : name;
  return rejected(
      "numbers_as_text",
      fmt::format("The query {0} {1} as text, where '9' comes after '100'. {2} stayed text because "
                  "some of its cells are not numbers. Use TRY_CAST({3} AS DOUBLE), which makes "
                  "those cells NULL, or give them a value with CASE. If text is meant, use "
                  "CAST({1} AS VARCHAR).",
                  use, name, values.source, plain));
}

}  // namespace labport::workspace
