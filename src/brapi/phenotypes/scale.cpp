#include "brapi/phenotypes/scale.h"

#include <algorithm>
#include <ranges>

#include "base/dates.h"
#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

constexpr char kCategorySeparator = ':';

// The standard's names, and those that Breedbase and Field Book add.
ScaleType scale_type_of(std::string_view name) {
  if (has_word("numerical numeric counter percent", name)) return ScaleType::numerical;
  if (has_word("nominal categorical qualitative multicat code", name)) return ScaleType::nominal;
  if (name == "ordinal") return ScaleType::ordinal;
  return name == "date" ? ScaleType::date : ScaleType::other;
}

// Version 2.1 renamed the limits, and made them strings.
std::optional<double> limit_of(const json::value& valid, std::string_view name,
                               std::string_view old_name) {
  return number_of(member(valid, {name})).or_else([&] {
    return number_of(member(valid, {old_name}));
  });
}

// A category is an object with a value and a label, or one text. Breedbase and version 1 of the
// standard write both parts in one text, as "1=white".
Category category_of(const json::value& entry) {
  const std::string label(trim(text_of(member(entry, {"label"}))));
  std::string value(trim(text_of(entry.is_object() ? member(entry, {"value"}) : entry)));
  if (value.empty()) value = label;
  const std::size_t sign = value.find('=');
  const bool joined = (label.empty() || label == value) && sign != std::string::npos && sign > 0 &&
                      value[sign - 1] != '<' && value[sign - 1] != '>';
  if (!joined) return {.value = value, .label = label == value ? "" : label};
  return {.value = std::string(trim(std::string_view(value).substr(0, sign))),
          .label = std::string(trim(std::string_view(value).substr(sign + 1)))};
}

std::string list_of_categories(const std::vector<Category>& categories) {
  constexpr std::size_t kMaxBytes = 300;
  std::vector<std::string> names;
  names.reserve(categories.size());
  for (const Category& one : categories)
    names.push_back(one.label.empty() ? one.value : fmt::format("{} ({})", one.value, one.label));
  return shorten(join(names, ", "), kMaxBytes);
}

}  // namespace

Scale Scale::of(const json::object& variable) {
  const json::value& record = member(variable, "scale");
  const json::value& valid = member(record, {"validValues"});
  const std::string type = to_lower(trim(text_of(member(record, {"dataType"}))));
  Scale scale{.type = scale_type_of(type),
              .minimum = limit_of(valid, "minimumValue", "min"),
              .maximum = limit_of(valid, "maximumValue", "max"),
              .several_categories = type == "multicat" || type == "categorical"};
  // Servers write 0 for both where there are no limits.
  if (scale.minimum == 0.0 && scale.maximum == 0.0) scale.minimum = scale.maximum = std::nullopt;
  for (const json::value& entry : as_list(member(valid, {"categories"}))) {
    Category one = category_of(entry);
    if (!one.value.empty()) scale.categories.push_back(std::move(one));
  }
  return scale;
}

const Category* Scale::category(std::string_view value) const {
  value = trim(value);
  auto found = std::ranges::find(categories, value, &Category::value);
  if (found != categories.end()) return &*found;
  const std::optional<double> number = parse_finite(value);
  found = std::ranges::find_if(categories, [&](const Category& one) {
    return number ? parse_finite(one.value) == number : value == one.value + '=' + one.label;
  });
  return found == categories.end() ? nullptr : &*found;
}

std::optional<std::string> Scale::violation(std::string_view value) const {
  const auto is_category = [&](auto part) { return category(std::string_view(part)) != nullptr; };
  if (is_category(value)) return std::nullopt;
  if (!categories.empty() && type != ScaleType::numerical) {
    if (several_categories && !value.empty() &&
        std::ranges::all_of(value | std::views::split(kCategorySeparator), is_category)) {
      return std::nullopt;
    }
    return fmt::format("{} is not one of the scale's categories{}: {}.", quote(value),
                       several_categories ? ", nor several joined by colons" : "",
                       list_of_categories(categories));
  }
  if (type == ScaleType::date) {
    if (trim(value).size() >= kDayLength && parse_iso_date(trim(value))) return std::nullopt;
    return fmt::format("{} is not a date, such as 2024-07-31.", quote(value));
  }
  const std::optional<double> number = parse_finite(value);
  if (!number) {
    if (type != ScaleType::numerical && !minimum && !maximum) return std::nullopt;
    return fmt::format("{} is not a number, which the scale needs.", quote(value));
  }
  if (minimum && *number < *minimum)
    return fmt::format("{} is below the scale's minimum, {}.", trim(value), *minimum);
  if (maximum && *number > *maximum)
    return fmt::format("{} is above the scale's maximum, {}.", trim(value), *maximum);
  return std::nullopt;
}

}  // namespace labport::brapi
