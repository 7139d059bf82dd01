#include "base/json.h"

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>
#include <cstring>

#include "base/reasons.h"
#include "base/text.h"

namespace labport {
namespace {

using namespace std::string_view_literals;

// Most messages fit it, and so cost one allocation of the right size.
using TextBuffer = fmt::basic_memory_buffer<char, 4096>;

void write(const json::value& value, TextBuffer& out);

// A tool's result is sent as JSON and again as a string, so quotation marks are common. The library
// takes over from the first byte that needs more than a backslash.
void write_escaped(std::string_view text, TextBuffer& out) {
  static constexpr auto kWidth = [] {
    std::array<std::uint8_t, 256> width{};
    for (std::size_t c = ' '; c <= '~'; ++c) width[c] = c == '"' || c == '\\' ? 2 : 1;
    return width;
  }();
  const std::size_t start = out.size();
  out.resize(start + (2 * text.size()) + 1);
  char* end = out.data() + start;
  *end++ = '"';
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    const std::size_t width = kWidth[static_cast<unsigned char>(c)];
    if (width == 0) break;
    // A plain byte overwrites its backslash, which costs less than a mispredicted branch.
    *end = '\\';
    end += width;
    end[-1] = c;
  }
  out.resize(static_cast<std::size_t>(end - out.data()));
  if (text.empty()) return out.push_back('"');
  std::string rest(text);
  replace_invalid_utf8(rest);
  out.append(std::string_view(json::serialize(json::string_view(rest))).substr(1));
}

// Whether all eight bytes are ASCII that JSON takes as it is.
bool is_plain(std::uint64_t word) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  // Among ASCII bytes, a subtraction sets a top bit only if one of them is too small for it.
  const std::uint64_t controls = word - (kOnes * ' ');
  const std::uint64_t quotes = (word ^ (kOnes * '"')) - kOnes;
  const std::uint64_t backslashes = (word ^ (kOnes * '\\')) - kOnes;
  return ((word | controls | quotes | backslashes) & (kOnes << 7U)) == 0;
}

// Most strings need no escape, and are checked and copied a word at a time.
void write_string(std::string_view text, TextBuffer& out) {
  std::uint64_t word = 0;
  if (text.size() < sizeof word) return write_escaped(text, out);
  const std::size_t start = out.size();
  out.reserve(start + text.size() + 2);
  char* const quoted = out.data() + start;
  for (std::size_t next = 0; next < text.size(); next += sizeof word) {
    const std::size_t at = std::min(next, text.size() - sizeof word);  // The last two may overlap.
    std::memcpy(&word, &text[at], sizeof word);
    if (!is_plain(word)) return write_escaped(text, out);
    std::memcpy(quoted + 1 + at, &word, sizeof word);
  }
  quoted[0] = quoted[text.size() + 1] = '"';
  out.resize(start + text.size() + 2);
}

void write_double(double number, TextBuffer& out) {
  if (std::isnan(number)) return write_string("NaN", out);
  if (std::isinf(number)) return write_string(number > 0 ? "Infinity" : "-Infinity", out);
  const std::size_t start = out.size();
  fmt::format_to(fmt::appender(out), "{}", number);
  const std::string_view digits(out.data() + start, out.size() - start);
  // Typed clients tell 2.0 from 2.
  if (digits.find_first_of(".e") == std::string_view::npos) out.append(".0"sv);
}

void write_integer(const fmt::format_int& digits, TextBuffer& out) {
  out.append(std::string_view(digits.data(), digits.size()));
}

void write_object(const json::object& object, TextBuffer& out) {
  out.push_back('{');
  for (const auto& member : object) {
    if (&member != object.begin()) out.push_back(',');
    write_string(member.key(), out);
    out.push_back(':');
    write(member.value(), out);
  }
  out.push_back('}');
}

void write_array(const json::array& array, TextBuffer& out) {
  out.push_back('[');
  for (const auto& item : array) {
    if (&item != array.begin()) out.push_back(',');
    write(item, out);
  }
  out.push_back(']');
}

void write(const json::value& value, TextBuffer& out) {
  switch (value.kind()) {
    case json::kind::object:
      return write_object(value.get_object(), out);
    case json::kind::array:
      return write_array(value.get_array(), out);
    case json::kind::string:
      return write_string(value.get_string(), out);
    case json::kind::double_:
      return write_double(value.get_double(), out);
    case json::kind::int64:
      return write_integer(fmt::format_int(value.get_int64()), out);
    case json::kind::uint64:
      return write_integer(fmt::format_int(value.get_uint64()), out);
    case json::kind::bool_:
      return out.append(value.get_bool() ? "true"sv : "false"sv);
    case json::kind::null:
      return out.append("null"sv);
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
  TextBuffer out;
  write(value, out);
  return fmt::to_string(out);
}

std::string to_text(const json::object& object) {
  TextBuffer out;
  write_object(object, out);
  return fmt::to_string(out);
}

std::string scalar_text(const json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : to_text(value);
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

std::string_view text_in(const json::value& value, std::initializer_list<std::string_view> path) {
  const json::string* text = member(value, path).if_string();
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

std::span<const json::value> as_list(const json::value& value) {
  if (value.is_array()) return value.get_array();
  return {&value, value.is_null() ? 0U : 1U};
}

}  // namespace labport
