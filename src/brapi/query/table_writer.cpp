#include "brapi/query/table_writer.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kMostKeys = 2000;

ColumnType widened(ColumnType one, ColumnType other) {
  const auto is_number = [](ColumnType type) {
    return type == ColumnType::integer || type == ColumnType::real;
  };
  if (one == other) return one;
  return is_number(one) && is_number(other) ? ColumnType::real : ColumnType::text;
}

}  // namespace

Result<void> TableWriter::put(std::string_view key, const json::value& value) {
  auto place = column_positions_.find(key);
  if (place == column_positions_.end()) {
    if (columns_.size() == kMostKeys)
      return fail(kBadEnvelope, "The rows have more than {} different keys.", kMostKeys);
    place = column_positions_.emplace(key, columns_.size()).first;
    columns_.push_back({.name = std::string(key)});
    has_value_.push_back(false);
    cells_.emplace_back();
  }
  if (value.is_null() || (key == "value" && value.is_string() && is_missing(value.get_string())))
    return {};
  Cell& cell = cells_[place->second];
  ColumnType type = ColumnType::text;
  if (value.is_string()) {
    cell = std::string_view(value.get_string());
  } else if (value.is_int64()) {
    cell = value.get_int64();
    type = ColumnType::integer;
  } else if (value.is_double()) {
    cell = value.get_double();
    type = ColumnType::real;
  } else if (value.is_bool()) {
    cell = value.get_bool();
    type = ColumnType::boolean;
  } else {
    cell = std::string_view(texts_.emplace_back(to_text(value)));
    if (value.is_structured()) type = ColumnType::json;
  }
  ColumnType& so_far = columns_[place->second].type;
  so_far = has_value_[place->second] ? widened(so_far, type) : type;
  has_value_[place->second] = true;
  return {};
}

Result<void> TableWriter::add(const json::object& row) {
  std::ranges::fill(cells_, Cell());
  texts_.clear();
  for (const auto& field : row) TRY(put(field.key(), field.value()));
  return sink_.add_row(cells_);
}

Result<void> TableWriter::add(const json::value& row) {
  return row.is_object() ? add(row.get_object()) : add(json::object{{"item", row}});
}

void TableWriter::finish(std::string_view usual_keys) {
  if (columns_.empty()) {
    for (const std::string_view key : words_of(usual_keys))
      columns_.push_back({.name = std::string(key)});
  }
  sink_.set_columns(std::move(columns_));
}

}  // namespace labport::brapi
