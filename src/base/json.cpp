#include "base/json.h"

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include "base/reasons.h"
#include "base/text.h"

namespace labport {
namespace {

void write(const json::value& value, std::string& out);

void write_string(std::string_view text, std::string& out) {
  static constexpr auto kPlain = [] {
    std::array<bool, 256> plain{};
    for (std::size_t c = ' '; c <= '~'; ++c) plain[c] = c != '"' && c != '\\';
    return plain;
  }();
  if (std::ranges::all_of(text, [](unsigned char c) { return kPlain[c]; })) {
    out += '"';
    out += text;
    out += '"';
    return;
  }
  if (is_ascii(text)) {
    out += json::serialize(json::string_view(text));
    return;
  }
  std::string valid(text);
  replace_invalid_utf8(valid);
  out += json::serialize(json::string_view(valid));
}

void write_double(double number, std::string& out) {
  if (std::isnan(number)) {
    out += "\"NaN\"";
  } else if (std::isinf(number)) {
    out += number > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  } else {
    const std::string digits = fmt::format("{}", number);
    out += digits;
    // Typed clients tell 2.0 from 2.
    if (digits.find_first_of(".e") == std::string::npos) out += ".0";
  }
}

void write_object(const json::object& object, std::string& out) {
  out += '{';
  for (const auto& member : object) {
    if (&member != object.begin()) out += ',';
    write_string(member.key(), out);
    out += ':';
    write(member.value(), out);
  }
  out += '}';
}

void write(const json::value& value, std::string& out) {
  if (const auto* object = value.if_object()) {
    write_object(*object, out);
  } else if (const auto* array = value.if_array()) {
    out += '[';
    for (const auto& item : *array) {
      if (&item != array->begin()) out += ',';
      write(item, out);
    }
    out += ']';
  } else if (const auto* text = value.if_string()) {
    write_string(*text, out);
  } else if (const auto* number = value.if_double()) {
    write_double(*number, out);
  } else if (const auto* integer = value.if_int64()) {
    const fmt::format_int digits(*integer);
    out.append(digits.data(), digits.size());
  } else if (value.is_null()) {
    out += "null";
  } else {
    out += json::serialize(value);
  }
}

const json::value& null_value() {
  static const json::value null;
  return null;
}

}  // namespace

Result<json::value> parse_json(std::string_view text, std::size_t max_depth,
                               json::storage_ptr storage) {
  json::parse_options options;
  options.max_depth = max_depth;
  options.numbers = json::number_precision::precise;
  boost::system::error_code error;
  json::value value = json::parse(text, error, std::move(storage), options);
  if (error == json::error::too_deep) {
    return fail(kInvalidJson, "The JSON nests more than {} levels deep.", max_depth);
  }
  if (error) return fail(kInvalidJson, "The text is not valid JSON: {}.", error.message());
  return value;
}

std::string to_text(const json::value& value) {
  std::string out;
  write(value, out);
  return out;
}

std::string to_text(const json::object& object) {
  std::string out;
  write_object(object, out);
  return out;
}

json::value exact_integer(std::int64_t value) {
  if (value >= -kMaxSafeInteger && value <= kMaxSafeInteger) return value;
  return json::string(std::to_string(value));
}

const json::object* object_at(const json::object& object, std::string_view key) {
  const json::value* value = object.if_contains(key);
  return value != nullptr ? value->if_object() : nullptr;
}

std::optional<std::string_view> string_at(const json::object& object, std::string_view key) {
  const json::value* value = object.if_contains(key);
  if (value == nullptr || !value->is_string()) return std::nullopt;
  return value->get_string();
}

std::span<const json::value> array_at(const json::object& object, std::string_view key) {
  const json::value& value = member(object, key);
  return value.is_array() ? as_list(value) : std::span<const json::value>();
}

const json::value& member(const json::object& object, std::string_view key) {
  const json::value* value = object.if_contains(key);
  return value != nullptr ? *value : null_value();
}

const json::value& member(const json::value& value, std::initializer_list<std::string_view> path) {
  const json::value* at = &value;
  for (const std::string_view key : path) {
    at = at->is_object() ? &member(at->get_object(), key) : &null_value();
  }
  return *at;
}

std::span<const json::value> as_list(const json::value& value) {
  if (value.is_array()) return value.get_array();
  return {&value, value.is_null() ? 0U : 1U};
}

}  // namespace labport
