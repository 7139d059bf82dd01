#include "workspace/sql/gate.h"

#include <algorithm>
#include <array>

#include "base/crypto.h"
#include "base/json.h"
#include "base/text.h"
#include "db/names.h"
#include "workspace/reasons.h"
#include "workspace/sql/pivot_text.h"
#include "workspace/sql/worker_channel.h"

namespace labport::workspace {
namespace {

constexpr std::string_view kTableFunctions = " range generate_series unnest json_each json_tree ";

// Scalar functions and macros that show or change the engine's state. With no extension to add
// more, the rest compute from their arguments; a test holds this list against DuckDB's own.
constexpr std::string_view kStatefulFunctions =
    " current_catalog current_connection_id current_database current_query current_query_id"
    " current_schema current_schemas current_setting current_transaction_id currval format_type"
    " get_block_size getvariable in_search_path json_deserialize_sql json_serialize_plan"
    " json_serialize_sql nextval setseed sleep_ms txid_current write_log ";

// By name, since a protein group's table may well begin with pg_ too.
constexpr std::string_view kPostgresViews =
    " pg_am pg_attrdef pg_attribute pg_class pg_constraint pg_database pg_depend pg_description"
    " pg_enum pg_index pg_indexes pg_namespace pg_prepared_statements pg_proc pg_sequence"
    " pg_sequences pg_settings pg_tables pg_tablespace pg_type pg_views ";

// Takes lower case, as the next ones do.
bool is_system_name(std::string_view name) {
  return name.starts_with("duckdb_") || name.starts_with("sqlite_") ||
         name.starts_with("pragma_") || has_word(kPostgresViews, name);
}

// DuckDB reads a table that it does not have from the file of that name.
bool is_path(std::string_view name) {
  return name.find_first_of("./\\:") != std::string_view::npos;
}

std::string name_at(const json::object& node, std::string_view key) {
  return to_lower(string_at(node, key).value_or(""));
}

std::unexpected<Error> system_access(std::string_view name) {
  return rejected("system_catalog_access",
                  fmt::format("{} is part of the system catalogue, which is closed.", quote(name)));
}

Result<void> check_plain_name(std::string_view name) {
  if (is_system_name(name)) return system_access(name);
  if (!is_path(name)) return {};
  return rejected("denied_function",
                  fmt::format("SQL cannot read a file or URL such as {}. Load it first: with "
                              "load_table, or at a shell with --table NAME=FILE.",
                              quote(name)));
}

// Checks every node of a parse tree, and gathers the tables that it names.
class TreeCheck {
 public:
  Result<void> value(const json::value& node) {
    if (const json::array* items = node.if_array()) {
      for (const json::value& item : *items) TRY(value(item));
    }
    return node.is_object() ? object(node.get_object()) : Result<void>();
  }

  std::vector<std::string> tables() && { return std::move(tables_); }

 private:
  Result<void> object(const json::object& node) {
    const std::size_t outer = ctes_.size();
    if (const json::object* ctes = object_at(node, "cte_map")) TRY(declare(*ctes));
    if (node.contains("class")) TRY(expression(node));
    if (const json::value* from = node.if_contains("from_table")) TRY(source(from->as_object()));
    for (const auto& [key, member] : node) {
      if (key == "cte_map" || (key == "right" && node.contains("cte_name"))) continue;
      TRY(value(member));
    }
    if (node.contains("cte_name") && node.contains("right")) {
      // Only the recursive half of a CTE can see the CTE.
      ctes_.push_back(name_at(node, "cte_name"));
      TRY(value(node.at("right")));
    }
    ctes_.resize(outer);
    return {};
  }

  // Each CTE sees those before it.
  Result<void> declare(const json::object& ctes) {
    if (!ctes.contains("map")) return {};
    for (const json::value& entry : ctes.at("map").as_array()) {
      std::string name = name_at(entry.as_object(), "key");
      // So that it could not matter if DuckDB gave a name another scope than we do.
      TRY(check_plain_name(name));
      TRY(value(entry.at("value")));
      ctes_.push_back(std::move(name));
    }
    return {};
  }

  static Result<void> expression(const json::object& node) {
    if (string_at(node, "class") == "PARAMETER") {
      return rejected("invalid_sql", "A query cannot have parameters. Write their values in.");
    }
    const std::string name = name_at(node, "function_name");
    if (has_word(kStatefulFunctions, name) || name.starts_with("pg_")) {
      return rejected("denied_function", fmt::format("The function {} is not allowed.", name));
    }
    return {};
  }

  // Checks the kind of a source. object() goes on into what it holds.
  Result<void> source(const json::object& node) {
    const std::string kind = name_at(node, "type");
    if (kind == "base_table") return table(node);
    if (kind == "table_function") return table_function(node.at("function").as_object());
    if (kind == "pivot") return source(node.at("source").as_object());
    if (kind == "join") {
      TRY(source(node.at("left").as_object()));
      return source(node.at("right").as_object());
    }
    if (kind == "show_ref" && !node.contains("query")) return system_access("SHOW");
    if (has_word("empty subquery expression_list show_ref", kind)) return {};
    return rejected("plan_operator_not_allowed", fmt::format("FROM cannot take a {}.", kind));
  }

  static Result<void> table_function(const json::object& call) {
    const std::string name = name_at(call, "function_name");
    if (has_word(kTableFunctions, name)) return {};
    if (name.starts_with("duckdb_")) return system_access(name);
    return rejected("denied_function",
                    fmt::format("The table function {} is not allowed. These are: {}.", quote(name),
                                trim(kTableFunctions)));
  }

  Result<void> table(const json::object& node) {
    const std::string name = name_at(node, "table_name");
    const std::string schema = name_at(node, "schema_name");
    const bool is_cte = std::ranges::contains(ctes_, name);
    TRY(check_plain_name(name));
    if (schema == "information_schema" || schema == "pg_catalog") return system_access(schema);
    if (node.contains("catalog_name") ||
        (!schema.empty() && schema != "main" && (schema != "recurring" || !is_cte))) {
      // FROM data.csv arrives as the table csv of the schema data.
      return check_plain_name(fmt::format("{}.{}", schema, name));
    }
    if ((!is_cte || schema == "main") && !std::ranges::contains(tables_, name)) {
      tables_.push_back(name);
    }
    return {};
  }

  std::vector<std::string> ctes_;  // Those in scope.
  std::vector<std::string> tables_;
};

std::unexpected<Error> not_a_query(const json::object& tree, std::string_view sql) {
  if (string_at(tree, "error_type") == "parser") {
    std::unexpected<Error> malformed =
        rejected("non_select_statement",
                 fmt::format("The SQL is malformed: {}.", *string_at(tree, "error_message")));
    // In characters from the start, for an editor to point at.
    if (const auto position = string_at(tree, "position").and_then(parse_integer)) {
      malformed.error().context["position"] = *position;
    }
    return malformed;
  }
  // It is refused either way, so a semicolon in a string can do no more than change the wording.
  const std::size_t semicolon = sql.find(';');
  if (semicolon != std::string_view::npos && !trim(sql.substr(semicolon + 1)).empty()) {
    return rejected("multi_statement", "Send one statement, and a read-only one.");
  }
  return rejected("non_select_statement",
                  "Only one SELECT, DESCRIBE, SUMMARIZE, PIVOT or UNPIVOT is allowed.");
}

Result<json::value> parse_tree(db::Database& database, std::string_view sql) {
  if (sql.contains('\0')) return rejected("invalid_sql", "SQL cannot hold a NUL character.");
  db::Rows rows = TRY(database.query(
      fmt::format("SELECT json_serialize_sql({}, skip_null := true, skip_empty := true)::VARCHAR",
                  db::sql_text(sql))));
  TRY(rows.next());
  return parse_engine_json(std::get<std::string_view>(rows.row().front()));
}

// The tree of the one query in `sql`.
Result<json::value> only_statement(json::value tree, std::string_view sql) {
  if (tree.at("error").as_bool()) return not_a_query(tree.as_object(), sql);
  json::array& statements = tree.at("statements").as_array();
  if (statements.empty()) return not_a_query(tree.as_object(), sql);
  if (statements.size() > 1) return rejected("multi_statement", "Send one statement at a time.");
  return std::move(statements.front());
}

// DuckDB gives no tree for an UNPIVOT of expressions, such as COLUMNS(* EXCLUDE id). So the query
// is parsed with a random name in place of each such list, and each list as a SELECT from that
// name. That both trees show the name where it belongs proves that the text was cut between
// tokens, so the pieces hide nothing that the whole would have.
Result<json::value> parse_around_unpivots(db::Database& database, const std::string& sql) {
  const std::string marker = "labport_" + random_id();
  const auto [outline, lists] = without_unpivot_lists(sql, marker);
  json::array pieces{TRY(only_statement(TRY(parse_tree(database, outline)), sql))};
  const std::string outline_tree = to_text(pieces.front());
  const std::string as_entry = fmt::format(R"("is_null":false,"value":"{}"}}]}}])", marker);
  std::size_t entries = 0;
  for (auto at = outline_tree.find(as_entry); at != std::string::npos; ++entries) {
    at = outline_tree.find(as_entry, at + 1);
  }
  bool cut_cleanly = entries == lists.size();
  for (const std::string& list : lists) {
    const std::string select = fmt::format("SELECT {}\nFROM {}", list, marker);
    json::value piece = TRY(only_statement(TRY(parse_tree(database, select)), select));
    cut_cleanly =
        cut_cleanly && member(piece, {"node", "from_table", "table_name"}) == marker.c_str();
    piece.at("node").as_object().erase("from_table");
    pieces.push_back(std::move(piece));
  }
  if (cut_cleanly) return pieces;
  return rejected("invalid_sql", "This UNPIVOT could not be checked. List its columns by name.");
}

// Appends the tree of `sql` to `trees`, and the tables that it names to `tables`.
Result<void> check_query(db::Database& database, const std::string& sql, json::array& trees,
                         std::vector<std::string>& tables) {
  json::value tree = TRY(parse_tree(database, sql));
  tree = member(tree, {"error_type"}) == "serialization"
             ? TRY(parse_around_unpivots(database, sql))
             : TRY(only_statement(std::move(tree), sql));
  TreeCheck check;
  TRY(check.value(tree));
  for (std::string& name : std::move(check).tables()) {
    if (!std::ranges::contains(tables, name)) tables.push_back(std::move(name));
  }
  trees.push_back(std::move(tree));
  return {};
}

}  // namespace

Result<Inspection> check_and_list_tables(db::Database& database, const std::string& sql) {
  json::array trees;
  std::vector<std::string> tables;
  // No table is open yet, so any value stands in for those of a PIVOT.
  const auto check_only = [&](const std::string& values_sql) -> Result<std::vector<std::string>> {
    TRY(check_query(database, values_sql, trees, tables));
    return std::vector<std::string>{"value"};
  };
  const std::string closed = TRY(list_pivot_values(sql, check_only));
  TRY(check_query(database, closed, trees, tables));
  return Inspection{.tables = table_uses(json::value(std::move(trees)), tables),
                    .has_unlisted_pivot_values = closed != sql};
}

Result<json::value> checked_tree(db::Database& database, const std::string& sql) {
  json::array trees;
  std::vector<std::string> tables;
  TRY(check_query(database, sql, trees, tables));
  return std::move(trees.front());
}

bool is_readable_name(std::string_view name) {
  return check_plain_name(to_lower(name)).has_value();
}

Result<void> check_table_name(std::string_view name) {
  const auto refused = [](std::string_view rule, std::string message) {
    std::unexpected<Error> refusal = rejected(rule, std::move(message));
    refusal.error().reason.hint = "Choose another name, such as batch_7.";
    return refusal;
  };
  if (!db::is_identifier(name)) {
    return refused(
        "identifier_shape",
        fmt::format(
            "{} is not up to {} ASCII letters, digits and underscores, with no digit first.",
            quote(name), db::kLongestName));
  }
  if (db::is_reserved(name) || is_system_name(to_lower(name))) {
    return refused("identifier_reserved", fmt::format("The name {} is reserved.", quote(name)));
  }
  return {};
}

}  // namespace labport::workspace
