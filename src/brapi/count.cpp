#include "brapi/count.h"

#include <algorithm>

#include "brapi/plan.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

bool contradicts(Page& page, const Filters& filters) {
  if (page.row_count() == 0) return false;
  return std::ranges::any_of(filters, [&](const Filter& filter) {
    return std::ranges::any_of(*page.reply.rows(),
                               [test = test_of(filter)](const json::value& row) {
                                 return row.is_object() && test(row.get_object()) == Verdict::fails;
                               });
  });
}

Result<std::int64_t> checked_total(const Connection& connection, const Search& search,
                                   Caveats& caveats, const Work& work) {
  const auto listing_for = [&](const Filters& filters) -> Result<Listing> {
    const Plan plan = TRY(plans_for(connection, noun_named(search.noun), filters)).front();
    return plan.listings.front();
  };
  const auto page_of = [&](const Listing& listing, std::int64_t number) {
    return fetch_page(*connection.endpoint, listing,
                      {.number = number, .size = 1, .kind = Kind::companion}, work);
  };
  const Listing listing = TRY(listing_for(search.filters));
  Page first = TRY(page_of(listing, 0));
  const std::int64_t size = first.row_count();
  if (!first.total()) return fail(kBadEnvelope, "The server gives no totalCount.");
  const std::int64_t total = *first.total();
  const auto wrong =
      fail(kBadEnvelope, "The server's totalCount, {}, does not fit its pages.", total);
  if (size == 0 || size > total) return size == total ? Result<std::int64_t>(0) : wrong;

  const std::int64_t last_number = (total - 1) / size;
  Result<Page> last = last_number == 0 ? first : page_of(listing, last_number);
  Result<Page> past = page_of(listing, last_number + 1);
  if (contradicts(first, search.filters) || (last && contradicts(*last, search.filters))) {
    return fail(kBadEnvelope, "The server ignored the filter.");
  }
  if (last && last->row_count() != total - (last_number * size)) return wrong;
  if (last && past && past->row_count() > 0 && *past->reply.rows() != *last->reply.rows())
    return wrong;
  if (!last || (last_number > 0 && *last->reply.rows() == *first.reply.rows())) {
    caveats.warn(fmt::format(
        "The count of {} is the server's word, which its pages could not confirm.", search.noun));
  }
  // A unit always names its study, so the rows above would have given an ignored filter away.
  if (!search.filters.empty() && search.noun != "observationunits") {
    const Result<Page> all = page_of(TRY(listing_for({})), 0);
    if (all && all->total() == total) {
      return fail(
          kBadEnvelope,
          "It equals the count without the filter, {}, so the server may have ignored that.",
          total);
    }
  }
  return total;
}

}  // namespace

Result<std::optional<std::int64_t>> count_rows(const Connection& connection, std::string_view noun,
                                               const json::object& filters, Caveats& caveats,
                                               const Work& work) {
  if (!connection.can_list(noun)) return std::nullopt;
  const Result<std::int64_t> total =
      checked_total(connection, search_for(noun, filters), caveats, work);
  TRY(work.check());
  if (total) return *total;
  TRY(caveats.excuse(total.error(), fmt::format("the count of {}", noun)));
  return std::nullopt;
}

}  // namespace labport::brapi
