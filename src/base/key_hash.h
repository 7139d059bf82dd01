#pragma once

#include <boost/container_hash/hash.hpp>
#include <string_view>

namespace labport {

// Lets a map of strings be searched with a view.
struct KeyHash : boost::hash<std::string_view> {
  using is_transparent = void;
  using is_avalanching = std::true_type;
};

}  // namespace labport
