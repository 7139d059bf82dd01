#include "brapi/paging/pager.h"

#include <algorithm>

#include "brapi/connection/dialect.h"
#include "brapi/paging/listing_completeness.h"
#include "brapi/paging/page_deduplicator.h"
#include "brapi/paging/prefetch_queue.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

constexpr int kMostFailuresInARow = 3;
constexpr int kMostEmptyTokenPages = 10;

// Whether the error is one that many servers give for a page past the end of a list.
bool is_past_end_error(const Error& error) {
  const int status = status_of(error);
  return status == 400 || status == 404 || status == 416 || status == 422 || error.is(kErrorStatus);
}

// Whether a first page's size and total both say that no page follows.
bool looks_like_only_page(ListPage& page, std::int64_t first_page_size) {
  return page.total() == page.row_count() && page.row_count() < first_page_size &&
         page.next_token().empty();
}

// A server that caps pages may still skip by the size that was asked, so later
// pages are asked for at the size that it gave.
std::int64_t later_page_size(ListPage& first, std::int64_t first_page_size) {
  return first.next_token().empty()
             ? std::clamp<std::int64_t>(first.row_count(), 1, first_page_size)
             : first_page_size;
}

// Whether the page holds a list of rows. Some servers send null or {} for an empty one.
bool is_list(ListPage& page) {
  const json::value& result = page.reply.result();
  if (page.reply.rows() != nullptr) return true;
  if (result.is_object() && !result.get_object().empty()) {
    return result.get_object().contains("data") && member(result, {"data"}).is_null() &&
           page.total().value_or(0) == 0;
  }
  return as_list(result).size() == (result.is_object() ? 1U : 0U) && page.total().value_or(0) == 0;
}

Result<ListPage> fetch_rows(const PageSource& source, const ListRequest& listing,
                            const PageRequest& request, const Work& work) {
  ListPage page = TRY(source.fetch(listing, request, work));
  if (request.number > 0 && page.reply.result().is_null()) return page;
  if (!is_list(page))
    return fail(kBadEnvelope, "The reply from {} has no list in `result.data`.", listing.path);
  return page;
}

// A listing's first page. If that looks like the only one, also the second, to confirm it.
struct FirstPages {
  ListPage first;
  std::optional<Result<ListPage>> second;
};

Result<FirstPages> fetch_first_pages(const PageSource& source, const ListRequest& listing,
                                     const PagerOptions& options, const Work& work) {
  const PageRequest request{.size = static_cast<std::int64_t>(options.page_size)};
  FirstPages first_pages{.first =
                             TRY(options.any_shape ? source.fetch(listing, request, work)
                                                   : fetch_rows(source, listing, request, work))};
  ListPage& first = first_pages.first;
  if (first.row_count() > 0 && looks_like_only_page(first, request.size) && !options.trust_total) {
    first_pages.second = fetch_rows(source, listing,
                                    {.number = 1,
                                     .size = first.row_count(),
                                     .results_id = first.results_id,
                                     .kind = RequestKind::best_effort},
                                    work);
  }
  return first_pages;
}

bool wants_no_more(const PageDeduplicator& deduplicator) {
  const std::function<bool()>& has_enough = deduplicator.options().has_enough;
  return deduplicator.full() || (has_enough && has_enough());
}

// Walks the pages of one listing, as pager.h describes.
class ListWalk {
 public:
  ListWalk(const PageSource& source, const ListRequest& listing, PageDeduplicator& deduplicator,
           const Work& work)
      : source_(source),
        listing_(listing),
        deduplicator_(deduplicator),
        work_(work),
        history_{.first_page_size = static_cast<std::int64_t>(deduplicator.options().page_size)} {}

  Result<void> run(FirstPages first_pages) {
    deduplicator_.begin_listing();
    page_size_ = later_page_size(first_pages.first, history_.first_page_size);
    history_.full_page_rows = first_pages.first.row_count();
    results_id_ = first_pages.first.results_id;
    history_.by_token = !first_pages.first.next_token().empty();
    history_.total = history_.first_total = first_pages.first.total();
    const json::value& pagination =
        member(first_pages.first.reply.envelope, {"metadata", "pagination"});
    history_.has_token_key =
        pagination.is_object() && pagination.get_object().contains("nextPageToken");
    bool more = TRY(consume_page(std::move(first_pages.first)));
    if (more && first_pages.second) {
      next_to_start_ = 2;
      more = TRY(consume_page(*std::move(first_pages.second)));
    }
    while (more) {
      prefetch(next_to_consume_);
      Result<ListPage> page = prefetched_.take();
      // Refill the queue now, so that no request slot is idle while this page is consumed.
      if (!history_.by_token) prefetch(next_to_consume_);
      more = TRY(consume_page(std::move(page)));
    }
    if (!wants_no_more(deduplicator_)) {
      history_.withholds_next_row = withholds_next_row();
      check_listing_complete(history_, listing_.path, deduplicator_);
    }
    deduplicator_.end_listing(history_.total);
    return {};
  }

 private:
  [[nodiscard]] std::int64_t received() const { return deduplicator_.listed(); }

  // For a server that sends one page only, and may have capped that. The total of each of its pages
  // may count just that page's rows, so a page of the one next row shows whether there is such a
  // row.
  [[nodiscard]] bool withholds_next_row() const {
    const std::int64_t count = received();
    const bool may_be_capped = count % 50 == 0 || history_.reported_size == count;
    if (!deduplicator_.options().only_first_page_sent || !may_be_capped || count < 2 ||
        count != history_.full_page_rows || history_.total != count) {
      return false;
    }
    const Result<ListPage> next = source_.fetch(
        listing_,
        {.number = count, .size = 1, .results_id = results_id_, .kind = RequestKind::best_effort},
        work_);
    return next && next->total() == 1;
  }

  // Starts page `needed`, and those after it that probably exist.
  void prefetch(std::int64_t needed) {
    std::int64_t last = needed;
    if (!history_.by_token && history_.full_page_rows > 0) {
      const bool credible = history_.total && needed * history_.full_page_rows <
                                                  *history_.total + history_.full_page_rows;
      // Once the server's total proves too low, prefetch twice as many pages each round.
      last = credible ? (*history_.total + history_.full_page_rows - 1) / history_.full_page_rows
                      : std::max(needed, 2 * needed - 1 - pages_without_new_rows_);
      if (credible && deduplicator_.options().trust_total) --last;
      last = std::max(needed,
                      std::min(last, needed + (deduplicator_.room() / history_.full_page_rows)));
    }
    // Where the total promises more pages, queue twice the server's limit. The extra ones wait for
    // a request slot, and are sent while earlier pages are parsed.
    const bool counted = history_.total > (needed + 1) * history_.full_page_rows;
    const std::size_t window = source_.concurrency * (counted ? 2 : 1);
    while (next_to_start_ <= last && prefetched_.size() < window) {
      const PageRequest request{
          .number = next_to_start_++,
          .size = page_size_,
          .token = token_,
          .results_id = results_id_,
          .kind = is_end_probe(next_to_start_ - 1) ? RequestKind::best_effort : RequestKind::read};
      prefetched_.start([this, request] { return fetch_rows(source_, listing_, request, work_); });
    }
  }

  // Whether the page is fetched only to confirm the end: by the total, the one before it is short.
  [[nodiscard]] bool is_end_probe(std::int64_t number) const {
    return history_.total && history_.full_page_rows > 0 &&
           *history_.total % history_.full_page_rows != 0 &&
           number * history_.full_page_rows > *history_.total &&
           (number - 1) * history_.full_page_rows < *history_.total &&
           received() <= *history_.total;
  }

  // Takes the rows of the next page, or records its failure. False if the list has ended.
  Result<bool> consume_page(Result<ListPage> page) {
    const std::int64_t number = next_to_consume_++;
    if (!page && page.error().is(kCancelled)) return std::unexpected(page.error());
    const std::int64_t fresh = page ? TRY(deduplicator_.add(*page, number)) : 0;
    if (wants_no_more(deduplicator_)) {
      if (page && page->total()) history_.total = page->total();
      return false;
    }
    if (fresh == 0 && number == 1) {
      if (!results_id_.empty() && (page || is_past_end_error(page.error())))
        return restart_with_search_per_page(!page || page->row_count() == 0);
      // The stored results ended after page 0, and a new search for page 1 brought nothing either.
      if (stored_search_ended_ && page) return false;
    }
    if (!page) return record_failed_page(page.error(), number);
    failures_in_a_row_ = 0;
    const std::string used_token = std::exchange(token_, page->next_token());
    if (fresh == 0) return consume_page_without_new_rows(*page, number, used_token);
    history_.total_changed = history_.total_changed || page->total() != history_.total;
    pages_without_new_rows_ = 0;
    history_.last_page_rows = page->row_count();
    history_.reported_size = count_of(page->reply.paging("pageSize"));
    if (page->total()) history_.total = page->total();
    if (history_.full_page_rows == 0) history_.full_page_rows = history_.last_page_rows;
    work_.report({.stage = "fetching",
                  .done = static_cast<std::uint64_t>(received()),
                  .total = history_.total});
    if (deduplicator_.options().trust_total && history_.total == received()) return false;
    return !history_.by_token || !token_.empty();
  }

  // Some servers store only the page that a search named, so that page 1 of the stored results has
  // nothing new. From then on, each page takes a search of its own.
  bool restart_with_search_per_page(bool stored_search_ended) {
    stored_search_ended_ = stored_search_ended;
    results_id_.clear();
    prefetched_.clear();
    next_to_consume_ = next_to_start_ = 1;
    return true;
  }

  bool consume_page_without_new_rows(ListPage& page, std::int64_t number,
                                     const std::string& used_token) {
    const bool expects_more = history_.total > received();
    if (page.row_count() > 0) {
      // A page of known ids with other content is not yet a sign that the server repeats itself.
      if (!deduplicator_.was_replay() && (!history_.by_token || !token_.empty()) &&
          ++pages_without_new_rows_ <= kMostFailuresInARow)
        return true;
      history_.repeated_page = number;
      return false;
    }
    if (history_.by_token) {
      const bool moves_on = !token_.empty() && token_ != used_token;
      if (!moves_on || ++pages_without_new_rows_ <= kMostEmptyTokenPages) return moves_on;
      if (history_.total == received()) return false;
      deduplicator_.caveats().add(
          {.severity = Severity::missing_rows,
           .kind = "list_ended_early",
           .text = fmt::format("{}: {} pages in a row were empty, so no more were read.",
                               listing_.path, pages_without_new_rows_)});
      return false;
    }
    // After a full page, and short of the total, one empty page may be a hole: try the next too.
    const bool was_full = history_.last_page_rows == history_.full_page_rows;
    history_.last_page_rows = 0;
    if (number == 0) page_size_ = history_.first_page_size;
    return expects_more && was_full && ++pages_without_new_rows_ == 1;
  }

  // Whether a page failed only because the list had ended.
  bool lies_past_end(const Error& error, std::int64_t number) {
    if (history_.by_token) return false;
    if (history_.total == received() && error.message.contains(kToleratedQuirks.past_end_words))
      return true;
    const bool counted = history_.total && number * history_.full_page_rows >= *history_.total &&
                         received() <= *history_.total;
    if (counted && failures_in_a_row_ > 0) return true;
    if (history_.last_page_rows < history_.full_page_rows && !(history_.total > received()))
      return true;
    const bool first_was_short = number == 1 && history_.full_page_rows < history_.first_page_size;
    if (counted && !history_.total_changed && (first_was_short || number > 1)) return true;
    // The remaining cases may be a real failure in a capped or miscounted list, so they get a
    // warning.
    const bool plausible = counted || (first_was_short && !history_.total);
    if (!plausible || !is_past_end_error(error) || error.is(kErrorStatus) || history_.total_changed)
      return false;
    deduplicator_.caveats().add(
        {.kind = "page_refused",
         .text = fmt::format("{}: page {} was refused, which was taken for the end of the list. {}",
                             listing_.path, number, error.message)});
    return true;
  }

  bool record_failed_page(const Error& error, std::int64_t number) {
    if (lies_past_end(error, number)) return false;
    const std::int64_t first = number * history_.full_page_rows;
    history_.page_failed = true;
    const std::int64_t last = history_.total > first
                                  ? std::min(*history_.total, first + history_.full_page_rows)
                                  : first + history_.full_page_rows;
    deduplicator_.caveats().add(
        {.severity = Severity::missing_rows,
         .kind = "page_failed",
         .text = fmt::format("{}: page {} (rows {} to {}) is missing. {}", listing_.path, number,
                             first + 1, last, error.message)});
    if (!history_.by_token && ++failures_in_a_row_ < kMostFailuresInARow) return true;
    deduplicator_.caveats().add(
        {.severity = Severity::missing_rows,
         .kind = "list_ended_early",
         .text = fmt::format("{}: no page after page {} was read.", listing_.path, number)});
    return false;
  }

  const PageSource& source_;
  const ListRequest& listing_;
  PageDeduplicator& deduplicator_;
  const Work& work_;
  PagingHistory history_;
  std::int64_t page_size_ = 0;  // The size asked of every page but the first.
  std::string token_;
  std::string results_id_;
  std::int64_t next_to_consume_ = 0;  // Page numbers.
  std::int64_t next_to_start_ = 1;
  int failures_in_a_row_ = 0;
  int pages_without_new_rows_ = 0;  // In a row.
  bool stored_search_ended_ = false;
  PrefetchQueue<ListPage> prefetched_;  // Last, as its requests use the rest.
};

}  // namespace

Caveat row_cap_caveat(std::int64_t max_rows, std::string_view advice) {
  return {.severity = Severity::missing_rows,
          .kind = "row_cap",
          .text = fmt::format("Only the first {} kept. {}",
                              max_rows == 1 ? "row was" : fmt::format("{} rows were", max_rows),
                              advice)};
}

Result<PagerResult> fetch_all_pages(const PageSource& source, std::span<const ListRequest> listings,
                                    const PagerOptions& options, const Work& work) {
  PageDeduplicator deduplicator(options, listings.size() > 1);
  PrefetchQueue<FirstPages> prefetched;
  std::size_t started = 0;
  std::size_t failures = 0;
  bool begun = false;
  for (const ListRequest& listing : listings) {
    while (started < listings.size() && prefetched.size() < source.concurrency) {
      prefetched.start([&, next = &listings[started++]] {
        return fetch_first_pages(source, *next, options, work);
      });
    }
    Result<FirstPages> first_pages = prefetched.take();
    if (!first_pages) {
      // The server may refuse one value of a filter and answer for the others.
      const bool all_failed =
          !begun && ++failures == std::min<std::size_t>(listings.size(), kMostFailuresInARow);
      if (all_failed || status_of(first_pages.error()) == 0)
        return std::unexpected(std::move(first_pages).error());
      deduplicator.caveats().add(
          {.severity = Severity::missing_rows,
           .kind = "filter_value_failed",
           .text = fmt::format("The rows for {} are missing. {}", to_text(listing.parameters),
                               first_pages.error().message)});
      continue;
    }
    if (!std::exchange(begun, true) && options.on_first_page)
      options.on_first_page(first_pages->first);
    if (options.any_shape && first_pages->first.reply.rows() == nullptr) break;
    TRY(ListWalk(source, listing, deduplicator, work).run(*std::move(first_pages)));
    if (wants_no_more(deduplicator)) break;
  }
  return deduplicator.finish();
}

Result<PagerResult> fetch_all_pages(Endpoint& endpoint, std::span<const ListRequest> listings,
                                    const PagerOptions& options, const Work& work) {
  const PageSource source{.fetch = std::bind_front(fetch_page, std::ref(endpoint)),
                          .concurrency = endpoint.limits().concurrency};
  return fetch_all_pages(source, listings, options, work);
}

}  // namespace labport::brapi
