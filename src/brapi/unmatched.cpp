#include "brapi/unmatched.h"

#include <ranges>

#include "base/text.h"
#include "brapi/fields.h"

namespace labport::brapi {
namespace {

std::string comparable(const std::string& text, Match match) {
  return match == Match::id ? text : to_lower(trim(text));
}

}  // namespace

UnmatchedValues::UnmatchedValues(const Filters& filters) {
  for (const Filter& filter : filters) {
    if (filter.spec == nullptr || filter.values.size() < 2) continue;
    const Match match = filter.spec->match;
    if (match != Match::id && match != Match::name && match != Match::season) continue;
    Awaited& awaited = awaited_.emplace_back(filter.spec);
    for (const std::string& value : filter.values) {
      const bool is_pattern = match != Match::id && value.contains('*');
      if (!is_pattern) awaited.values.emplace(comparable(value, match), value);
    }
  }
}

void UnmatchedValues::see(const json::object& row) {
  any_row_ = true;
  for (auto& [spec, values] : awaited_) {
    if (values.empty()) continue;
    const std::vector<std::string> texts = texts_at(row, spec->seen);
    if (texts.empty()) values.clear();
    for (const std::string& text : texts) {
      const std::string shown = comparable(text, spec->match);
      values.erase(shown);
      if (spec->match != Match::id) values.erase(shown.substr(0, shown.rfind('|')));
    }
  }
}

void UnmatchedValues::report(Caveats& caveats) const {
  if (!any_row_ || caveats.truncated()) return;
  for (const auto& [spec, values] : awaited_) {
    if (values.empty()) continue;
    caveats.warn(
        no_row_has(spec->key, values | std::views::values | std::ranges::to<std::vector>()));
  }
}

std::string no_row_has(std::string_view key, std::vector<std::string> values) {
  constexpr std::size_t kMostNamed = 10;
  const std::size_t count = values.size();
  values.resize(std::min(count, kMostNamed));
  for (std::string& value : values) value = quote(value);
  return fmt::format("No row has these {}: {}{}. Check their spelling.", key, join(values, ", "),
                     count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : "");
}

}  // namespace labport::brapi
