#include "brapi/query/find_rows.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "brapi/genotypes/variant_position.h"
#include "brapi/lookup_caveats.h"
#include "brapi/query/request_plan.h"
#include "brapi/query/unit_observations.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// Sets `begun` once a page has come. Rows may then have been taken, so no other plan may be tried.
Result<FetchedRows> run_plan(const Connection& connection, const RowQuery& query,
                             const RequestPlan& plan, const TakeRow& take, bool& begun,
                             const Work& work) {
  RowFilterCheck filter_check(query.filters, plan.sent);
  for (const auto& [name, test] : query.tests) filter_check.add(name, test);
  for (const std::string& key : plan.sent) {
    if (connection.dialect().heeds_filter(query.entity, key)) filter_check.trust(key);
  }
  std::size_t malformed = 0;
  std::int64_t scanned = 0;
  const std::size_t max_rows = query.max_rows > 0 ? query.max_rows : connection.limits().max_rows;
  const bool all_wanted =
      query.tests.empty() && std::ranges::all_of(query.filters, [&](const Filter& filter) {
        return plan.sent.contains(filter.key);
      });
  const PagerOptions options{
      .id = entity_named(query.entity).id,
      .page_size =
          page_size_for(connection.dialect(), query.entity, plan.listings.front().by_search,
                        all_wanted ? max_rows : std::numeric_limits<std::int32_t>::max(),
                        query.page_size > 0 ? query.page_size : connection.limits().page_size),
      .max_rows = max_rows,
      .remembered_rows = query.remembered_rows,
      .cap_advice = query.cap_advice,
      .drop_nonmatching =
          [&](std::vector<json::value*>& rows) {
            malformed +=
                std::erase_if(rows, [](const json::value* row) { return !row->is_object(); });
            for (json::value* row : rows)
              normalise_row(row->get_object(), connection.dialect().pads_with_nulls);
            if (query.entity == kVariants.name) standardise_variants(rows, connection.dialect());
            scanned += std::ssize(rows);
            filter_check.drop_nonmatching(rows);
          },
      .only_first_page_sent = connection.dialect().gives_one_page(query.entity),
      .has_enough = query.has_enough,
      .on_first_page =
          [&](ListPage& page) {
            begun = true;
            if (query.on_first_page) query.on_first_page(page);
          },
      .take = [&](json::value& row) { return take(row.get_object()); }};
  FetchedRows found{TRY(fetch_all_pages(*connection.endpoint, plan.listings, options, work)),
                    plan.applied, scanned, filter_check.unverified()};
  found.caveats.append(plan.caveats);
  filter_check.report(found.caveats);
  if (malformed > 0)
    found.caveats.add(
        {.kind = "malformed_rows",
         .text = fmt::format("{} rows were not objects, and were left out.", malformed)});
  return found;
}

// A listing for each variant set of the server.
Result<FetchedRows> find_variants_by_set(const Connection& connection, RowQuery query,
                                         const TakeRow& take, const Work& work) {
  Caveats of_sets;
  for (const std::string& set : TRY(find_values(connection, query_for("variantsets", {}),
                                                "variantSetDbId", of_sets, work.silent())))
    query.alternatives.push_back({{"variantSetDbId", set}});
  FetchedRows found;
  if (!query.alternatives.empty()) found = TRY(find_listed_rows(connection, query, take, work));
  found.caveats.append(only_missing_rows(of_sets));
  return found;
}

// Some servers say "not found" with HTTP 200.
bool says_absent(const Error& error) {
  const std::string words = to_lower(error.message);
  return error.is(kNotFound) ||
         (error.is(kErrorStatus) && (words.contains("not found") || words.contains("not exist")));
}

// One record from the entity's list. Nothing if the whole list for its id does not have it.
Result<std::optional<json::object>> record_in_list(const Connection& connection,
                                                   std::string_view entity, const std::string& id,
                                                   const Work& work) {
  const std::string_view key = words_of(entity_named(entity).id).front();
  std::optional<json::object> record;
  RowQuery query = query_for(entity, {{key, id}});
  query.has_enough = [&] { return record.has_value(); };
  const auto take = [&](const json::object& row) -> Result<void> {
    if (!record && text_at(row, key) == id) record = detached_copy(row);
    return {};
  };
  const FetchedRows found = TRY(find_listed_rows(connection, query, take, work.silent()));
  if (record || !found.caveats.incomplete()) return record;
  return fail(kUnavailable, "Only part of /{} could be read.", entity);
}

}  // namespace

bool has_filter(const RowQuery& query, std::string_view keys) {
  return std::ranges::any_of(query.filters,
                             [&](const Filter& filter) { return has_word(keys, filter.key); });
}

RowQuery query_for(std::string_view entity, const json::object& filters) {
  Caveats none;
  return {.entity = entity, .filters = read_filters(entity_named(entity), {}, filters, none)};
}

Result<FetchedRows> find_rows(const Connection& connection, const RowQuery& query,
                              const TakeRow& take, const Work& work) {
  const Dialect& dialect = connection.dialect();
  if (query.entity == "observations" && dialect.observations_lack_zeros)
    return find_observations_in_units(connection, query, take, work);
  if (query.entity == "variants" && dialect.variants_need_set &&
      connection.can_list("variantsets") && !has_filter(query, "variantSetDbIds"))
    return find_variants_by_set(connection, query, take, work);
  return find_listed_rows(connection, query, take, work);
}

Result<FetchedRows> find_listed_rows(const Connection& connection, const RowQuery& query,
                                     const TakeRow& take, const Work& work) {
  const std::vector<RequestPlan> plans =
      TRY(plan_requests(connection, entity_named(query.entity), query.filters, query.alternatives));
  bool begun = false;
  Result<FetchedRows> found = run_plan(connection, query, plans.front(), take, begun, work);
  if (found || begun || plans.size() == 1) return found;
  // Try the other plan only if this route is missing or broken. Other failures would recur.
  const int status = status_of(found.error());
  const bool searched = plans.front().listings.front().by_search;
  const bool broken = status == 405 || status == 501 ||
                      (searched && (status == 400 || status == 404 || status >= 500));
  if (!broken) return found;
  Result<FetchedRows> second = run_plan(connection, query, plans.back(), take, begun, work);
  if (!second && !begun) return found;
  if (second) second->caveats.warn("The rows came by another route. " + found.error().message);
  return second;
}

Result<std::vector<std::string>> find_values(const Connection& connection, const RowQuery& query,
                                             std::string_view key, Caveats& caveats,
                                             const Work& work) {
  std::vector<std::string> values;
  std::set<std::string> seen;
  const auto take = [&](const json::object& row) -> Result<void> {
    if (std::string value = text_at(row, key); !value.empty() && seen.insert(value).second)
      values.push_back(std::move(value));
    return {};
  };
  caveats.append(TRY(find_rows(connection, query, take, work)).caveats,
                 fmt::format("Looking up {}", query.entity));
  return values;
}

Result<json::object> get_record(const Connection& connection, std::string_view entity,
                                const std::string& id, const Reason& absent, const Work& work,
                                RequestKind kind) {
  const bool has_own_path = connection.offers(fmt::format("{}/{{}}", entity));
  if (!connection.offers(entity) && !has_own_path) {
    return fail(kNotAdvertised, "The server does not list GET /{}.", entity);
  }
  const Result<Reply> reply =
      connection.endpoint->send({.path = path_of(entity, id), .kind = kind}, work);
  // Servers list fewer paths than they have, so the list is asked only once the path has failed.
  if (!reply && !has_own_path && status_of(reply.error()) >= 400) {
    if (auto listed = record_in_list(connection, entity, id, work)) {
      if (*listed) return **std::move(listed);
      return fail(absent, "/{} has no record {}.", entity, quote(id));
    }
    TRY(work.check());
  }
  const bool cannot_exist = !reply && status_of(reply.error()) == 500 &&
                            connection.dialect().text_ids_fail &&
                            id.find_first_not_of("0123456789") != std::string::npos;
  if (!reply && !cannot_exist && !says_absent(reply.error())) return std::unexpected(reply.error());
  if (reply) {
    const std::string_view key = words_of(entity_named(entity).id).front();
    const json::value& data = member(reply->result(), {"data"});
    for (const json::value& record : as_list(data.is_array() ? data : reply->result())) {
      if (text_of(member(record, {key})) != id) continue;
      json::object row = detached_copy(record.get_object());
      normalise_row(row, connection.dialect().pads_with_nulls);
      return row;
    }
  }
  return fail(absent, "/{} has no record {}.", entity, quote(id));
}

}  // namespace labport::brapi
