#include "brapi/pager.h"

#include <algorithm>
#include <set>

#include "brapi/ahead.h"
#include "brapi/fields.h"
#include "brapi/intake.h"
#include "brapi/list_end.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

constexpr int kMostFailuresInARow = 3;
constexpr int kMostEmptyTokenPages = 10;

// As many servers answer for a page past the end.
bool is_refusal(const Error& error) {
  const int status = status_of(error);
  return status == 400 || status == 404 || status == 416 || status == 422 || error.is(kErrorStatus);
}

// A page whose size and total both say that it is the last.
bool looks_whole(Page& page, std::int64_t asked) {
  return page.total() == page.row_count() && page.row_count() < asked && page.next_token().empty();
}

// A server that caps pages may still skip by the size that was asked, so its own size is asked.
std::int64_t size_after(Page& first, std::int64_t asked) {
  return first.next_token().empty() ? std::clamp<std::int64_t>(first.row_count(), 1, asked) : asked;
}

// Null stands for an empty list on some servers.
bool is_list(Page& page) {
  const json::value& result = page.reply.result();
  if (page.reply.rows() != nullptr) return true;
  if (result.is_object() && !result.get_object().empty()) {
    return result.get_object().contains("data") && member(result, {"data"}).is_null() &&
           page.total().value_or(0) == 0;
  }
  return as_list(result).size() == (result.is_object() ? 1U : 0U) && page.total().value_or(0) == 0;
}

Result<Page> fetch_rows(Endpoint& endpoint, const Listing& listing, const PageRequest& request,
                        const Work& work) {
  Page page = TRY(fetch_page(endpoint, listing, request, work));
  if (request.number > 0 && page.reply.result().is_null()) return page;
  if (!is_list(page))
    return fail(kBadEnvelope, "The reply from {} has no list in `result.data`.", listing.path);
  return page;
}

// The first page, and the second where it is only wanted to see that it is empty.
struct Opening {
  Page first;
  std::optional<Result<Page>> second;
};

Result<Opening> open(Endpoint& endpoint, const Listing& listing, const PullOptions& options,
                     const Work& work) {
  const PageRequest request{.size = static_cast<std::int64_t>(options.page_size)};
  Opening opening{.first = TRY((options.any_shape ? fetch_page : fetch_rows)(endpoint, listing,
                                                                             request, work))};
  Page& first = opening.first;
  if (first.row_count() > 0 && looks_whole(first, request.size) && !options.trust_total) {
    opening.second = fetch_rows(endpoint, listing,
                                {.number = 1,
                                 .size = first.row_count(),
                                 .results_id = first.results_id,
                                 .kind = Kind::companion},
                                work);
  }
  return opening;
}

// The pages of one listing.
class Walk {
 public:
  Walk(Endpoint& endpoint, const Listing& listing, Intake& intake, const Work& work)
      : endpoint_(endpoint),
        listing_(listing),
        intake_(intake),
        work_(work),
        seen_{.asked = static_cast<std::int64_t>(intake.options().page_size)} {}

  Result<void> run(Opening opening) {
    intake_.begin_listing();
    size_ = size_after(opening.first, seen_.asked);
    seen_.step = opening.first.row_count();
    results_id_ = opening.first.results_id;
    seen_.by_token = !opening.first.next_token().empty();
    seen_.total = opening.first.total();
    seen_.names_tokens =
        member(opening.first.reply.envelope, {"metadata", "pagination"}).is_object() &&
        opening.first.reply.envelope.at("metadata")
            .at("pagination")
            .get_object()
            .contains("nextPageToken");
    bool more = TRY(absorb(std::move(opening.first)));
    if (more && opening.second) {
      started_ = 2;
      more = TRY(absorb(*std::move(opening.second)));
    }
    while (more) {
      look_ahead(number_);
      Result<Page> page = ahead_.take();
      if (!seen_.by_token)
        look_ahead(number_);  // So that none is idle while this page is taken in.
      more = TRY(absorb(std::move(page)));
    }
    if (!intake_.full()) judge_end(seen_, listing_.path, intake_);
    intake_.end_listing(seen_.total);
    return {};
  }

 private:
  [[nodiscard]] std::int64_t received() const { return intake_.listed(); }

  // Starts the pages that are likely to be needed.
  void look_ahead(std::int64_t needed) {
    std::int64_t last = needed;
    if (!seen_.by_token && seen_.step > 0) {
      const bool credible = seen_.total && needed * seen_.step < *seen_.total + seen_.step;
      // Past a total that proved wrong, the bet doubles with each page.
      last = credible ? (*seen_.total + seen_.step - 1) / seen_.step
                      : std::max(needed, 2 * needed - 1 - misses_);
      if (credible && intake_.options().trust_total) --last;
      last = std::max(needed, std::min(last, needed + (intake_.room() / seen_.step)));
    }
    // Those beyond the server's limit wait at its turnstile, and go while others are being parsed.
    const bool counted = seen_.total > (needed + 1) * seen_.step;
    const std::size_t window = endpoint_.limits().concurrency * (counted ? 2 : 1);
    while (started_ <= last && ahead_.size() < window) {
      const PageRequest request{.number = started_++,
                                .size = size_,
                                .token = token_,
                                .results_id = results_id_,
                                .kind = is_formality(started_ - 1) ? Kind::companion : Kind::read};
      ahead_.start([this, request] { return fetch_rows(endpoint_, listing_, request, work_); });
    }
  }

  // Whether the page follows a short one with which, by the total, the list ends.
  [[nodiscard]] bool is_formality(std::int64_t number) const {
    return seen_.total && seen_.step > 0 && *seen_.total % seen_.step != 0 &&
           number * seen_.step > *seen_.total && (number - 1) * seen_.step < *seen_.total &&
           received() <= *seen_.total;
  }

  // Whether to go on.
  Result<bool> absorb(Result<Page> page) {
    const std::int64_t number = number_++;
    if (!page && page.error().is(kCancelled)) return std::unexpected(page.error());
    const std::int64_t fresh = page ? TRY(intake_.add(*page, number)) : 0;
    if (intake_.full()) {
      if (page && page->total()) seen_.total = page->total();
      return false;
    }
    if (fresh == 0 && number == 1) {
      if (!results_id_.empty() && (page || is_refusal(page.error())))
        return search_again(!page || page->row_count() == 0);
      // The server pages its stored search, which had no more.
      if (stored_search_ended_ && page) return false;
    }
    if (!page) return pass_over(page.error(), number);
    failures_ = 0;
    const std::string used_token = std::exchange(token_, page->next_token());
    if (fresh == 0) return after_nothing_new(*page, number, used_token);
    seen_.uneven = seen_.uneven || (number > 0 && seen_.last_count < seen_.step);
    seen_.total_moved = seen_.total_moved || page->total() != seen_.total;
    misses_ = 0;
    seen_.last_count = page->row_count();
    seen_.reported_size = count_of(page->reply.paging("pageSize"));
    if (page->total()) seen_.total = page->total();
    if (seen_.step == 0) seen_.step = seen_.last_count;
    work_.report({.stage = "fetching",
                  .done = static_cast<std::uint64_t>(received()),
                  .total = seen_.total});
    if (intake_.options().trust_total && seen_.total == received()) return false;
    return !seen_.by_token || !token_.empty();
  }

  // Breedbase stores only the page that a search named, so each page takes a search of its own.
  bool search_again(bool stored_search_ended) {
    stored_search_ended_ = stored_search_ended;
    results_id_.clear();
    ahead_.clear();
    number_ = started_ = 1;
    return true;
  }

  bool after_nothing_new(Page& page, std::int64_t number, const std::string& used_token) {
    const bool expects_more = seen_.total > received();
    if (page.row_count() > 0) {
      // One page may hold nothing but further rows of what came before.
      if (!intake_.was_replay() && (!seen_.by_token || !token_.empty()) &&
          ++misses_ <= kMostFailuresInARow)
        return true;
      seen_.repeated_page = number;
      return false;
    }
    if (seen_.by_token) {
      const bool moves_on = !token_.empty() && token_ != used_token;
      if (!moves_on || ++misses_ <= kMostEmptyTokenPages) return moves_on;
      if (seen_.total == received()) return false;
      intake_.caveats().add_gap(fmt::format(
          "{}: {} pages in a row were empty, so no more were read.", listing_.path, misses_));
      return false;
    }
    seen_.uneven = seen_.uneven || page.reply.result().is_null();
    // One empty page may be a hole.
    const bool was_full = seen_.last_count == seen_.step;
    seen_.last_count = 0;
    if (number == 0) size_ = seen_.asked;
    return expects_more && was_full && ++misses_ == 1;
  }

  // Whether a page failed only because the list had ended.
  bool lies_past_end(const Error& error, std::int64_t number) {
    if (seen_.by_token) return false;
    const bool counted =
        seen_.total && number * seen_.step >= *seen_.total && received() <= *seen_.total;
    if (counted && failures_ > 0) return true;
    if (seen_.last_count < seen_.step && !(seen_.total > received())) return true;
    const bool first_was_short = number == 1 && seen_.step < seen_.asked;
    if (counted && !seen_.total_moved && (first_was_short || number > 1)) return true;
    // What is left could as well be a capped or miscounted list, and a real failure.
    const bool plausible = counted || (first_was_short && !seen_.total);
    if (!plausible || !is_refusal(error) || error.is(kErrorStatus) || seen_.total_moved)
      return false;
    intake_.caveats().warn(
        fmt::format("{}: page {} was refused, which was taken for the end of the list. {}",
                    listing_.path, number, error.message));
    return true;
  }

  bool pass_over(const Error& error, std::int64_t number) {
    if (lies_past_end(error, number)) return false;
    const std::int64_t first = number * seen_.step;
    seen_.failed = true;
    const std::int64_t last =
        seen_.total > first ? std::min(*seen_.total, first + seen_.step) : first + seen_.step;
    intake_.caveats().add_gap(fmt::format("{}: page {} (rows {} to {}) is missing. {}",
                                          listing_.path, number, first + 1, last, error.message));
    if (!seen_.by_token && ++failures_ < kMostFailuresInARow) return true;
    intake_.caveats().add_gap(
        fmt::format("{}: no page after page {} was read.", listing_.path, number));
    return false;
  }

  Endpoint& endpoint_;
  const Listing& listing_;
  Intake& intake_;
  const Work& work_;
  PagingHistory seen_;
  std::int64_t size_ = 0;  // Asked of all pages but the first.
  std::string token_;
  std::string results_id_;
  std::int64_t number_ = 0;   // The next page to absorb.
  std::int64_t started_ = 1;  // The next to start.
  int failures_ = 0;          // In a row.
  int misses_ = 0;            // Pages without new rows.
  bool stored_search_ended_ = false;
  Ahead<Page> ahead_;  // Last, as its requests use the rest.
};

}  // namespace

Result<Pulled> pull(Endpoint& endpoint, std::span<const Listing> listings,
                    const PullOptions& options, const Work& work) {
  Intake intake(options, listings.size() > 1);
  Ahead<Opening> openings;
  std::size_t started = 0;
  std::size_t failures = 0;
  bool begun = false;
  for (const Listing& listing : listings) {
    while (started < listings.size() && openings.size() < endpoint.limits().concurrency) {
      openings.start(
          [&, next = &listings[started++]] { return open(endpoint, *next, options, work); });
    }
    Result<Opening> opening = openings.take();
    if (!opening) {
      // One value of a filter may be refused, and the others be good.
      const bool hopeless =
          !begun && ++failures == std::min<std::size_t>(listings.size(), kMostFailuresInARow);
      if (hopeless || status_of(opening.error()) == 0)
        return std::unexpected(std::move(opening).error());
      intake.caveats().add_gap(fmt::format("The rows for {} are missing. {}",
                                           to_text(listing.parameters), opening.error().message));
      continue;
    }
    if (!std::exchange(begun, true) && options.on_first_page) options.on_first_page(opening->first);
    if (options.any_shape && opening->first.reply.rows() == nullptr) break;
    TRY(Walk(endpoint, listing, intake, work).run(*std::move(opening)));
    if (intake.full()) break;
  }
  return intake.finish();
}

}  // namespace labport::brapi
