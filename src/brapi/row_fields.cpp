#include "brapi/row_fields.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/missing_marks.h"
#include "base/text.h"

namespace labport::brapi {
namespace {

void gather(const json::value& value, std::string_view path, std::vector<std::string>& found);

void gather(const json::object& object, std::string_view path, std::vector<std::string>& found) {
  const std::size_t dot = path.find('.');
  gather(member(object, path.substr(0, dot)),
         dot == std::string_view::npos ? "" : path.substr(dot + 1), found);
}

void gather(const json::value& value, std::string_view path, std::vector<std::string>& found) {
  for (const json::value& item : as_list(value)) {
    if (path.empty()) {
      if (std::string text = text_of(item); !trim(text).empty()) found.push_back(std::move(text));
    } else if (item.is_object()) {
      gather(item.get_object(), path, found);
    }
  }
}

void make_text(json::value& value) {
  if (value.is_number() || value.is_bool()) value = text_of(value);
}

void strip(json::value& value);

void strip(json::object& object) {
  for (auto* field = object.begin(); field != object.end();) {
    strip(field->value());
    field = field->value().is_null() ? object.stable_erase(field) : field + 1;
  }
}

void strip(json::value& value) {
  if (value.is_object()) strip(value.get_object());
  if (!value.is_array()) return;
  for (json::value& item : value.get_array()) strip(item);
}

bool is_numeric_field(std::string_view key) {
  return key == "start" || key == "end" || key == "latitude" || key == "longitude" ||
         key == "altitude" || key == "imageFileSize" || key == "imageHeight" || key == "imageWidth";
}

}  // namespace

std::string text_of(const json::value& value) {
  if (value.is_string()) return std::string(value.get_string());
  if (value.is_double()) return fmt::to_string(value.get_double());
  return value.is_number() || value.is_bool() ? to_text(value) : "";
}

std::string text_at(const json::object& row, std::string_view key) {
  return text_of(member(row, key));
}

std::optional<std::string> unless_blank(std::string text) {
  if (trim(text).empty()) return std::nullopt;
  return text;
}

std::vector<std::string> texts_at(const json::object& row, std::string_view paths) {
  std::vector<std::string> found;
  for (const auto path : std::views::split(paths, ' ')) gather(row, std::string_view(path), found);
  return found;
}

std::optional<double> number_of(const json::value& value) {
  if (value.is_string()) return parse_finite(value.get_string());
  if (!value.is_number() || !std::isfinite(value.to_number<double>())) return std::nullopt;
  return value.to_number<double>();
}

std::optional<std::int64_t> count_of(const json::value& value) {
  const std::optional<double> number = number_of(value);
  if (!number || *number < 0 || *number > kMaxSafeInteger) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

bool is_missing(std::string_view value) {
  value = trim(value);
  return value.empty() || is_missing_mark(value);
}

std::string season_of(const json::object& observation) {
  const json::object* season = object_at(observation, "season");
  if (season == nullptr) return text_at(observation, "season");
  const std::string year = text_at(*season, "year");
  std::string name = text_at(*season, "seasonName");
  if (name.empty()) name = text_at(*season, "season");
  // "Summer" alone would put several years together.
  if (!name.contains(year)) name += name.empty() ? year : ' ' + year;
  return name.empty() ? text_at(*season, "seasonDbId") : name;
}

void normalise_row(json::object& row, bool strip_nulls) {
  for (auto& field : row) {
    const std::string_view key = field.key();
    json::value& value = field.value();
    if (key.ends_with("DbId") || key.ends_with("Name") || key == "value" ||
        key == "genotypeValue") {
      make_text(value);
    } else if (value.is_string() && is_numeric_field(key)) {
      json::value number = parse_json(value.get_string()).value_or(nullptr);
      if (number.is_number() || is_missing(value.get_string())) value = std::move(number);
    }
  }
  if (strip_nulls) strip(row);
}

}  // namespace labport::brapi
