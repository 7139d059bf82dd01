// DuckDB's C API, private to this library.
//
// It is loaded on first use, not linked: linking it adds 16 ms to the start of every process.
#pragma once

#include <duckdb.h>

#include <string>

#include "base/error.h"

// clang-format off
#define LABPORT_DUCKDB_FUNCTIONS(X) \
  X(bind_add_result_column) X(bind_get_extra_info) X(bind_varchar_length) X(close) \
  X(column_count) X(column_type) X(connect) X(create_config) X(create_logical_type) \
  X(create_table_function) X(data_chunk_get_size) X(data_chunk_get_vector) X(data_chunk_set_size) \
  X(destroy_config) X(destroy_data_chunk) X(destroy_logical_type) X(destroy_prepare) \
  X(destroy_result) X(destroy_table_function) X(disconnect) X(execute_prepared_streaming) \
  X(fetch_chunk) X(free) X(function_get_extra_info) X(function_set_error) X(get_type_id) \
  X(logical_type_get_alias) X(open_ext) X(prepare) X(prepare_error) \
  X(prepared_statement_column_count) X(prepared_statement_column_logical_type) \
  X(prepared_statement_column_name) X(register_table_function) X(result_error) X(set_config) \
  X(table_function_set_bind) X(table_function_set_extra_info) X(table_function_set_function) \
  X(table_function_set_init) X(table_function_set_name) X(validity_set_row_invalid) \
  X(vector_assign_string_element_len) X(vector_ensure_validity_writable) X(vector_get_data) \
  X(vector_get_validity) X(vector_size) \
  X(destroy_pending) X(execute_pending) X(pending_error) X(pending_execute_task) \
  X(pending_prepared) \
  X(array_type_child_type) X(decimal_width) X(list_type_child_type) X(map_type_value_type) \
  X(struct_type_child_count) X(struct_type_child_name) X(struct_type_child_type)
// clang-format on

namespace labport::db {

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define LABPORT_MEMBER(name) decltype(&duckdb_##name) name = nullptr;
  LABPORT_DUCKDB_FUNCTIONS(LABPORT_MEMBER)
#undef LABPORT_MEMBER
};

// Thread-safe. Fails with `sql_engine_missing`.
[[nodiscard]] Result<void> load_api();

// Only after load_api() has succeeded.
[[nodiscard]] const Api& api();

// Owns what DuckDB releases through the function `Api::*Destroy`.
template <class Handle, auto Destroy>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { (api().*Destroy)(&handle_); }

  [[nodiscard]] Handle get() const { return handle_; }
  [[nodiscard]] Handle* address() { return &handle_; }

 private:
  Handle handle_{};
};

// Copies, and frees, a string that DuckDB allocated. Null gives "".
[[nodiscard]] std::string take(const char* text);

using LogicalType = Owned<duckdb_logical_type, &Api::destroy_logical_type>;

}  // namespace labport::db
