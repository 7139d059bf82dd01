// Results as plain structs, from which their JSON and their JSON Schema both follow.
//
//   struct IdPage {
//     std::vector<std::string> ids;
//     std::optional<std::int64_t> next_index;  // Always present; null when empty.
//     Omittable<std::string> notice;           // Left out when empty.
//   };
//
// A member's name is its key. Members may be booleans, numbers, strings, enums declared with
// BOOST_DEFINE_ENUM_CLASS, Boost.JSON values, maps from strings, ranges and other such structs.
#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <boost/json/value.hpp>
#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core_name.hpp>
#include <boost/pfr/tuple_size.hpp>
#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace labport {

template <class T>
struct Omittable : std::optional<T> {
  using std::optional<T>::optional;
  Omittable(std::optional<T> value)  // NOLINT(*-explicit-*): used wherever an optional is.
      : std::optional<T>(std::move(value)) {}
};

// A struct, or an optional one, whose keys join those of the struct that holds it.
template <class T>
struct Inline {
  T fields;
};

// A member that is in neither the JSON nor the schema.
template <class T>
struct Unreported {
  T value{};
};

// The list, or no key at all when it is empty.
template <class T>
[[nodiscard]] Omittable<std::vector<T>> unless_empty(std::vector<T> list) {
  if (list.empty()) return {};
  return list;
}

template <class Enum>
[[nodiscard]] std::string_view enum_name(Enum value) {
  return boost::describe::enum_to_string(value, "");
}

// In the order declared, which is the order of their values.
template <class Enum>
[[nodiscard]] std::vector<std::string> enum_names() {
  std::vector<std::string> names;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto enumerator) { names.emplace_back(enumerator.name); });
  return names;
}

namespace reflection_detail {

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIsA<Template<Args...>, Template> = true;

template <class T>
concept Text = std::convertible_to<T, std::string_view> && !std::same_as<T, json::value>;
template <class T>
concept Map = requires { typename T::mapped_type; };

// Gathers the schema of one struct.
class ObjectSchema {
 public:
  void add(std::string_view key, json::object schema, bool required);
  [[nodiscard]] json::object finish() &&;

 private:
  json::object properties_;
  json::array required_;
};

[[nodiscard]] json::object typed(std::string_view type);
[[nodiscard]] json::object typed(std::string_view type, std::string_view key, json::value value);
[[nodiscard]] json::object nullable(json::object schema);
[[nodiscard]] json::object one_of(const std::vector<std::string>& names);

}  // namespace reflection_detail

template <class T>
[[nodiscard]] json::value to_json(const T& value, const json::storage_ptr& storage = {});

template <class T>
[[nodiscard]] json::object schema_of();

namespace reflection_detail {

template <class Struct>
void write_members(const Struct& from, json::object& to);

template <class Struct>
void write_members(const std::optional<Struct>& from, json::object& to) {
  if (from) write_members(*from, to);
}

template <class Struct>
void write_members(const Struct& from, json::object& to) {
  boost::pfr::for_each_field_with_name(from, [&]<class T>(std::string_view key, const T& member) {
    if constexpr (kIsA<T, Inline>) {
      write_members(member.fields, to);
    } else if constexpr (kIsA<T, Omittable>) {
      if (member) to.insert_or_assign(key, to_json(*member, to.storage()));
    } else if constexpr (!kIsA<T, Unreported>) {
      to.insert_or_assign(key, to_json(member, to.storage()));
    }
  });
}

template <class Struct>
void describe_members(ObjectSchema& schema, bool required) {
  const Struct blank{};
  boost::pfr::for_each_field_with_name(blank, [&]<class T>(std::string_view key, const T& member) {
    if constexpr (kIsA<T, Inline>) {
      using Fields = decltype(member.fields);
      if constexpr (kIsA<Fields, std::optional>) {
        describe_members<typename Fields::value_type>(schema, false);
      } else {
        describe_members<Fields>(schema, required);
      }
    } else if constexpr (kIsA<T, Omittable>) {
      schema.add(key, schema_of<typename T::value_type>(), false);
    } else if constexpr (!kIsA<T, Unreported>) {
      schema.add(key, schema_of<T>(), required);
    }
  });
}

template <class Struct>
json::object struct_schema() {
  // Hosts refuse $ref, so a struct that holds its own kind is a bare object at the second level.
  thread_local bool expanding = false;
  if (std::exchange(expanding, true)) return typed("object");
  ObjectSchema schema;
  describe_members<Struct>(schema, true);
  expanding = false;
  return std::move(schema).finish();
}

}  // namespace reflection_detail

template <class T>
json::value to_json(const T& value, const json::storage_ptr& storage) {
  using namespace reflection_detail;  // NOLINT(google-build-using-namespace)
  if constexpr (std::is_arithmetic_v<T> || std::same_as<T, json::value> ||
                std::same_as<T, json::object>) {
    return json::value(value, storage);
  } else if constexpr (std::is_enum_v<T>) {
    return json::value(enum_name(value), storage);
  } else if constexpr (Text<T>) {
    return json::value(std::string_view(value), storage);
  } else if constexpr (kIsA<T, std::optional>) {
    return value ? to_json(*value, storage) : json::value(storage);
  } else if constexpr (Map<T>) {
    json::object object(storage);
    for (const auto& [key, item] : value) object.insert_or_assign(key, to_json(item, storage));
    return object;
  } else if constexpr (std::ranges::range<T>) {
    json::array array(storage);
    array.reserve(std::ranges::size(value));
    for (const auto& item : value) array.push_back(to_json(item, storage));
    return array;
  } else {
    json::object object(boost::pfr::tuple_size_v<T>, storage);
    write_members(value, object);
    return object;
  }
}

template <class T>
json::object schema_of() {
  using namespace reflection_detail;  // NOLINT(google-build-using-namespace)
  if constexpr (std::same_as<T, json::value>) {
    return {{"description", "Any JSON value."}};
  } else if constexpr (std::same_as<T, json::object>) {
    return typed("object");
  } else if constexpr (std::same_as<T, bool>) {
    return typed("boolean");
  } else if constexpr (std::is_arithmetic_v<T>) {
    return typed(std::integral<T> ? "integer" : "number");
  } else if constexpr (std::is_enum_v<T>) {
    return one_of(enum_names<T>());
  } else if constexpr (Text<T>) {
    return typed("string");
  } else if constexpr (kIsA<T, std::optional>) {
    return nullable(schema_of<typename T::value_type>());
  } else if constexpr (Map<T>) {
    return typed("object", "additionalProperties", schema_of<typename T::mapped_type>());
  } else if constexpr (std::ranges::range<T>) {
    return typed("array", "items", schema_of<std::ranges::range_value_t<T>>());
  } else {
    return struct_schema<T>();
  }
}

}  // namespace labport
