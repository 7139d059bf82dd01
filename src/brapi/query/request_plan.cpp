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
// A page of this many variants is still within the default limit on the size of a reply.
constexpr std::size_t kLargestPage = 500'000;
constexpr std::size_t kLargestStoredSearch = 50'000;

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

RequestPlan plan_by_search(const Dialect& dialect, const EntitySpec& entity,
                           const Filters& filters) {
  RequestPlan plan{
      .listings = {{.path = fmt::format("/search/{}", entity.name), .by_search = true}}};
  for (const Filter& filter : filters) {
    plan.applied[filter.key] = filter.given;
    if (!is_searchable(filter)) continue;
    plan.listings.front().parameters[filter.key] = value_in_search(filter);
    plan.sent.insert(filter.key);
  }
  json::object& body = plan.listings.front().parameters;
  body = search_body_for(dialect, body);
  return plan;
}

// Repeats each listing for each alternative. A filter whose parameter is overwritten is then only
// checked against the rows.
void multiply_listings(RequestPlan& plan, const EntitySpec& entity,
                       const Alternatives& alternatives) {
  if (alternatives.empty()) return;
  std::set<std::string> seen;
  for (const ListRequest& listing : std::exchange(plan.listings, {})) {
    for (const json::object& alternative : alternatives) {
      ListRequest both = listing;
      for (const auto& [name, value] : alternative) {
        const FilterSpec* overwritten = entity.filter(name);
        if (both.parameters.contains(name) && overwritten != nullptr)
          plan.sent.erase(std::string(overwritten->key));
        both.parameters[name] = value;
      }
      if (seen.insert(to_text(both.parameters)).second) plan.listings.push_back(std::move(both));
    }
  }
}

Alternatives one_for_each_value(const std::string& name, std::string_view misspelling,
                                const Filter& filter) {
  if (filter.spec == nullptr) return {{{name, filter.given}}};
  Alternatives all;
  for (const std::string& value : filter.values) {
    all.push_back({{name, value}});
    if (!misspelling.empty()) all.back()[misspelling] = value;
  }
  return all;
}

Result<RequestPlan> plan_by_get(const Dialect& dialect, const EntitySpec& entity, Filters filters,
                                const Alternatives& alternatives) {
  RequestPlan plan{.listings = {{.path = fmt::format("/{}", entity.name)}}};
  std::ranges::stable_sort(filters, {}, [](const Filter& filter) { return filter.values.size(); });
  // These go last, as they may overwrite the parameter of another filter.
  std::vector<Alternatives> respelt{alternatives};
  std::size_t listings = std::max<std::size_t>(alternatives.size(), 1);
  std::vector<std::string> lost;  // Ignored by the server, and not shown by the rows.
  bool narrowed = false;
  bool checked_here = false;
  for (const Filter& filter : filters) {
    const std::string name = name_in_query(dialect, entity, filter);
    const bool shown = filter.spec != nullptr && !filter.spec->row_paths.empty();
    const std::optional<Alternatives> spellings =
        spellings_in_get(dialect, entity, filter, filters);
    const Alternatives asked = spellings.value_or(
        one_for_each_value(name, dialect.misspelling_of(entity.name, filter.key), filter));
    const std::size_t count = listings * asked.size();
    if (!shown && dialect.ignores_filter(entity.name, filter.key)) lost.push_back(filter.key);
    if (name.empty() || count == 0 ||
        (shown && count > (narrowed ? kFewListings : kMostListings))) {
      plan.applied[filter.key] = filter.given;
      checked_here = checked_here || shown;
      continue;
    }
    if (count > kMostListings) {
      return fail(kInvalidArguments,
                  "This server takes one value of {} at a time, so the call would need {} "
                  "requests. The limit is {}.",
                  filter.key, count, kMostListings);
    }
    listings = count;
    if (spellings) {
      respelt.push_back(asked);
    } else {
      multiply_listings(plan, entity, asked);
      if (!dialect.matches_loosely(entity.name, filter.key)) plan.sent.insert(filter.key);
    }
    plan.applied[name] = filter.given.is_array() && filter.values.size() == 1
                             ? filter.given.get_array().front()
                             : filter.given;
    narrowed = narrowed || !is_option(filter.key);
  }
  for (const Alternatives& asked : respelt) multiply_listings(plan, entity, asked);
  if (lost.empty()) return plan;
  const std::string what =
      fmt::format("A {} server ignores {} on /{}", dialect.id, join(lost, " and "), entity.name);
  if (!narrowed && !checked_here)
    return fail(kAllFiltersDropped, "{}, and no other filter was given.", what);
  plan.caveats.warn(what + ", so that filter was dropped from the request.");
  return plan;
}

}  // namespace

std::size_t page_size_for(const Dialect& dialect, std::string_view entity, bool by_search,
                          std::size_t wanted_rows, std::size_t usual) {
  // One row more than is wanted shows whether the list goes on.
  if (dialect.gives_one_page(entity))
    return std::max(usual, std::min(wanted_rows, kLargestPage) + 1);
  if (by_search && dialect.search_stores_one_page)
    return std::max(usual, std::min(wanted_rows + 1, kLargestStoredSearch));
  return usual;
}

json::object search_body_for(const Dialect& dialect, json::object body) {
  for (auto& field : body) {
    if (dialect.search_takes_text_flags && field.key().starts_with("include") &&
        field.value().is_bool())
      field.value() = text_of(field.value());
  }
  return body;
}

Result<std::vector<RequestPlan>> plan_requests(const Connection& connection,
                                               const EntitySpec& entity, const Filters& filters,
                                               const Alternatives& alternatives) {
  const Dialect& dialect = connection.dialect();
  const bool can_search = connection.can_search(entity.name);
  if (!connection.offers(entity.name)) {
    if (can_search) return std::vector{plan_by_search(dialect, entity, filters)};
    return fail(kNoFindRoute, "The server lists neither GET /{0} nor POST /search/{0}.",
                entity.name);
  }
  const auto needs_search = [&](const Filter& filter) {
    return is_searchable(filter) &&
           (name_in_query(dialect, entity, filter).empty() || filter.values.size() > 1);
  };
  Result<RequestPlan> get = plan_by_get(dialect, entity, filters, alternatives);
  if (!can_search) return std::vector{TRY(std::move(get))};
  std::vector plans{plan_by_search(dialect, entity, filters)};
  if (get)
    plans.insert(std::ranges::any_of(filters, needs_search) ? plans.end() : plans.begin(),
                 *std::move(get));
  return plans;
}

}  // namespace labport::brapi
