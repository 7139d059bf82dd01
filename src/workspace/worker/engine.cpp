#include "workspace/worker/engine.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "db/names.h"
#include "db/reasons.h"
#include "workspace/reasons.h"
#include "workspace/sql/pivot_values.h"

namespace labport::workspace {
namespace {

// Each thread's stack and buffers count against the memory ceiling.
constexpr std::size_t kMostThreads = 8;
constexpr std::size_t kMostColumnsShown = 100;

bool mentions(std::string_view type, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return type.contains(part); });
}

// Parquet would round these or lose their meaning, so they are kept as text.
bool is_stored_as_text(std::string_view type) {
  return mentions(type, {"HUGEINT", "BIGNUM", "INTERVAL", "BIT", "TIME WITH", "TIME_NS"});
}

// These keep their values, but come back as a more general type.
bool needs_cast_back(std::string_view type) {
  const auto is_size = [](char left, char right) { return left != '[' && right == ']'; };
  return is_stored_as_text(type) ||
         mentions(type, {"ENUM(", "UNION(", "TIMESTAMP_S", "TIMESTAMP_MS"}) ||
         std::ranges::adjacent_find(type, is_size) != type.end();
}

// Where a table's columns are in its Parquet file.
//
// DuckDB's writer takes 100 KiB for each column, and its reader takes time by the square of their
// number. So a very wide table is stored with its columns of one type in lists of a hundred.
struct StoredColumns {
  std::vector<std::string> written;  // Expressions of c0, c1 and so on: the file's own columns.
  std::vector<std::string> read;     // For each column of the table, an expression of those.
};

StoredColumns stored_columns(const std::vector<SqlColumn>& columns) {
  constexpr std::size_t kMostUnlisted = 1000;
  constexpr std::size_t kListSize = 100;
  const bool in_lists = columns.size() > kMostUnlisted;
  StoredColumns stored;
  std::vector<std::vector<std::string>> groups;
  std::map<std::string_view, std::size_t> open_groups;  // By type.
  for (const SqlColumn& column : columns) {
    std::size_t& group = open_groups.try_emplace(column.type, groups.size()).first->second;
    if (group == groups.size() || !in_lists || groups[group].size() == kListSize) {
      group = groups.size();
      groups.emplace_back();
    }
    groups[group].push_back(fmt::format("c{}{}", stored.read.size(),
                                        is_stored_as_text(column.type) ? "::VARCHAR" : ""));
    stored.read.push_back(in_lists ? fmt::format("c{}[{}]", group, groups[group].size())
                                   : fmt::format("c{}", group));
  }
  for (const std::vector<std::string>& group : groups) {
    const std::string value = in_lists ? fmt::format("[{}]", join(group, ", ")) : group.front();
    stored.written.push_back(fmt::format("{} AS c{}", value, stored.written.size()));
  }
  return stored;
}

std::string read_back_sql(const std::string& path, const std::vector<SqlColumn>& columns) {
  std::vector<std::string> items = stored_columns(columns).read;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (needs_cast_back(columns[i].type)) items[i] += "::" + columns[i].type;
    items[i] += " AS " + db::sql_name(columns[i].name);
  }
  return fmt::format("SELECT {} FROM read_parquet({}, hive_partitioning = false)",
                     join(items, ", "), db::sql_text(path));
}

// A query that does not bind is rejected, with the columns that it could have named.
Error with_table_columns(Error error, const Query& query) {
  if (!error.is(db::kQueryFailed)) return error;
  if (!error.message.starts_with("Binder") && !error.message.starts_with("Catalog") &&
      !error.message.starts_with("Parser")) {
    return error;
  }
  for (const TableFile& table : query.tables) {
    std::vector<std::string> names = names_of(table.columns);
    if (names.size() > kMostColumnsShown) {
      names.resize(kMostColumnsShown);
      names.emplace_back("…");
    }
    error.message += fmt::format("\nThe columns of {} are: {}.", table.name, join(names, ", "));
  }
  return rejected("invalid_sql", std::move(error.message)).error();
}

}  // namespace

std::string select_list(
    const std::vector<SqlColumn>& columns,
    const std::function<std::string(const std::string&, const SqlColumn&)>& expression) {
  std::vector<std::string> items(columns.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i] = expression(fmt::format("c{}", i), columns[i]);
  }
  return join(items, ", ");
}

std::string numbered(std::string_view source, std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = fmt::format("c{}", i);
  return fmt::format("{} AS t({})", source, join(names, ", "));
}

Result<Engine> Engine::open(const WorkerSetup& setup) {
  db::Database database = TRY(db::Database::open({
      {"memory_limit", fmt::format("{}B", setup.memory_bytes)},
      {"temp_directory", setup.spill_directory},
      {"threads", fmt::to_string(std::min(worker_threads(), kMostThreads))},
      // It would keep the bytes of dataframes that have been dropped.
      {"enable_external_file_cache", "false"},
  }));
  for (const std::string& setting :
       {fmt::format("max_temp_directory_size = '{}B'", setup.spill_bytes),
        fmt::format("allowed_directories = [{}]", db::sql_text(setup.folder)),
        std::string("enable_external_access = false"), std::string("lock_configuration = true")}) {
    TRY(database.execute("SET " + setting));
  }
  return Engine(std::move(database));
}

Result<void> Engine::show_only(const std::vector<TableFile>& tables) {
  for (auto view = views_.begin(); view != views_.end();) {
    const auto wanted = std::ranges::find(tables, view->first, &TableFile::name);
    if (wanted != tables.end() && wanted->path == view->second) {
      ++view;
    } else {
      TRY(database_.execute("DROP VIEW " + db::sql_name(view->first)));
      view = views_.erase(view);
    }
  }
  for (const TableFile& table : tables) {
    if (views_.contains(table.name)) continue;
    TRY(database_.execute(fmt::format("CREATE VIEW {} AS {}", db::sql_name(table.name),
                                      read_back_sql(table.path, table.columns))));
    views_[table.name] = table.path;
  }
  return {};
}

Result<std::vector<SqlColumn>> Engine::describe(const std::string& source) {
  db::Rows rows = TRY(database_.query("DESCRIBE FROM " + source));
  std::vector<SqlColumn> columns;
  while (TRY(rows.next())) {
    columns.emplace_back(std::string(std::get<std::string_view>(rows.row()[0])),
                         std::string(std::get<std::string_view>(rows.row()[1])));
  }
  return columns;
}

Result<ListedPivots> Engine::list_pivot_values(const Query& query) {
  TRY(show_only(query.tables));
  return with_pivot_values(database_, query.sql).transform_error([&](Error error) {
    return with_table_columns(std::move(error), query);
  });
}

Result<BoundQuery> Engine::plan(const Query& query) {
  TRY(show_only(query.tables));
  const auto explain = [&](Error error) { return with_table_columns(std::move(error), query); };
  db::Statement statement = TRY(database_.prepare(query.sql).transform_error(explain));
  const std::vector<db::ResultColumn> bound = statement.columns();
  // As text inside query(), no comment or semicolon of the user's can reach the SQL around it.
  BoundQuery plan{.source =
                      numbered(fmt::format("query({})", db::sql_text(query.sql)), bound.size())};
  std::vector<std::string> names;
  for (const db::ResultColumn& column : bound) {
    names.push_back(column.name);
    plan.json_types.push_back(column.json_type);
    if (column.plain_type) plan.columns.push_back({.type = std::string(*column.plain_type)});
  }
  if (plan.columns.size() == bound.size()) {
    plan.plain.emplace(std::move(statement));
  } else {
    plan.columns = TRY(describe(plan.source));
  }
  // Rows are keyed by name, so a repeated one would hide a column.
  names = db::distinct_names(names);
  for (std::size_t i = 0; i < names.size(); ++i) plan.columns.at(i).name = std::move(names[i]);
  return plan;
}

Error Engine::cause_of(Error error, const Query& query) {
  if (!error.message.starts_with("INTERRUPT")) return error;
  const Result<std::int64_t> again = plan(query).and_then([&](const BoundQuery& bound) {
    return database_.execute("SELECT max(hash(t))::VARCHAR FROM " + bound.source);
  });
  return again.error_or(std::move(error));
}

std::string parquet_options(std::size_t columns) {
  // The writer sets a mebibyte aside for each text column's dictionary, however few its rows.
  constexpr std::size_t kMostDictionaries = 100;
  return fmt::format(
      "FORMAT parquet, USE_TMP_FILE false{}",
      columns > kMostDictionaries ? ", DICTIONARY_SIZE_LIMIT 0, ROW_GROUP_SIZE 2048" : "");
}

Result<std::int64_t> Engine::store(const std::string& source, const std::vector<SqlColumn>& columns,
                                   const std::string& path, const db::RowSource* row_source) {
  const std::string list = join(stored_columns(columns).written, ", ");
  const std::int64_t rows =
      TRY(database_.execute(fmt::format("COPY (SELECT {} FROM {}) TO {} ({})", list, source,
                                        db::sql_text(path), parquet_options(columns.size())),
                            row_source));
  // A type that cannot come back must fail now, not in some later query.
  if (std::ranges::any_of(columns, needs_cast_back, &SqlColumn::type)) {
    TRY(database_.prepare(read_back_sql(path, columns)));
  }
  return rows;
}

}  // namespace labport::workspace
