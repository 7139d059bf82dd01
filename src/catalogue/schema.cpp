#include "catalogue/schema.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "base/text.h"
#include "catalogue/reasons.h"

namespace labport::catalogue {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_ascii_word(char c) { return is_digit(c) || is_upper(c) || is_lower(c); }

// "donor-info.5yrStatus" gives "Donor Info 5 Yr Status".
std::string capitalised_words(std::string_view name) {
  std::string words;
  char last = ' ';
  for (const char c : name) {
    const char previous = std::exchange(last, is_ascii_word(c) || !is_ascii({&c, 1}) ? c : ' ');
    if (last == ' ') continue;
    const bool begins =
        previous == ' ' || is_digit(previous) != is_digit(c) || (is_lower(previous) && is_upper(c));
    if (begins && !words.empty()) words += ' ';
    words += begins && is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return words.empty() ? std::string(name) : words;
}

}  // namespace

std::string with_stored_dots(std::string_view key) {
  return boost::replace_all_copy(std::string(key), ".", kStoredDot);
}

std::string with_plain_dots(std::string_view stored) {
  return boost::replace_all_copy(std::string(stored), kStoredDot, ".");
}

std::string_view Field::key() const {
  return std::string_view(stored_name).substr(stored_name.rfind('.') + 1);
}

bool Field::is_ordered() const {
  return kind == FieldKind::integer || kind == FieldKind::real || kind == FieldKind::date;
}

bool Field::is_textual() const {
  return kind == FieldKind::keyword || kind == FieldKind::text || kind == FieldKind::other;
}

std::vector<const Field*> Field::levels() const {
  std::vector<const Field*> chain;
  for (const Field* at = level; at != nullptr; at = at->level) chain.insert(chain.begin(), at);
  return chain;
}

const Field* Field::outermost_level() const {
  const Field* at = level;
  while (at != nullptr && at->level != nullptr) at = at->level;
  return at;
}

bool Field::repeats_in_entry() const {
  for (const Field* at = parent; at != level; at = at->parent) {
    if (at->is_array == true) return true;
  }
  return is_array != false;
}

Field& Schema::add(Field field) {
  if (field.stored_name.empty()) field.stored_name = field.name;
  field.name = with_plain_dots(field.stored_name);
  if (const auto known = by_name_.find(field.name); known != by_name_.end()) return *known->second;
  if (const std::size_t dot = field.stored_name.rfind('.'); dot != std::string::npos) {
    field.parent = &add({.name = field.stored_name.substr(0, dot), .type = "object"});
    field.level = field.parent->kind == FieldKind::nested ? field.parent : field.parent->level;
  }
  field.kind = kind_of_type(field.type);
  field.position = fields_.size();
  if (field.display_name.empty()) field.display_name = capitalised_words(field.name);
  Field& added = fields_.emplace_back(std::move(field));
  by_name_.emplace(added.name, &added);
  return added;
}

const Field* Schema::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : nullptr;
}

Result<const Field*> Schema::field(std::string_view name) const {
  if (const Field* found = find(name)) return found;
  std::vector<std::string> names;
  for (const Field& each : fields_) {
    // People leave out the path, or use the name that they were shown.
    if (with_plain_dots(each.key()) == name || each.display_name == name) {
      return fail(kInvalidQuery, "There is no field {}. Did you mean {}?", quote(name),
                  quote(each.name));
    }
    names.push_back(each.name);
  }
  return fail(kInvalidQuery, "There is no field {}.{}", quote(name), did_you_mean(name, names));
}

Result<const Field*> Schema::leaf(std::string_view name) const {
  const Field* found = TRY(field(name));
  if (!found->is_container()) return found;
  const auto inner = std::ranges::find(fields_, found, &Field::parent);
  return fail(kInvalidQuery, "{} is a container of type {}, with no values of its own.{}",
              quote(name), found->type,
              inner == fields_.end() ? "" : " Name a field in it, such as " + inner->name + ".");
}

FieldKind kind_of_type(std::string_view type) {
  constexpr auto kKinds = std::to_array<std::pair<std::string_view, FieldKind>>({
      {"keyword", FieldKind::keyword},
      {"constant_keyword", FieldKind::keyword},
      {"text", FieldKind::text},
      {"match_only_text", FieldKind::text},
      {"boolean", FieldKind::boolean},
      {"byte", FieldKind::integer},
      {"short", FieldKind::integer},
      {"integer", FieldKind::integer},
      {"long", FieldKind::integer},
      {"unsigned_long", FieldKind::integer},
      {"half_float", FieldKind::real},
      {"scaled_float", FieldKind::real},
      {"float", FieldKind::real},
      {"double", FieldKind::real},
      {"date", FieldKind::date},
      {"date_nanos", FieldKind::date},
      {"object", FieldKind::object},
      {"nested", FieldKind::nested},
  });
  const auto* found =
      std::ranges::find(kKinds, type, &std::pair<std::string_view, FieldKind>::first);
  return found != kKinds.end() ? found->second : FieldKind::other;
}

std::vector<std::string> operators_of(const Field& field) {
  if (field.is_ordered()) return {"in", "not-in", "gt", "gte", "lt", "lte", "between"};
  if (field.kind == FieldKind::keyword || field.kind == FieldKind::boolean) {
    return {"in", "not-in", "some-not-in", "all", "filter"};
  }
  return {"in", "not-in", "filter"};
}

std::string graphql_name(std::string_view key) {
  std::string name = !key.empty() && is_digit(key.front()) ? "_" : "";
  for (const char c : key) {
    const bool continues_character = (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
    if (!continues_character) name += is_ascii_word(c) ? c : '_';
  }
  return name;
}

std::string hit_key(const Field& field) {
  return field.key_as_written ? with_plain_dots(field.key()) : graphql_name(field.key());
}

std::string aggregation_key(const Field& field) {
  const std::string name = boost::replace_all_copy(field.stored_name, ".", "__");
  return field.key_as_written ? with_plain_dots(name) : graphql_name(name);
}

}  // namespace labport::catalogue
