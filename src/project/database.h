// RAII over SQLite's C API, with its failures as a project's reasons.
#pragma once

#include <initializer_list>
#include <memory>
#include <variant>

#include "base/error.h"
#include "base/file.h"

struct sqlite3;
struct sqlite3_stmt;

namespace labport::project {

using Parameter = std::variant<std::nullptr_t, std::int64_t, std::string_view>;

// A statement under way. Its database must outlive it.
class Rows {
 public:
  // Moves to the next row, or gives false.
  [[nodiscard]] Result<bool> next();

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::string_view text(int column) const;  // Valid until next().

 private:
  friend class Database;
  explicit Rows(sqlite3_stmt* statement);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

// One connection, for one thread. Closing it undoes a transaction that is still open.
class Database {
 public:
  enum class Access : std::uint8_t {
    shared,
    // Takes no lock, makes no file and ignores the write-ahead log.
    unchanging,
  };

  // The file must exist. Nothing of it is read yet.
  [[nodiscard]] static Result<Database> open(const fs::path& path, Access access);

  // The bytes of a new database in write-ahead mode, as `schema` leaves it.
  [[nodiscard]] static Result<std::string> image_of(const std::string& schema);

  [[nodiscard]] Result<Rows> query(std::string_view sql,
                                   std::initializer_list<Parameter> parameters = {});
  [[nodiscard]] Result<void> execute(std::string_view sql,
                                     std::initializer_list<Parameter> parameters = {});
  // The first value of the first row, or 0.
  [[nodiscard]] Result<std::int64_t> integer(std::string_view sql,
                                             std::initializer_list<Parameter> parameters = {});

  // Whether closing the last connection folds the write-ahead log into the file, as it does at
  // first.
  void set_checkpoint_on_close(bool on);

 private:
  explicit Database(sqlite3* connection);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace labport::project
