// Finds units or variables by the names that people give them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/json.h"

namespace labport::brapi {

// How a name was matched, from the surest way to the least sure.
enum class NameMatch : std::uint8_t {
  exact,
  without_term,  // The name without the ontology term that ends it.
  any_case,      // Either of those, in other letter case.
  other_name,    // A synonym, the term alone, the id, or the whole name as a column's.
};

inline constexpr std::array kNameMatches{NameMatch::exact, NameMatch::without_term,
                                         NameMatch::any_case, NameMatch::other_name};

class NameIndex {
 public:
  // A unit is not found by its id: a plot's number could be the id of another plot.
  void add_unit(const json::object& unit);
  void add_variable(const json::object& variable);

  // The ids of all that `name` matches in that way. Spaces around a name do not count.
  [[nodiscard]] const std::set<std::string>& find(std::string_view name, NameMatch how) const;

  // The same, by the surest way that matches any.
  [[nodiscard]] const std::set<std::string>& find(std::string_view name) const;

  // The server's name for `id`. Null if no such id was added.
  [[nodiscard]] const std::string* name_of(const std::string& id) const;

  [[nodiscard]] std::size_t size() const { return names_.size(); }

 private:
  void add(const std::string& id, std::string_view name, NameMatch how);

  std::map<std::string, std::string> names_;
  std::map<std::pair<NameMatch, std::string>, std::set<std::string>> ids_;
};

}  // namespace labport::brapi
