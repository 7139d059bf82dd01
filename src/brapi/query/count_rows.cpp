#include "brapi/query/count_rows.h"

#include <algorithm>

#include "brapi/query/request_plan.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kMostRowsCounted = 1'000'000;

bool contradicts(ListPage& page, const Filters& filters) {
  if (page.row_count() == 0) return false;
  return std::ranges::any_of(filters, [&](const Filter& filter) {
    return std::ranges::any_of(
        *page.reply.rows(), [test = row_test_for(filter)](const json::value& row) {
          return row.is_object() && test(row.get_object()) == RowVerdict::fails;
        });
  });
}

Result<std::int64_t> checked_total(const Connection& connection, const RowQuery& query,
                                   Caveats& caveats, const Work& work) {
  const auto listing_for = [&](const Filters& filters) -> Result<ListRequest> {
    const RequestPlan plan =
        TRY(plan_requests(connection, entity_named(query.entity), filters)).front();
    return plan.listings.front();
  };
  const auto page_of = [&](const ListRequest& listing, std::int64_t number) {
    return fetch_page(*connection.endpoint, listing,
                      {.number = number, .size = 1, .kind = RequestKind::best_effort}, work);
  };
  const ListRequest listing = TRY(listing_for(query.filters));
  ListPage first = TRY(page_of(listing, 0));
  const std::int64_t size = first.row_count();
  if (!first.total()) return fail(kBadEnvelope, "The server gives no totalCount.");
  const std::int64_t total = *first.total();
  const auto wrong =
      fail(kBadEnvelope, "The server's totalCount, {}, does not fit its pages.", total);
  if (size == 0 || size > total) return size == total ? Result<std::int64_t>(0) : wrong;

  const std::int64_t last_number = (total - 1) / size;
  Result<ListPage> last = last_number == 0 ? first : page_of(listing, last_number);
  Result<ListPage> past = page_of(listing, last_number + 1);
  if (contradicts(first, query.filters) || (last && contradicts(*last, query.filters))) {
    return fail(kBadEnvelope, "The server ignored the filter.");
  }
  if (last && last->row_count() != total - (last_number * size)) return wrong;
  if (last && past && past->row_count() > 0 && *past->reply.rows() != *last->reply.rows())
    return wrong;
  if (!last || (last_number > 0 && *last->reply.rows() == *first.reply.rows())) {
    caveats.warn(
        fmt::format("The count of {} is as the server states it: its pages could not confirm it.",
                    query.entity));
  }
  // Compare with the unfiltered count. Units need no such check: each names its study, so the
  // rows above would have shown an ignored filter.
  const bool known_to_be_heeded = std::ranges::all_of(query.filters, [&](const Filter& filter) {
    return connection.dialect().heeds_filter(query.entity, filter.key);
  });
  if (!known_to_be_heeded && query.entity != "observationunits") {
    const Result<ListPage> all = page_of(TRY(listing_for({})), 0);
    if (all && all->total() == total) {
      return fail(
          kBadEnvelope,
          "It equals the count without the filter, {}, so the server may have ignored that.",
          total);
    }
  }
  return total;
}

// For a list whose total is known to be wrong.
Result<std::int64_t> count_by_reading(const Connection& connection, RowQuery query,
                                      const Work& work) {
  query.max_rows = kMostRowsCounted;
  query.cap_advice = "No more are counted.";
  const FetchedRows found = TRY(find_rows(
      connection, query, [](const json::object&) { return Result<void>(); }, work.silent()));
  if (found.caveats.incomplete()) return fail(kBadEnvelope, "{}", found.caveats.warnings().front());
  return found.rows;
}

}  // namespace

std::optional<std::int64_t> stated_total(const Connection& connection, const RowQuery& query,
                                         const Work& work) {
  const auto plans =
      plan_requests(connection, entity_named(query.entity), query.filters, query.alternatives);
  if (!plans) return std::nullopt;
  const Result<ListPage> page = fetch_page(*connection.endpoint, plans->front().listings.front(),
                                           {.size = 1, .kind = RequestKind::best_effort}, work);
  return page ? page->total() : std::nullopt;
}

Result<std::optional<std::int64_t>> count_rows(const Connection& connection,
                                               std::string_view entity, const json::object& filters,
                                               Caveats& caveats, const Work& work) {
  if (!connection.can_list(entity)) return std::nullopt;
  const RowQuery query = query_for(entity, filters);
  const Result<std::int64_t> total =
      entity == "observations" && connection.dialect().observations_lack_zeros
          ? count_by_reading(connection, query, work)
          : checked_total(connection, query, caveats, work);
  TRY(work.check());
  if (total) return *total;
  TRY(caveats.warn_unless_cancelled(total.error(), fmt::format("the count of {}", entity)));
  return std::nullopt;
}

}  // namespace labport::brapi
