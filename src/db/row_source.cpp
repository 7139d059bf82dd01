#include "db/row_source.h"

#include "base/catching.h"
#include "base/reasons.h"
#include "base/text.h"

namespace labport::db {
namespace {

duckdb_type storage_of(ColumnType type) {
  if (type == ColumnType::boolean) return DUCKDB_TYPE_BOOLEAN;
  if (type == ColumnType::integer) return DUCKDB_TYPE_BIGINT;
  return type == ColumnType::real ? DUCKDB_TYPE_DOUBLE : DUCKDB_TYPE_VARCHAR;
}

// One column of the chunk that is being filled.
class Output {
 public:
  Output(duckdb_vector vector, ColumnType type)
      : vector_(vector), data_(api().vector_get_data(vector)), storage_(storage_of(type)) {}

  // False if the cell does not suit the column.
  bool put(idx_t row, const Cell& cell) {
    return std::visit([&](auto value) { return put_value(row, value); }, cell);
  }

 private:
  bool put_value(idx_t row, std::monostate /*missing*/) {
    if (validity_ == nullptr) {
      api().vector_ensure_validity_writable(vector_);
      validity_ = api().vector_get_validity(vector_);
    }
    api().validity_set_row_invalid(validity_, row);
    return true;
  }

  bool put_value(idx_t row, std::string_view value) {
    if (storage_ != DUCKDB_TYPE_VARCHAR) return false;
    // A column such as a file's name repeats for many rows, which can share one copy.
    if (text_row_ && value == text_) {
      auto* strings = static_cast<duckdb_string_t*>(data_);
      strings[row] = strings[*text_row_];
      return true;
    }
    text_row_ = row;
    // DuckDB would store NULL for text that is not UTF-8, such as a file name in Latin-1.
    text_ = value;
    replace_invalid_utf8(text_);
    api().vector_assign_string_element_len(vector_, row, text_.data(), text_.size());
    return true;
  }

  template <class T>
  bool put_value(idx_t row, T value) {
    if (storage_ == DUCKDB_TYPE_VARCHAR) {
      return put_value(row, std::string_view(fmt::to_string(value)));
    }
    if (storage_ == DUCKDB_TYPE_DOUBLE && !std::same_as<T, bool>) {
      static_cast<double*>(data_)[row] = static_cast<double>(value);
      return true;
    }
    const bool suits = (storage_ == DUCKDB_TYPE_BOOLEAN && std::same_as<T, bool>) ||
                       (storage_ == DUCKDB_TYPE_BIGINT && std::same_as<T, std::int64_t>);
    if (suits) static_cast<T*>(data_)[row] = value;
    return suits;
  }

  duckdb_vector vector_;
  void* data_;
  duckdb_type storage_;
  std::uint64_t* validity_ = nullptr;
  std::string text_;  // The last that was stored, in the row text_row_.
  std::optional<idx_t> text_row_;
};

Result<void> fill(const RowSource& row_source, duckdb_data_chunk chunk) {
  std::vector<Output> outputs;
  outputs.reserve(row_source.types.size());
  for (const ColumnType type : row_source.types) {
    outputs.emplace_back(api().data_chunk_get_vector(chunk, outputs.size()), type);
  }
  idx_t size = 0;
  for (const idx_t capacity = api().vector_size(); size < capacity; ++size) {
    const auto row = TRY(row_source.next());
    if (!row) break;
    if (row->size() > outputs.size()) return fail(kInternalError, "A row has too many cells.");
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!outputs[i].put(size, i < row->size() ? (*row)[i] : Cell())) {
        return fail(kInternalError, "A cell does not have the type of column {}.", i + 1);
      }
    }
  }
  api().data_chunk_set_size(chunk, size);
  return {};
}

void on_bind(duckdb_bind_info info) {
  const RowSource* row_source =
      static_cast<RowSourceSlot*>(api().bind_get_extra_info(info))->row_source;
  for (std::size_t i = 0; row_source != nullptr && i < row_source->types.size(); ++i) {
    const LogicalType type(api().create_logical_type(storage_of(row_source->types[i])));
    api().bind_add_result_column(info, fmt::format("c{}", i).c_str(), type.get());
  }
}

void on_scan(duckdb_function_info info, duckdb_data_chunk chunk) {
  RowSourceSlot& slot = *static_cast<RowSourceSlot*>(api().function_get_extra_info(info));
  if (Result<void> filled = catching([&] { return fill(*slot.row_source, chunk); }); !filled) {
    slot.error = std::move(filled).error();
    api().function_set_error(info, slot.error->message.c_str());
  }
}

}  // namespace

Result<void> register_row_source(duckdb_connection connection, RowSourceSlot& slot) {
  const Owned<duckdb_table_function, &Api::destroy_table_function> function(
      api().create_table_function());
  api().table_function_set_name(function.get(), "labport_rows");
  api().table_function_set_extra_info(function.get(), &slot, nullptr);
  api().table_function_set_bind(function.get(), on_bind);
  api().table_function_set_init(function.get(), [](duckdb_init_info) {});
  api().table_function_set_function(function.get(), on_scan);
  if (api().register_table_function(connection, function.get()) != DuckDBSuccess) {
    return fail(kInternalError, "DuckDB refused a table function.");
  }
  return {};
}

}  // namespace labport::db
