#include "brapi/phenotypes/scaled_value.h"

#include <algorithm>

#include "base/text.h"

namespace labport::brapi {
namespace {

const Category* category_by_value_or_label(const Scale& scale, std::string_view text) {
  if (scale.categories.empty()) return nullptr;
  if (const Category* named = scale.category(text)) return named;
  const std::string word = to_lower(trim(text));
  const auto found = std::ranges::find_if(scale.categories, [&](const Category& one) {
    return to_lower(one.value) == word || to_lower(one.label) == word;
  });
  return found != scale.categories.end() ? &*found : nullptr;
}

}  // namespace

ScaledValue ScaledValue::of(const std::optional<std::string>& value, const Scale& scale) {
  if (!value) return {};
  // Dates are spelt in many ways, and have no mean whichever it is.
  if (scale.type == ScaleType::date) return {.kind = Kind::text, .text = *value};
  const Category* category = category_by_value_or_label(scale, *value);
  const std::string_view text = category != nullptr ? category->value : *value;
  const std::optional<double> number = parse_finite(text);
  const bool enumerated = !scale.categories.empty() && scale.type != ScaleType::numerical;
  const bool bounded = number && (scale.minimum || scale.maximum);
  if ((enumerated || bounded) && scale.violation(text))
    return {.kind = Kind::off_scale, .text = text};
  if (!number || scale.type == ScaleType::nominal) return {.kind = Kind::text, .text = text};
  return {.kind = Kind::number, .number = *number, .text = text};
}

void ValueCounts::add(const ScaledValue& value) {
  switch (value.kind) {
    case ScaledValue::Kind::missing:
      ++missing;
      break;
    case ScaledValue::Kind::number:
      ++numbers;
      break;
    case ScaledValue::Kind::text:
      if (texts++ == 0) example_text = value.text;
      break;
    case ScaledValue::Kind::off_scale:
      if (off_scale++ == 0) example_off_scale = value.text;
      break;
  }
}

void ValueCounts::report(std::string_view variable, const Scale& scale,
                         const std::vector<std::string>& columns, Caveats& caveats) const {
  if (off_scale > 0) {
    caveats.add(
        {.kind = "values_off_scale",
         .text = fmt::format("{} values of {} are off its scale, and count in no figure. {}",
                             off_scale, variable, scale.violation(example_off_scale).value_or("")),
         .columns = columns});
  }
  if (texts > 0 && numbers > 0) {
    caveats.add(
        {.kind = "values_not_numbers",
         .text = fmt::format("{} values of {} are not numbers, such as {}, and count in no figure.",
                             texts, variable, quote(example_text)),
         .columns = columns});
  }
  if (numbers > 0 && scale.type == ScaleType::other && !scale.categories.empty()) {
    caveats.add({.kind = "untyped_categories",
                 .text = fmt::format("{} has categories, and the server does not say whether they "
                                     "are ordered. Their codes are taken as numbers, whose mean is "
                                     "meaningless if they only name kinds, such as colours.",
                                     variable),
                 .columns = columns});
  }
  if (texts > 0 && scale.type == ScaleType::nominal && parse_finite(example_text)) {
    caveats.add({.kind = "nominal_codes",
                 .text = fmt::format("{} is nominal: its values are codes, which have no mean, and "
                                     "are given only as text.",
                                     variable),
                 .columns = columns});
  }
}

}  // namespace labport::brapi
