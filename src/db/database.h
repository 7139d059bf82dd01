// An in-memory DuckDB database with one connection. Use it, and what it returns, from one thread
// at a time.
//
//   Rows rows = TRY(database.query("SELECT name FROM t WHERE id = $1", {id}));
//   while (TRY(rows.next())) use(rows.row());
//
// Nothing here bounds a query's time or memory. Users' SQL belongs in a worker (workspace/).
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/row_sink.h"

namespace labport::db {

// A result, read as it is produced. It ends when its database runs anything else.
class Rows {
 public:
  struct State;
  explicit Rows(std::unique_ptr<State> state);
  Rows(Rows&&) noexcept;
  Rows& operator=(Rows&&) = delete;
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  // Moves to the next row, or gives false after the last. Every column must be plain.
  [[nodiscard]] Result<bool> next();

  // Valid until the next call of next().
  [[nodiscard]] std::span<const Cell> row() const;

  // In place of next(), for reading many rows quickly: moves to the next chunk of rows, and gives
  // their number, which is 0 after the last.
  [[nodiscard]] Result<std::size_t> next_chunk();

  // Each fills `cells` with a column of that chunk, which must be DOUBLE or VARCHAR to match. NULL
  // is NaN or "". The texts are valid until the next chunk.
  void read_column(std::size_t column, std::vector<double>& cells) const;
  void read_column(std::size_t column, std::vector<std::string_view>& cells) const;

  // Runs the query to its end, and counts the rows that next() has not reached.
  [[nodiscard]] Result<std::uint64_t> skip_rest();

 private:
  std::unique_ptr<State> state_;
};

struct ResultColumn {
  std::string name;
  // BOOLEAN, INTEGER, BIGINT, DOUBLE or VARCHAR. A query must cast any other for Rows to read it.
  std::optional<std::string_view> plain_type;
  // A cast to this before to_json() keeps all of a nested value. In it, numbers that a double would
  // round are text, and the fields of a row such as (1, 'a') have names.
  std::string json_type;
};

// Exactly one statement, parsed and bound.
class Statement {
 public:
  struct State;
  explicit Statement(std::unique_ptr<State> state);
  Statement(Statement&&) noexcept;
  Statement& operator=(Statement&&) = delete;
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement();

  [[nodiscard]] std::vector<ResultColumn> columns() const;

  // `values` are the text of $1, $2 and so on.
  [[nodiscard]] Result<Rows> run(std::initializer_list<std::string_view> values = {});

 private:
  std::unique_ptr<State> state_;
};

// Rows from C++ for a statement to read, as the table `labport_rows()` with columns c0, c1, ….
// Dates, times and JSON are VARCHAR there.
struct RowSource {
  std::vector<ColumnType> types;
  // The next row, or nothing after the last. Called on DuckDB's threads, one at a time.
  std::function<Result<std::optional<std::span<const Cell>>>()> next;
};

struct Setting {
  std::string name;
  std::string value;
};

class Database {
 public:
  // Extensions are never installed or loaded, whatever the settings.
  [[nodiscard]] static Result<Database> open(std::vector<Setting> settings = {});

  Database(Database&&) noexcept;
  Database& operator=(Database&&) = delete;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  [[nodiscard]] Result<Statement> prepare(const std::string& sql);
  [[nodiscard]] Result<Rows> query(const std::string& sql,
                                   std::initializer_list<std::string_view> values = {});

  // Runs a statement to its end. Returns the rows that it wrote, if it says.
  [[nodiscard]] Result<std::int64_t> execute(const std::string& sql,
                                             const RowSource* row_source = nullptr);

 private:
  struct State;
  explicit Database(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace labport::db
