#include "brapi/query/unmatched_values.h"

#include <ranges>

#include "base/text.h"
#include "brapi/connection/dialect.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

std::string comparable(const std::string& text, MatchKind match) {
  return match == MatchKind::id ? text : to_lower(trim(text));
}

}  // namespace

UnmatchedValues::UnmatchedValues(const Filters& filters) {
  for (const Filter& filter : filters) {
    if (filter.spec == nullptr || filter.values.size() < 2) continue;
    const MatchKind match = filter.spec->match;
    if (match != MatchKind::id && match != MatchKind::name && match != MatchKind::season) continue;
    PendingValues& pending = pending_.emplace_back(filter.spec);
    for (const std::string& value : filter.values) {
      const bool is_pattern = match != MatchKind::id && value.contains('*');
      if (!is_pattern) pending.values.emplace(comparable(value, match), value);
    }
  }
}

void UnmatchedValues::add_row(const json::object& row) {
  any_row_ = true;
  for (auto& [spec, values] : pending_) {
    if (values.empty()) continue;
    const std::vector<std::string> texts = texts_at(row, spec->row_paths);
    if (texts.empty()) values.clear();
    for (const std::string& text : texts) {
      const std::string shown = comparable(text, spec->match);
      values.erase(shown);
      if (spec->match != MatchKind::id) values.erase(without_ontology_term(shown));
    }
  }
}

void UnmatchedValues::report(Caveats& caveats) const {
  if (!any_row_ || caveats.incomplete()) return;
  for (const auto& [spec, values] : pending_) {
    if (values.empty()) continue;
    caveats.warn(unmatched_values_warning(
        spec->key, values | std::views::values | std::ranges::to<std::vector>()));
  }
}

std::string unmatched_values_warning(std::string_view key, const std::vector<std::string>& values) {
  constexpr std::size_t kMostNamed = 10;
  return fmt::format("No row has these {}: {}. Check their spelling.", key,
                     quote_first_few(values, kMostNamed));
}

}  // namespace labport::brapi
