#include "project/database.h"

#include <sqlite3.h>

#include <cerrno>

#include "base/reasons.h"
#include "project/reasons.h"

namespace labport::project {
namespace {

// Writers hold the lock only to commit a record, so a wait this long means another program has it.
constexpr int kLockWaitMilliseconds = 20'000;

std::unexpected<Error> failure_of(sqlite3* connection) {
  const std::string_view cause = sqlite3_errmsg(connection);
  const int system_error = sqlite3_system_errno(connection);
  switch (sqlite3_errcode(connection)) {
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
      return fail(kProjectBusy, "The project is locked.");
    case SQLITE_READONLY:
      return fail(kProjectReadOnly, "The project cannot be written to.");
    // Our statements are constants, so one that fails to compile has met another schema.
    case SQLITE_ERROR:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return fail(kProjectDamaged, "The project's database is damaged: {}. Nothing was changed.",
                  cause);
    default:
      const bool is_full = sqlite3_errcode(connection) == SQLITE_FULL || system_error == ENOSPC ||
                           system_error == EDQUOT;
      return fail(is_full ? kDiskFull : kIoError, "Could not use the project: {}.", cause);
  }
}

std::string uri_of(const fs::path& path, std::string_view options) {
  std::string uri = "file://";
  for (const char c : fs::absolute(path).string()) {
    uri += std::string_view("%?#").contains(c) ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return fmt::format("{}?{}", uri, options);
}

}  // namespace

Rows::Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

Result<bool> Rows::next() {
  const int status = sqlite3_step(statement_.get());
  if (status == SQLITE_ROW || status == SQLITE_DONE) return status == SQLITE_ROW;
  return failure_of(sqlite3_db_handle(statement_.get()));
}

bool Rows::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Rows::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(sqlite3* connection) : connection_(connection, sqlite3_close_v2) {}

Result<Database> Database::open(const fs::path& path, Access access) {
  const std::string uri =
      uri_of(path, access == Access::shared ? "mode=rw" : "immutable=1&mode=ro");
  sqlite3* connection = nullptr;
  const int status =
      sqlite3_open_v2(uri.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, nullptr);
  Database database(connection);
  if (status != SQLITE_OK) return failure_of(connection);
  sqlite3_busy_timeout(connection, kLockWaitMilliseconds);
  return database;
}

Result<std::string> Database::image_of(const std::string& schema) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open(":memory:", &connection);
  const Database database(connection);
  if (status != SQLITE_OK ||
      sqlite3_exec(connection, schema.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    return failure_of(connection);
  }
  sqlite3_int64 size = 0;
  const std::unique_ptr<void, void (*)(void*)> bytes(
      sqlite3_serialize(connection, "main", &size, 0), sqlite3_free);
  if (!bytes) throw std::bad_alloc();
  std::string image(static_cast<const char*>(bytes.get()), static_cast<std::size_t>(size));
  // In SQLite's file format, 2 in both bytes means write-ahead mode, which memory cannot be put in.
  constexpr std::size_t kFormatVersions = 18;
  return image.replace(kFormatVersions, 2, 2, '\2');
}

Result<Rows> Database::query(std::string_view sql, std::initializer_list<Parameter> parameters) {
  sqlite3_stmt* statement = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                                  &statement, nullptr);
  Rows rows(statement);
  int place = 0;
  for (const Parameter& parameter : parameters) {
    ++place;
    if (status != SQLITE_OK) break;
    if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
      status = sqlite3_bind_int64(statement, place, *number);
    } else if (const auto* text = std::get_if<std::string_view>(&parameter)) {
      // A null pointer would bind NULL.
      status = sqlite3_bind_text64(statement, place, text->empty() ? "" : text->data(),
                                   text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    }
  }
  if (status != SQLITE_OK) return failure_of(connection_.get());
  return rows;
}

Result<void> Database::execute(std::string_view sql, std::initializer_list<Parameter> parameters) {
  TRY(TRY(query(sql, parameters)).next());
  return {};
}

Result<std::int64_t> Database::integer(std::string_view sql,
                                       std::initializer_list<Parameter> parameters) {
  Rows rows = TRY(query(sql, parameters));
  return TRY(rows.next()) ? rows.integer(0) : 0;
}

void Database::set_checkpoint_on_close(bool on) {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, on ? 0 : 1, nullptr);
}

}  // namespace labport::project
