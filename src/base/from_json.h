#pragma once

#include <algorithm>

#include "base/json_reflection.h"

namespace labport {

// The inverse of to_json(). It is for JSON that this program wrote, so a value of another shape
// throws.
template <class T>
[[nodiscard]] T from_json(json::value&& value) {
  T result{};
  if constexpr (std::same_as<T, json::object>) {
    result = std::move(value.as_object());
  } else if constexpr (std::same_as<T, bool>) {
    result = value.as_bool();
  } else if constexpr (std::is_arithmetic_v<T>) {
    result = value.to_number<T>();
  } else if constexpr (std::is_enum_v<T>) {
    const std::vector<std::string> names = enum_names<T>();
    result = static_cast<T>(std::ranges::find(names, value.as_string().subview()) - names.begin());
  } else if constexpr (std::same_as<T, std::string>) {
    result = value.as_string().subview();
  } else if constexpr (reflection_detail::kIsA<T, std::optional>) {
    if (!value.is_null()) result = from_json<typename T::value_type>(std::move(value));
  } else if constexpr (reflection_detail::Map<T>) {
    for (auto& member : value.as_object()) {
      result.emplace(member.key(), from_json<typename T::mapped_type>(std::move(member.value())));
    }
  } else if constexpr (reflection_detail::kIsA<T, std::vector>) {
    for (json::value& item : value.as_array()) {
      result.push_back(from_json<typename T::value_type>(std::move(item)));
    }
  } else {
    boost::pfr::for_each_field_with_name(result, [&]<class V>(std::string_view key, V& member) {
      member = from_json<V>(std::move(value.at(key)));
    });
  }
  return result;
}

}  // namespace labport
