#include "brapi/query/filters.h"

#include <algorithm>
#include <set>

#include "base/dates.h"
#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// The standard wants a time. A bare date becomes the start of that day, or its end in an upper
// bound.
std::string as_time(const std::string& text, MatchKind match) {
  if (text.size() != kDayLength || !parse_iso_date(text)) return text;
  return text + (match == MatchKind::not_before ? "T00:00:00Z" : "T23:59:59.999Z");
}

Filter filter_of(const FilterSpec* spec, std::string_view key, const json::value& given) {
  Filter filter{
      .key = std::string(spec != nullptr ? spec->key : key), .spec = spec, .given = given};
  const MatchKind match = filter.spec != nullptr ? filter.spec->match : MatchKind::id;
  std::set<std::string> seen;
  for (const json::value& value : as_list(given)) {
    std::string text = value.is_structured() ? to_text(value) : text_of(value);
    if (match == MatchKind::not_before || match == MatchKind::not_after)
      text = as_time(text, match);
    // A blank in a list matches nothing, and must not widen the search.
    if ((!text.empty() || given.is_array()) && seen.insert(text).second)
      filter.values.push_back(std::move(text));
  }
  return filter;
}

}  // namespace

Filter* find_filter(Filters& filters, std::string_view key) {
  const auto found = std::ranges::find(filters, key, &Filter::key);
  return found != filters.end() ? &*found : nullptr;
}

bool is_option(std::string_view key) {
  return key.starts_with("include") ||
         has_word("sortBy sortOrder expandHomozygotes sepPhased sepUnphased unknownString", key);
}

Filters read_filters(const EntitySpec& entity, const std::vector<FilterArgument>& arguments,
                     const json::object& extra, Caveats& caveats) {
  Filters filters;
  for (const auto& [spec, value] : arguments) {
    Filter filter = filter_of(spec, spec->key, value);
    if (!filter.values.empty()) filters.push_back(std::move(filter));
  }
  for (const auto& [key, given] : extra) {
    Filter filter = filter_of(entity.filter(key), key, given);
    if (filter.values.empty()) continue;
    if (has_word("page pageSize pageToken", key)) {
      caveats.warn(fmt::format(
          "extraFilters.{} was not used, as every page is fetched. brapi_raw_get gives one page.",
          std::string_view(key)));
    } else if (find_filter(filters, filter.key) != nullptr) {
      caveats.warn(
          fmt::format("extraFilters.{} was overridden by another argument for the same filter.",
                      std::string_view(key)));
    } else {
      filters.push_back(std::move(filter));
    }
  }
  return filters;
}

}  // namespace labport::brapi
