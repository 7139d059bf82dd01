#include "brapi/find.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/fields.h"
#include "brapi/plan.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

// `begun` tells whether a page has come, after which no other plan may be tried.
Result<Found> follow(const Connection& connection, const Search& search, const Plan& plan,
                     const TakeRow& take, bool& begun, const Work& work) {
  Sieve sieve(search.filters, plan.sent);
  for (const auto& [name, test] : search.tests) sieve.add(name, test);
  std::size_t malformed = 0;
  const PullOptions options{
      .id = noun_named(search.noun).id,
      .page_size = search.page_size > 0 ? search.page_size : connection.limits().page_size,
      .max_rows = search.max_rows > 0 ? search.max_rows : connection.limits().max_rows,
      .cap_setting = search.cap_setting,
      .sift =
          [&](std::vector<json::value*>& rows) {
            malformed +=
                std::erase_if(rows, [](const json::value* row) { return !row->is_object(); });
            for (json::value* row : rows) conform(row->get_object(), connection.dialect().sparse);
            sieve.sift(rows);
          },
      .on_first_page =
          [&](Page& page) {
            begun = true;
            if (search.on_first_page) search.on_first_page(page);
          },
      .take = [&](json::value& row) { return take(row.get_object()); }};
  Found found{TRY(pull(*connection.endpoint, plan.listings, options, work)), plan.applied,
              sieve.unverified()};
  found.caveats.add({.warnings = plan.warnings});
  sieve.report(found.caveats);
  if (malformed > 0)
    found.caveats.warn(fmt::format("{} rows were not objects, and were left out.", malformed));
  return found;
}

// Some servers say "not found" with HTTP 200.
bool says_absent(const Error& error) {
  const std::string words = to_lower(error.message);
  return error.is(kNotFound) ||
         (error.is(kErrorStatus) && (words.contains("not found") || words.contains("not exist")));
}

}  // namespace

Search search_for(std::string_view noun, const json::object& filters) {
  Caveats none;
  return {.noun = noun, .filters = read_filters(noun_named(noun), filters, {}, none)};
}

Result<Found> find(const Connection& connection, const Search& search, const TakeRow& take,
                   const Work& work) {
  const std::vector<Plan> plans =
      TRY(plans_for(connection, noun_named(search.noun), search.filters));
  bool begun = false;
  Result<Found> found = follow(connection, search, plans.front(), take, begun, work);
  if (found || begun || plans.size() == 1) return found;
  // A route that is missing or broken. Any other failure would be the same on both.
  const int status = status_of(found.error());
  const bool searched = plans.front().listings.front().search;
  const bool broken = status == 405 || status == 501 ||
                      (searched && (status == 400 || status == 404 || status >= 500));
  if (!broken) return found;
  Result<Found> second = follow(connection, search, plans.back(), take, begun, work);
  if (!second && !begun) return found;
  if (second) second->caveats.warn("The rows came by another route. " + found.error().message);
  return second;
}

Result<std::vector<std::string>> find_values(const Connection& connection, const Search& search,
                                             std::string_view key, Caveats& caveats,
                                             const Work& work) {
  std::vector<std::string> values;
  std::set<std::string> seen;
  const auto take = [&](const json::object& row) -> Result<void> {
    if (std::string value = text_at(row, key); !value.empty() && seen.insert(value).second)
      values.push_back(std::move(value));
    return {};
  };
  caveats.add(TRY(find(connection, search, take, work)).caveats,
              fmt::format("Looking up {}: ", search.noun));
  return values;
}

Result<json::object> get_record(const Connection& connection, std::string_view noun,
                                const std::string& id, const Reason& absent, const Work& work,
                                Kind kind) {
  if (!connection.offers(noun) && !connection.offers(fmt::format("{}/{{}}", noun))) {
    return fail(kNotAdvertised, "The server does not list GET /{}.", noun);
  }
  const Result<Reply> reply =
      connection.endpoint->send({.path = path_of(noun, id), .kind = kind}, work);
  if (!reply && !says_absent(reply.error())) return std::unexpected(reply.error());
  if (reply) {
    const std::string_view key = words_of(noun_named(noun).id).front();
    const json::value& data = member(reply->result(), {"data"});
    for (const json::value& record : as_list(data.is_array() ? data : reply->result())) {
      if (text_of(member(record, {key})) != id) continue;
      json::object row = kept(record.get_object());
      conform(row, connection.dialect().sparse);
      return row;
    }
  }
  return fail(absent, "/{} has no record {}.", noun, quote(id));
}

}  // namespace labport::brapi
