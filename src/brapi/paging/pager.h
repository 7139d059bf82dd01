// The pager: gives every row of a list once, or says which rows are missing.
//
// How the walk works. The first page shows how the server pages: by token or by number, and how
// many rows a full page really holds, whatever size was asked. Pages by token are then fetched one
// after another. Pages by number are prefetched side by side, as far as the server's total says
// that they exist, and are always consumed in order. The total never ends a list, since servers
// miscount: once it proves too low, twice as many pages are prefetched each round. A list ends at
// an empty page, at a page that repeats earlier rows, or when the tokens run out. A page that
// fails after its retries is recorded as missing and skipped, and three in a row end the list; only
// a failed first page is an error. At the end, check_listing_complete() compares what came with
// what the server stated. Fewer rows than stated always count as missing rows.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "base/caveats.h"
#include "brapi/paging/fetch_page.h"

namespace labport::brapi {

inline constexpr std::string_view kRowCapAdvice =
    "Narrow the filters, or raise BRAPI_SPILL_MAX_ROWS.";

// Says that a list was cut at `max_rows`, and what the user can do.
[[nodiscard]] Caveat row_cap_caveat(std::int64_t max_rows, std::string_view advice);

struct PagerOptions {
  std::string_view id;  // The keys that identify a row, as in EntitySpec::id.
  std::size_t page_size = 0;
  // The most rows to take. Up to ten times as many are read, if drop_nonmatching removes some.
  std::size_t max_rows = 0;
  // If not 0, a repeat is noticed only within about this many rows, which bounds the memory for
  // ids.
  std::size_t remembered_rows = 0;
  std::string_view cap_advice = kRowCapAdvice;  // What the user can do when max_rows is reached.
  // End the list once the stated total has come, which saves a request. For callers that can tell
  // for themselves whether rows are missing.
  bool trust_total = false;
  bool any_shape = false;  // A first page without `data` is no error, and ends the walk.
  // Optional. Sees the new rows of each page, and removes those that are not wanted.
  std::function<void(std::vector<json::value*>& rows)> drop_nonmatching;
  // The server may send nothing past its first page, so a full one that ends the list is too few.
  bool only_first_page_sent = false;
  // Optional. Asked after each page: true ends the walk, for a caller with a cap of its own.
  std::function<bool()> has_enough;
  // Optional. Sees the very first page, before its rows are taken.
  std::function<void(ListPage&)> on_first_page;
  // Gets each row, in the server's order, on the caller's thread. The row is freed with its page.
  std::function<Result<void>(json::value& row)> take;
};

struct PagerResult {
  std::int64_t rows = 0;  // How many were taken.
  bool capped = false;    // The walk stopped at a limit of ours.
  // The same as `rows`, unless some are missing and the server's total counts the same rows.
  std::int64_t total = 0;
  Caveats caveats;
};

// Where the pager gets its pages.
struct PageSource {
  // Called from several threads at once.
  std::function<Result<ListPage>(const ListRequest&, const PageRequest&, const Work&)> fetch;
  std::size_t concurrency = 1;  // How many requests are worth having under way.
};

// Takes the union of several listings of one entity, such as one for each value of a filter.
[[nodiscard]] Result<PagerResult> fetch_all_pages(const PageSource& source,
                                                  std::span<const ListRequest> listings,
                                                  const PagerOptions& options, const Work& work);

// The same from a server.
[[nodiscard]] Result<PagerResult> fetch_all_pages(Endpoint& endpoint,
                                                  std::span<const ListRequest> listings,
                                                  const PagerOptions& options, const Work& work);

}  // namespace labport::brapi
