#include "db/database.h"

#include <chrono>
#include <limits>
#include <thread>

#include "base/reasons.h"
#include "db/api.h"
#include "db/reasons.h"
#include "db/row_source.h"
#include "db/types.h"

namespace labport::db {
namespace {

// A failed prepare has only its text, so that is what tells the kinds of failure apart.
std::unexpected<Error> failure(const char* text) {
  const std::string_view message = text != nullptr ? text : "DuckDB gave no cause.";
  if (message.starts_with("Out of Memory") || message.contains("std::bad_alloc")) {
    if (message.contains("max_temp_directory_size")) {
      return fail(kSpillFull, "The query needed more temporary disk space than it may use.");
    }
    return fail(kOutOfMemory, "The query needed more memory than it may use.");
  }
  const bool disk_full = message.starts_with("IO Error") && message.contains("No space left");
  return fail(disk_full ? kDiskFull : kQueryFailed, "{}", message);
}

}  // namespace

// One column of the current chunk.
struct ChunkColumn {
  duckdb_type type = DUCKDB_TYPE_INVALID;
  const void* data = nullptr;
  const std::uint64_t* validity = nullptr;

  template <class T>
  [[nodiscard]] const T& value(idx_t row) const {
    return static_cast<const T*>(data)[row];
  }

  [[nodiscard]] bool is_null(idx_t row) const {
    return validity != nullptr && ((validity[row / 64] >> (row % 64)) & 1U) == 0;
  }

  [[nodiscard]] std::string_view text(idx_t row) const {
    const auto& stored = value<duckdb_string_t>(row).value;
    const bool inlined = stored.inlined.length <= sizeof(stored.inlined.inlined);
    return {inlined ? stored.inlined.inlined : stored.pointer.ptr, stored.inlined.length};
  }

  // In place, since copying a variant that was only just written stalls the processor.
  void read(idx_t row, Cell& cell) const {
    if (is_null(row)) {
      cell.emplace<0>();
    } else if (type == DUCKDB_TYPE_BOOLEAN) {
      cell.emplace<bool>(value<bool>(row));
    } else if (type == DUCKDB_TYPE_INTEGER) {
      cell.emplace<std::int64_t>(value<std::int32_t>(row));
    } else if (type == DUCKDB_TYPE_BIGINT) {
      cell.emplace<std::int64_t>(value<std::int64_t>(row));
    } else if (type == DUCKDB_TYPE_DOUBLE) {
      cell.emplace<double>(value<double>(row));
    } else {
      cell.emplace<std::string_view>(text(row));
    }
  }
};

struct Rows::State {
  Owned<duckdb_result, &Api::destroy_result> result;
  Owned<duckdb_data_chunk, &Api::destroy_data_chunk> chunk;
  std::vector<ChunkColumn> vectors;
  std::vector<Cell> row;
  idx_t size = 0;
  idx_t used = 0;
  bool ended = false;

  Result<bool> fetch() {
    used = size = 0;
    if (ended) return false;
    chunk = decltype(chunk)(api().fetch_chunk(result.get()));
    if (chunk.get() != nullptr) {
      size = api().data_chunk_get_size(chunk.get());
      return true;
    }
    ended = true;
    // A stream that failed looks like one that ended.
    if (const char* error = api().result_error(result.address())) return failure(error);
    return false;
  }

  Result<void> point_at_chunk() {
    vectors.resize(api().column_count(result.address()));
    row.resize(vectors.size());
    for (idx_t i = 0; i < vectors.size(); ++i) {
      duckdb_vector vector = api().data_chunk_get_vector(chunk.get(), i);
      vectors[i] = {.type = api().column_type(result.address(), i),
                    .data = api().vector_get_data(vector),
                    .validity = api().vector_get_validity(vector)};
      if (!plain_name(vectors[i].type)) return fail(kInternalError, "Column {} needs a cast.", i);
    }
    return {};
  }
};

Rows::Rows(std::unique_ptr<State> state) : state_(std::move(state)) {}
Rows::Rows(Rows&&) noexcept = default;
Rows::~Rows() = default;

Result<bool> Rows::next() {
  State& state = *state_;
  while (state.used == state.size) {
    if (!TRY(state.fetch())) return false;
    TRY(state.point_at_chunk());
  }
  for (std::size_t i = 0; i < state.row.size(); ++i) {
    state.vectors[i].read(state.used, state.row[i]);
  }
  ++state.used;
  return true;
}

std::span<const Cell> Rows::row() const { return state_->row; }

Result<std::size_t> Rows::next_chunk() {
  while (TRY(state_->fetch()) && state_->size == 0) {
  }
  if (state_->size > 0) TRY(state_->point_at_chunk());
  return state_->used = state_->size;
}

void Rows::read_column(std::size_t column, std::vector<double>& cells) const {
  const ChunkColumn source = state_->vectors.at(column);
  cells.resize(state_->size);
  for (idx_t row = 0; row < cells.size(); ++row) {
    cells[row] =
        source.is_null(row) ? std::numeric_limits<double>::quiet_NaN() : source.value<double>(row);
  }
}

void Rows::read_column(std::size_t column, std::vector<std::string_view>& cells) const {
  const ChunkColumn source = state_->vectors.at(column);
  cells.resize(state_->size);
  for (idx_t row = 0; row < cells.size(); ++row) {
    cells[row] = source.is_null(row) ? std::string_view() : source.text(row);
  }
}

Result<std::uint64_t> Rows::skip_rest() {
  std::uint64_t count = state_->size - state_->used;
  while (TRY(state_->fetch())) count += state_->size;
  return count;
}

struct Statement::State {
  Owned<duckdb_prepared_statement, &Api::destroy_prepare> prepared;
};

Statement::Statement(std::unique_ptr<State> state) : state_(std::move(state)) {}
Statement::Statement(Statement&&) noexcept = default;
Statement::~Statement() = default;

std::vector<ResultColumn> Statement::columns() const {
  duckdb_prepared_statement prepared = state_->prepared.get();
  std::vector<ResultColumn> columns(api().prepared_statement_column_count(prepared));
  for (idx_t i = 0; i < columns.size(); ++i) {
    columns[i].name = take(api().prepared_statement_column_name(prepared, i));
    const LogicalType type(api().prepared_statement_column_logical_type(prepared, i));
    if (type.get() == nullptr) continue;
    if (!is_json(type)) columns[i].plain_type = plain_name(api().get_type_id(type.get()));
    columns[i].json_type = json_type(type);
  }
  return columns;
}

Result<Rows> Statement::run(std::initializer_list<std::string_view> values) {
  duckdb_prepared_statement prepared = state_->prepared.get();
  idx_t index = 0;
  for (const std::string_view value : values) {
    if (api().bind_varchar_length(prepared, ++index, value.data(), value.size()) != DuckDBSuccess) {
      return fail(kQueryFailed, "Value {} is not UTF-8, or the query has no place for it.", index);
    }
  }
  auto rows = std::make_unique<Rows::State>();
  if (api().execute_prepared_streaming(prepared, rows->result.address()) != DuckDBSuccess) {
    return failure(api().result_error(rows->result.address()));
  }
  return Rows(std::move(rows));
}

namespace {

Result<std::unique_ptr<Statement::State>> prepare_statement(duckdb_connection connection,
                                                            const std::string& sql) {
  // DuckDB would take the text up to it for the whole.
  if (sql.contains('\0')) return fail(kQueryFailed, "SQL cannot hold a NUL character.");
  auto statement = std::make_unique<Statement::State>();
  if (api().prepare(connection, sql.c_str(), statement->prepared.address()) != DuckDBSuccess) {
    return failure(api().prepare_error(statement->prepared.get()));
  }
  return statement;
}

// A RowSource is read by one thread. If that is one of DuckDB's, its own wait for the result would
// keep a second core busy all the while, so this sleeps instead.
Result<Rows> run_without_spinning(duckdb_connection connection, const std::string& sql) {
  const auto statement = TRY(prepare_statement(connection, sql));
  Owned<duckdb_pending_result, &Api::destroy_pending> pending;
  if (api().pending_prepared(statement->prepared.get(), pending.address()) != DuckDBSuccess) {
    return failure(api().pending_error(pending.get()));
  }
  for (auto state = DUCKDB_PENDING_RESULT_NOT_READY; state != DUCKDB_PENDING_RESULT_READY;) {
    state = api().pending_execute_task(pending.get());
    if (state == DUCKDB_PENDING_ERROR) return failure(api().pending_error(pending.get()));
    if (state == DUCKDB_PENDING_NO_TASKS_AVAILABLE)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  auto rows = std::make_unique<Rows::State>();
  if (api().execute_pending(pending.get(), rows->result.address()) != DuckDBSuccess) {
    return failure(api().result_error(rows->result.address()));
  }
  return Rows(std::move(rows));
}

}  // namespace

struct Database::State {
  RowSourceSlot slot;
  Owned<duckdb_database, &Api::close> database;
  Owned<duckdb_connection, &Api::disconnect> connection;
};

Database::Database(std::unique_ptr<State> state) : state_(std::move(state)) {}
Database::Database(Database&&) noexcept = default;
Database::~Database() = default;

Result<Database> Database::open(std::vector<Setting> settings) {
  TRY(load_api());
  settings.push_back({"autoinstall_known_extensions", "false"});
  settings.push_back({"autoload_known_extensions", "false"});
  Owned<duckdb_config, &Api::destroy_config> config;
  api().create_config(config.address());
  for (const auto& [name, value] : settings) {
    if (api().set_config(config.get(), name.c_str(), value.c_str()) != DuckDBSuccess) {
      return fail(kInvalidSetting, "DuckDB refuses {} as its {}.", value, name);
    }
  }
  auto state = std::make_unique<State>();
  char* error = nullptr;
  if (api().open_ext(nullptr, state->database.address(), config.get(), &error) != DuckDBSuccess ||
      api().connect(state->database.get(), state->connection.address()) != DuckDBSuccess) {
    return failure(take(error).c_str());
  }
  TRY(register_row_source(state->connection.get(), state->slot));
  return Database(std::move(state));
}

Result<Statement> Database::prepare(const std::string& sql) {
  return Statement(TRY(prepare_statement(state_->connection.get(), sql)));
}

Result<Rows> Database::query(const std::string& sql,
                             std::initializer_list<std::string_view> values) {
  return TRY(prepare(sql)).run(values);
}

Result<std::int64_t> Database::execute(const std::string& sql, const RowSource* row_source) {
  state_->slot = {.row_source = row_source};
  Result<Rows> result =
      row_source != nullptr ? run_without_spinning(state_->connection.get(), sql) : query(sql);
  Result<std::int64_t> written = std::move(result).and_then([](Rows rows) -> Result<std::int64_t> {
    const auto* count = TRY(rows.next()) ? std::get_if<std::int64_t>(rows.row().data()) : nullptr;
    const std::int64_t first = count != nullptr ? *count : 0;
    TRY(rows.skip_rest());
    return first;
  });
  RowSourceSlot spent = std::exchange(state_->slot, {});
  if (spent.error) return std::unexpected(*std::move(spent.error));
  return written;
}

}  // namespace labport::db
