#include "brapi/query/request_plan.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// Once one filter is sent, another that rows show is applied here if it would take more listings.
constexpr std::size_t kFewListings = 50;
constexpr std::size_t kMostListings = 1000;

// The filter's name in a GET on this server. Empty if it cannot be sent that way.
std::string name_in_query(const Dialect& dialect, const EntitySpec& entity, const Filter& filter) {
  if (filter.local || dialect.ignores_filter(entity.name, filter.key)) return "";
  const FilterSpec* spec = filter.spec;
  if (spec == nullptr || dialect.takes_plural_filters(entity.name)) return filter.key;
  if (!dialect.get_takes_any_filter)
    return spec->routes == FilterRoutes::both ? std::string(spec->get) : "";
  return std::string(dialect.name_in_get(entity.name, spec->key, spec->get));
}

bool is_searchable(const Filter& filter) {
  return !filter.local && (filter.spec == nullptr || filter.spec->routes != FilterRoutes::neither);
}

json::value value_in_search(const Filter& filter) {
  if (filter.spec == nullptr) return filter.given;
  const std::string& first = filter.values.front();
  switch (filter.spec->match) {
    case MatchKind::flag:
      return to_lower(first) == "true";
    case MatchKind::not_before:
    case MatchKind::not_after:
      return json::string(first);
    case MatchKind::ends_after:
    case MatchKind::starts_before:
      return parse_json(first).value_or(filter.given);
    default:
      break;
  }
  json::array items;
  for (const std::string& value : filter.values) {
    if (filter.key == "observationLevels") {
      items.emplace_back(json::object{{"levelName", value}});
    } else {
      items.emplace_back(value);
    }
  }
  return items;
}

RequestPlan plan_by_search(const EntitySpec& entity, const Filters& filters) {
  RequestPlan plan{
      .listings = {{.path = fmt::format("/search/{}", entity.name), .by_search = true}}};
  for (const Filter& filter : filters) {
    plan.applied[filter.key] = filter.given;
    if (!is_searchable(filter)) continue;
    plan.listings.front().parameters[filter.key] = value_in_search(filter);
    plan.sent.insert(filter.key);
  }
  return plan;
}

void one_listing_per_value(std::vector<ListRequest>& listings, const std::string& name,
                           const Filter& filter) {
  for (const ListRequest& listing : std::exchange(listings, {})) {
    for (const std::string& value : filter.values)
      listings.emplace_back(listing).parameters[name] = value;
  }
}

Result<RequestPlan> plan_by_get(const Dialect& dialect, const EntitySpec& entity, Filters filters) {
  RequestPlan plan{.listings = {{.path = fmt::format("/{}", entity.name)}}};
  std::ranges::stable_sort(filters, {}, [](const Filter& filter) { return filter.values.size(); });
  std::vector<std::string> ignored;
  bool narrowed = false;
  for (const Filter& filter : filters) {
    const std::string name = name_in_query(dialect, entity, filter);
    const std::size_t count = plan.listings.size() * filter.values.size();
    const bool shown = filter.spec != nullptr && !filter.spec->row_paths.empty();
    if (dialect.ignores_filter(entity.name, filter.key)) ignored.push_back(filter.key);
    if (name.empty() || (shown && count > (narrowed ? kFewListings : kMostListings))) {
      plan.applied[filter.key] = filter.given;
      continue;
    }
    if (filter.spec == nullptr) {
      for (ListRequest& listing : plan.listings) listing.parameters[name] = filter.given;
    } else if (count > kMostListings) {
      return fail(kInvalidArguments,
                  "This server takes one value of {} at a time, so the call would need {} "
                  "requests. The limit is {}.",
                  filter.key, count, kMostListings);
    } else {
      one_listing_per_value(plan.listings, name, filter);
    }
    plan.applied[name] = filter.given.is_array() && filter.values.size() == 1
                             ? filter.given.get_array().front()
                             : filter.given;
    plan.sent.insert(filter.key);
    narrowed = narrowed || !is_option(filter.key);
  }
  if (ignored.empty()) return plan;
  const std::string what =
      fmt::format("A {} server ignores {} on /{}", dialect.id, join(ignored, " and "), entity.name);
  if (!narrowed) return fail(kAllFiltersDropped, "{}, and no other filter was given.", what);
  plan.caveats.warn(
      what +
      ", so that filter was dropped from the request, and applied to the rows where they show it.");
  return plan;
}

}  // namespace

Result<std::vector<RequestPlan>> plan_requests(const Connection& connection,
                                               const EntitySpec& entity, const Filters& filters) {
  const Dialect& dialect = connection.dialect();
  const bool can_search = connection.can_search(entity.name);
  if (!connection.offers(entity.name)) {
    if (can_search) return std::vector{plan_by_search(entity, filters)};
    return fail(kNoFindRoute, "The server lists neither GET /{0} nor POST /search/{0}.",
                entity.name);
  }
  const auto needs_search = [&](const Filter& filter) {
    return is_searchable(filter) &&
           (name_in_query(dialect, entity, filter).empty() || filter.values.size() > 1);
  };
  Result<RequestPlan> get = plan_by_get(dialect, entity, filters);
  if (!can_search) return std::vector{TRY(std::move(get))};
  std::vector plans{plan_by_search(entity, filters)};
  if (get)
    plans.insert(std::ranges::any_of(filters, needs_search) ? plans.end() : plans.begin(),
                 *std::move(get));
  return plans;
}

}  // namespace labport::brapi
