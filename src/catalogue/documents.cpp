#include "catalogue/documents.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "catalogue/values.h"

namespace labport::catalogue {
namespace {

Selection& children_of(Selection& root, const Field* field) {
  if (field == nullptr) return root;
  Selection& siblings = children_of(root, field->parent);
  const auto found = std::ranges::find(siblings, field, &SelectedField::field);
  return (found != siblings.end() ? *found : siblings.emplace_back(field)).children;
}

bool is_path(std::string_view key) {
  return key.contains('.') && !key.starts_with('.') && !key.ends_with('.') && !key.contains("..");
}

// Two values for one path make a list, as they would in an index.
void put(json::object& into, std::string_view path, json::value value) {
  if (is_path(path)) {
    const std::size_t dot = path.find('.');
    json::object inner(into.storage());
    put(inner, path.substr(dot + 1), std::move(value));
    return put(into, path.substr(0, dot), std::move(inner));
  }
  json::value& slot = into[path];
  if (slot.is_null()) {
    slot = std::move(value);
  } else if (slot.is_object() && value.is_object()) {
    for (auto& entry : value.get_object()) put(slot.get_object(), entry.key(), entry.value());
  } else if (!value.is_null()) {
    json::array both(into.storage());
    both.push_back(std::move(slot));
    both.push_back(std::move(value));
    slot = std::move(both);
  }
}

json::value as_field_type(const Field& field, const json::value& value) {
  if (value.is_null() || value.is_structured()) return value;
  if (field.kind == FieldKind::keyword || field.kind == FieldKind::text)
    return json::string(scalar_text(value));
  if (!value.is_string() || field.kind == FieldKind::date || field.kind == FieldKind::other)
    return value;
  if (field.kind == FieldKind::boolean) return value == "true";
  if (const auto whole = parse_integer(value.get_string())) return *whole;
  const auto number = parse_finite(value.get_string());
  return number ? json::value(*number) : json::value();
}

json::value hit_value(const SelectedField& chosen, const json::value& value) {
  const Field& field = *chosen.field;
  if (value.is_array()) {
    json::array items;
    for (const json::value& item : value.get_array()) items.push_back(hit_value(chosen, item));
    return items;
  }
  if (!field.is_container()) return as_field_type(field, value);
  return value.is_object() ? as_hit(value.get_object(), chosen.children) : json::value();
}

}  // namespace

Selection select(std::span<const Field* const> leaves) {
  Selection root;
  for (const Field* leaf : leaves) children_of(root, leaf);
  return root;
}

bool is_plain_word(std::string_view key) {
  const auto is_allowed = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  return !key.empty() && !key.starts_with('-') && !key.ends_with('-') &&
         !key.contains(kStoredDot) && std::ranges::all_of(key, is_allowed);
}

bool reads_as_path(std::string_view key) {
  return std::ranges::all_of(std::views::split(key, '.'), [](const auto& part) {
    const std::string_view word(part);
    return is_plain_word(word) && !parse_integer(word);
  });
}

void keep_dots_in_names(json::value& document) {
  if (json::array* items = document.if_array()) std::ranges::for_each(*items, keep_dots_in_names);
  json::object* object = document.if_object();
  if (object == nullptr) return;
  const auto has_own_dots = [](std::string_view key) {
    return key.contains('.') && !reads_as_path(key);
  };
  bool renames = false;
  for (auto& entry : *object) {
    if (entry.value().is_structured()) keep_dots_in_names(entry.value());
    renames = renames || has_own_dots(entry.key());
  }
  if (!renames) return;
  json::object renamed(object->storage());
  for (auto& entry : *object) {
    const std::string_view key = entry.key();
    renamed[has_own_dots(key) ? with_stored_dots(key) : std::string(key)] =
        std::move(entry.value());
  }
  *object = std::move(renamed);
}

void normalize_document(json::value& document) {
  if (document.is_double() && std::isnan(document.get_double())) document = nullptr;
  if (json::array* items = document.if_array()) std::ranges::for_each(*items, normalize_document);
  json::object* object = document.if_object();
  if (object == nullptr) return;
  bool has_paths = false;
  for (auto& entry : *object) {
    if (entry.value().is_structured() || entry.value().is_double())
      normalize_document(entry.value());
    has_paths = has_paths || is_path(entry.key());
  }
  if (!has_paths) return;
  json::object expanded(object->storage());
  for (auto& entry : *object) put(expanded, entry.key(), std::move(entry.value()));
  *object = std::move(expanded);
}

json::object as_hit(const json::object& document, const Selection& selection) {
  json::object hit;
  for (const SelectedField& chosen : selection) {
    const Field& field = *chosen.field;
    json::value value = hit_value(chosen, member(document, field.key()));
    const bool is_list = field.kind == FieldKind::nested || field.is_array == true;
    // Arranger shows an explicit null in a declared list as [null].
    const bool has_item = !value.is_null() || (field.declared_array && !field.is_container() &&
                                               document.contains(field.key()));
    json::value& slot = hit[hit_key(field)];
    if (is_list && has_item && !value.is_array()) {
      slot.emplace_array().push_back(std::move(value));
    } else {
      slot = std::move(value);
    }
  }
  return hit;
}

void flatten(const json::value& value, std::vector<const json::value*>& values) {
  if (!value.is_array()) {
    if (!value.is_null()) values.push_back(&value);
    return;
  }
  for (const json::value& item : value.get_array()) flatten(item, values);
}

}  // namespace labport::catalogue
