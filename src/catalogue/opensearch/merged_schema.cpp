#include "catalogue/opensearch/merged_schema.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>

#include "base/json.h"
#include "base/text.h"

namespace labport::catalogue {
namespace {

// One field, as each index that has it maps it.
using FieldVersions = std::vector<std::pair<std::string_view, const Field*>>;

bool counts_seconds(const Field& field) {
  return string_at(field.options, "format").value_or("").contains("epoch_second");
}

// Whether one query means the same on both.
bool mapped_alike(const Field& a, const Field& b) {
  const auto same_option = [&](std::string_view name) {
    return member(a.options, name) == member(b.options, name);
  };
  return (a.type == b.type || (a.kind == FieldKind::text && b.kind == FieldKind::text)) &&
         a.keyword_subfield == b.keyword_subfield && same_option("normalizer") &&
         same_option("scaling_factor") && counts_seconds(a) == counts_seconds(b);
}

std::pair<std::string_view, IndexAgreement> common_type(const FieldVersions& versions) {
  const auto fields = versions | std::views::values;
  const auto all_are = [&](std::initializer_list<FieldKind> kinds) {
    return std::ranges::all_of(
        fields, [&](const Field* one) { return std::ranges::contains(kinds, one->kind); });
  };
  if (all_are({FieldKind::object, FieldKind::nested})) return {"nested", IndexAgreement::different};
  if (std::ranges::any_of(fields, &Field::is_container))
    return {"conflict", IndexAgreement::different};
  if (all_are({FieldKind::integer, FieldKind::real})) {
    // A cluster cannot sort unsigned numbers among others.
    const bool is_unsigned = std::ranges::contains(fields, "unsigned_long", &Field::type);
    return {all_are({FieldKind::integer}) ? "long" : "double",
            is_unsigned ? IndexAgreement::different : IndexAgreement::widened};
  }
  // A bare number would be seconds in one index and milliseconds in another.
  const bool one_unit = std::ranges::all_of(fields, [&](const Field* one) {
    return counts_seconds(*one) == counts_seconds(*fields.front());
  });
  if (all_are({FieldKind::date}) && one_unit) return {"date", IndexAgreement::widened};
  return {"keyword", IndexAgreement::different};
}

double largest_of_type(const Field* field) {
  if (field->type == "byte") return std::numeric_limits<std::int8_t>::max();
  if (field->type == "short" || field->type == "half_float")
    return std::numeric_limits<std::int16_t>::max();
  if (field->type == "integer") return std::numeric_limits<std::int32_t>::max();
  constexpr double kYear2262 = 9.2e12;
  return field->has_nanoseconds() ? kYear2262 : kMaxSafeInteger;
}

void warn_of_differing_types(const Field& merged, const FieldVersions& versions, Caveats& caveats) {
  std::set<std::string_view> types;
  std::vector<std::string> examples;
  for (const auto& [index, field] : versions) {
    if (types.insert(field->type).second)
      examples.push_back(fmt::format("{} in {}", field->type, index));
  }
  if (types.size() == 1 && types.contains(merged.type)) return;
  caveats.add({.kind = "types_differ_by_index",
               .text = fmt::format("The indices map {} differently ({}), so it {}.", merged.name,
                                   join(examples, ", "),
                                   merged.type == "conflict" ? "can be shown but not searched"
                                                             : "is read as " + merged.type),
               .columns = {merged.name}});
}

Field merged_field(const FieldVersions& versions, Caveats& caveats) {
  Field merged = *versions.front().second;
  bool alike = true;
  for (const Field* other : versions | std::views::values) {
    alike = alike && mapped_alike(merged, *other);
    if (other->longest_in_subfield) {
      merged.longest_in_subfield =
          std::min(merged.longest_in_subfield.value_or(SIZE_MAX), *other->longest_in_subfield);
    }
  }
  if (alike) return merged;
  std::tie(merged.type, merged.agreement) = common_type(versions);
  const json::value format = member(merged.options, "format");
  merged.options.clear();
  if (merged.type == "date" && format.is_string()) merged.options["format"] = format;
  if (merged.agreement == IndexAgreement::widened) {
    const double most =
        std::ranges::min(versions | std::views::values | std::views::transform(largest_of_type));
    merged.range_of_every_index.emplace(merged.type == "date" ? 0 : -most, most);
  }
  warn_of_differing_types(merged, versions, caveats);
  return merged;
}

}  // namespace

Schema merged_schema(const std::map<std::string, Schema>& by_index, Caveats& caveats) {
  std::vector<std::string_view> names;  // Each container comes before its fields.
  std::map<std::string_view, FieldVersions> versions;
  for (const auto& [index, schema] : by_index) {
    for (const Field& field : schema.fields()) {
      FieldVersions& known = versions[field.name];
      if (known.empty()) names.emplace_back(field.name);
      known.emplace_back(index, &field);
    }
  }
  Schema merged;
  for (const std::string_view name : names) {
    const Field* own_parent = versions[name].front().second->parent;
    const Field* parent = own_parent != nullptr ? merged.find(own_parent->name) : nullptr;
    if (own_parent != nullptr && (parent == nullptr || !parent->is_container())) continue;
    Field& field = merged.add(merged_field(versions[name], caveats));
    if (parent != nullptr && parent->agreement == IndexAgreement::different) {
      field.agreement = IndexAgreement::different;
    }
  }
  return merged;
}

}  // namespace labport::catalogue
