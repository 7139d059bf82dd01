// Rows on their way into a table, so that what makes them need not know what stores them.
#pragma once

#include <boost/describe/enum.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"

namespace labport {

// A missing value is std::monostate. Text is only borrowed.
using Cell = std::variant<std::monostate, bool, std::int64_t, double, std::string_view>;

// The last four take text: ISO 8601 (with an offset for an `instant`), or JSON.
BOOST_DEFINE_FIXED_ENUM_CLASS(ColumnType, std::uint8_t, text, boolean, integer, real, date,
                              timestamp, instant, json)

struct Column {
  std::string name;  // As the source spells it. The sink may have to rename it.
  ColumnType type = ColumnType::text;
  std::string nested_type;  // If not empty, the SQL STRUCT or LIST that JSON text becomes.
};

// Use from one thread at a time. After a failure the sink is spent.
class RowSink {
 public:
  RowSink() = default;
  RowSink(const RowSink&) = delete;
  RowSink& operator=(const RowSink&) = delete;
  RowSink(RowSink&&) = delete;
  RowSink& operator=(RowSink&&) = delete;
  virtual ~RowSink() = default;

  // May come before or after the rows, as some sources learn their columns only from them. A real
  // column also takes integers, and a text column takes anything.
  virtual void set_columns(std::vector<Column> columns) = 0;

  // A row that is shorter than the columns ends in missing values.
  [[nodiscard]] virtual Result<void> add_row(std::span<const Cell> row) = 0;
};

}  // namespace labport
