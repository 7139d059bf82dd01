#include "catalogue/derived_fields.h"

#include <algorithm>

namespace labport::catalogue {
namespace {

// Splits "a.b.c" into "a" and "b.c".
std::pair<std::string_view, std::string_view> split_first_key(std::string_view path) {
  const std::size_t dot = path.find('.');
  if (dot == std::string_view::npos) return {path, ""};
  return {path.substr(0, dot), path.substr(dot + 1)};
}

// Appends what `value` holds at `path`, going through every item of each list on the way.
void gather_at(json::value& value, std::string_view path, std::vector<json::value*>& found) {
  if (path.empty()) return found.push_back(&value);
  if (json::array* items = value.if_array()) {
    for (json::value& item : *items) gather_at(item, path, found);
  }
  const auto [key, rest] = split_first_key(path);
  json::value* inner = value.is_object() ? value.get_object().if_contains(key) : nullptr;
  if (inner != nullptr) gather_at(*inner, rest, found);
}

json::value value_at(json::value& entry, std::string_view path) {
  std::vector<json::value*> found;
  gather_at(entry, path, found);
  if (found.size() <= 1) return found.empty() ? json::value() : *found.front();
  json::array values;
  for (const json::value* one : found) {
    std::ranges::copy(as_list(*one), std::back_inserter(values));
  }
  return values;
}

// In a list of objects the first gets the value, so that it is counted once.
void set_at(json::value& holder, std::string_view path, const json::value& value) {
  if (path.empty()) {
    holder = value;
  } else if (holder.is_array() && !holder.get_array().empty()) {
    set_at(holder.get_array().front(), path, value);
  } else {
    const auto [key, rest] = split_first_key(path);
    set_at((holder.is_object() ? holder.get_object() : holder.emplace_object())[key], rest, value);
  }
}

}  // namespace

DerivedFields::DerivedFields(const Schema& schema) {
  for (const Field& field : schema.fields()) {
    const bool is_constant = field.type == "constant_keyword";
    if (!is_constant && field.alias_of.empty()) continue;
    const std::string level = field.level != nullptr ? field.level->name : "";
    const std::size_t start = level.empty() ? 0 : level.size() + 1;
    derivations_.push_back({.level = level,
                            .path = field.name.substr(start),
                            .source = is_constant ? "" : field.alias_of.substr(start),
                            .constant = member(field.options, "value")});
  }
}

void DerivedFields::fill(json::object& document) const {
  if (derivations_.empty()) return;
  json::value whole(std::move(document));
  for (const Derivation& one : derivations_) {
    std::vector<json::value*> entries;
    gather_at(whole, one.level, entries);
    while (!entries.empty()) {
      json::value& entry = *entries.back();
      entries.pop_back();
      if (json::array* items = entry.if_array()) {
        for (json::value& item : *items) entries.push_back(&item);
      }
      if (!entry.is_object()) continue;
      const json::value value = one.source.empty() ? one.constant : value_at(entry, one.source);
      if (!value.is_null()) set_at(entry, one.path, value);
    }
  }
  document = std::move(whole.get_object());
}

}  // namespace labport::catalogue
