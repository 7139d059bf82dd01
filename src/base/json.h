// JSON text in and out, and look-ups that tolerate a value of the wrong type.
#pragma once

#include <boost/json/value.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace labport {

inline constexpr std::size_t kDefaultJsonDepth = 128;

// The largest integer that a client which reads numbers as doubles keeps exactly.
inline constexpr std::int64_t kMaxSafeInteger = (std::int64_t{1} << 53) - 1;

// Numbers are read to the nearest double. Fails with `invalid_json`.
[[nodiscard]] Result<json::value> parse_json(std::string_view text,
                                             std::size_t max_depth = kDefaultJsonDepth,
                                             json::storage_ptr storage = {});

// One line of valid JSON, whatever the value holds: bytes that are not UTF-8 become U+FFFD, and
// non-finite doubles the strings "NaN", "Infinity" and "-Infinity". Doubles take the shortest form
// that reads back exactly (136.25, where Boost.JSON writes 1.3625E2).
[[nodiscard]] std::string to_text(const json::value& value);
[[nodiscard]] std::string to_text(const json::object& object);

// A string itself, or the JSON text of any other value.
[[nodiscard]] std::string scalar_text(const json::value& value);

// `value` as a number where every client keeps it exactly, else as a decimal string.
[[nodiscard]] json::value exact_integer(std::int64_t value);

// Null, or nothing, when the key is absent or of another type.
[[nodiscard]] const json::object* object_at(const json::object& object, std::string_view key);
[[nodiscard]] std::optional<std::string_view> string_at(const json::object& object,
                                                        std::string_view key);
[[nodiscard]] std::span<const json::value> array_at(const json::object& object,
                                                    std::string_view key);
[[nodiscard]] const json::value& member(const json::object& object, std::string_view key);
// The same through several objects, as in {"hits", "total"}.
[[nodiscard]] const json::value& member(const json::value& value,
                                        std::initializer_list<std::string_view> path);

// The string at such a path, or "". It refers to `value`.
[[nodiscard]] std::string_view text_in(const json::value& value,
                                       std::initializer_list<std::string_view> path = {});

// A list's items, none for null, or any other value alone.
[[nodiscard]] std::span<const json::value> as_list(const json::value& value);

}  // namespace labport
