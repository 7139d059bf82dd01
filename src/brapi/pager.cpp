#include "brapi/pager.h"

#include <algorithm>
#include <set>

#include "brapi/ahead.h"
#include "brapi/fields.h"
#include "brapi/intake.h"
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
        asked_(static_cast<std::int64_t>(intake.options().page_size)) {}

  Result<void> run(Opening opening) {
    intake_.begin_listing();
    size_ = size_after(opening.first, asked_);
    step_ = opening.first.row_count();
    results_id_ = opening.first.results_id;
    by_token_ = !opening.first.next_token().empty();
    total_ = opening.first.total();
    names_tokens_ = member(opening.first.reply.envelope, {"metadata", "pagination"}).is_object() &&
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
      if (!by_token_) look_ahead(number_);  // So that none is idle while this page is taken in.
      more = TRY(absorb(std::move(page)));
    }
    if (!intake_.full()) judge();
    intake_.end_listing(total_);
    return {};
  }

 private:
  [[nodiscard]] std::int64_t received() const { return intake_.listed(); }

  // Starts the pages that are likely to be needed.
  void look_ahead(std::int64_t needed) {
    std::int64_t last = needed;
    if (!by_token_ && step_ > 0) {
      const bool credible = total_ && needed * step_ < *total_ + step_;
      // Past a total that proved wrong, the bet doubles with each page.
      last = credible ? (*total_ + step_ - 1) / step_ : std::max(needed, 2 * needed - 1 - misses_);
      if (credible && intake_.options().trust_total) --last;
      last = std::max(needed, std::min(last, needed + (intake_.room() / step_)));
    }
    // Those beyond the server's limit wait at its turnstile, and go while others are being parsed.
    const bool counted = total_ > (needed + 1) * step_;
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
    return total_ && step_ > 0 && *total_ % step_ != 0 && number * step_ > *total_ &&
           (number - 1) * step_ < *total_ && received() <= *total_;
  }

  // Whether to go on.
  Result<bool> absorb(Result<Page> page) {
    const std::int64_t number = number_++;
    if (!page && page.error().is(kCancelled)) return std::unexpected(page.error());
    const std::int64_t fresh = page ? TRY(intake_.add(*page, number)) : 0;
    if (intake_.full()) {
      if (page && page->total()) total_ = page->total();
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
    uneven_ = uneven_ || (number > 0 && last_count_ < step_);
    total_moved_ = total_moved_ || page->total() != total_;
    misses_ = 0;
    last_count_ = page->row_count();
    reported_size_ = count_of(page->reply.paging("pageSize"));
    if (page->total()) total_ = page->total();
    if (step_ == 0) step_ = last_count_;
    work_.report(
        {.stage = "fetching", .done = static_cast<std::uint64_t>(received()), .total = total_});
    if (intake_.options().trust_total && total_ == received()) return false;
    return !by_token_ || !token_.empty();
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
    const bool expects_more = total_ > received();
    if (page.row_count() > 0) {
      // One page may hold nothing but further rows of what came before.
      if (!intake_.was_replay() && (!by_token_ || !token_.empty()) &&
          ++misses_ <= kMostFailuresInARow)
        return true;
      repeated_page_ = number;
      return false;
    }
    if (by_token_) {
      const bool moves_on = !token_.empty() && token_ != used_token;
      if (!moves_on || ++misses_ <= kMostEmptyTokenPages) return moves_on;
      if (total_ == received()) return false;
      intake_.caveats().add_gap(fmt::format(
          "{}: {} pages in a row were empty, so no more were read.", listing_.path, misses_));
      return false;
    }
    uneven_ = uneven_ || page.reply.result().is_null();
    // One empty page may be a hole.
    const bool was_full = last_count_ == step_;
    last_count_ = 0;
    if (number == 0) size_ = asked_;
    return expects_more && was_full && ++misses_ == 1;
  }

  // Whether a page failed only because the list had ended.
  bool lies_past_end(const Error& error, std::int64_t number) {
    if (by_token_) return false;
    const bool counted = total_ && number * step_ >= *total_ && received() <= *total_;
    if (counted && failures_ > 0) return true;
    if (last_count_ < step_ && !(total_ > received())) return true;
    const bool first_was_short = number == 1 && step_ < asked_;
    if (counted && !total_moved_ && (first_was_short || number > 1)) return true;
    // What is left could as well be a capped or miscounted list, and a real failure.
    const bool plausible = counted || (first_was_short && !total_);
    if (!plausible || !is_refusal(error) || error.is(kErrorStatus) || total_moved_) return false;
    intake_.caveats().warn(
        fmt::format("{}: page {} was refused, which was taken for the end of the list. {}",
                    listing_.path, number, error.message));
    return true;
  }

  bool pass_over(const Error& error, std::int64_t number) {
    if (lies_past_end(error, number)) return false;
    const std::int64_t first = number * step_;
    failed_ = true;
    const std::int64_t last = total_ > first ? std::min(*total_, first + step_) : first + step_;
    intake_.caveats().add_gap(fmt::format("{}: page {} (rows {} to {}) is missing. {}",
                                          listing_.path, number, first + 1, last, error.message));
    if (!by_token_ && ++failures_ < kMostFailuresInARow) return true;
    intake_.caveats().add_gap(
        fmt::format("{}: no page after page {} was read.", listing_.path, number));
    return false;
  }

  // Compares what came with what the server said.
  void judge() {
    Caveats& caveats = intake_.caveats();
    const std::string& path = listing_.path;
    const std::int64_t count = received();
    const std::int64_t distinct = intake_.distinct();
    const bool agrees = total_ == count || total_ == distinct;
    if (repeated_page_) {
      // One short page, from a server that seems not to page this list at all.
      const bool unpaged =
          *repeated_page_ == 1 && step_ < asked_ &&
          (intake_.options().any_shape ? total_ < count : total_.value_or(0) == 0) &&
          (reported_size_ > step_ || names_tokens_ ||
           (intake_.options().any_shape && reported_size_ != step_));
      // So round a number may as well be a cap.
      if (unpaged || (*repeated_page_ == 1 && agrees && step_ < asked_ && step_ % 50 == 0)) {
        caveats.warn(
            fmt::format("{}: the server ignores `page`, so its {} rows were "
                        "taken to be all.",
                        path, count));
        return;
      }
      const bool ended = last_count_ < step_;
      const bool unsure = *repeated_page_ == 1 && step_ == asked_ && !names_tokens_;
      if (agrees ? unsure : !ended || total_ > count) {
        caveats.add_gap(fmt::format(
            "{}: page {} repeated earlier rows, so nothing past the first {} could be read{}.",
            path, *repeated_page_, distinct,
            total_ > count ? fmt::format(" of a reported {}", *total_) : ""));
        return;
      }
    }
    if (failed_ || !(intake_.overlapped() || total_)) return;
    if (intake_.overlapped() ? !agrees : total_ > count && (uneven_ || by_token_ || count == 0)) {
      caveats.add_gap(
          fmt::format("{}: {}, so rows may be missing: {} came{}.", path,
                      intake_.overlapped() ? "pages overlapped" : "pages were short or ended early",
                      distinct, total_ ? fmt::format(" of a reported {}", *total_) : ""));
    } else if (!agrees) {
      caveats.warn(
          fmt::format("{}: the server's totalCount is {}, but its pages end after {} rows. Counts "
                      "here are of those; if the total is right, the server withholds the rest.",
                      path, *total_, count));
    }
  }

  Endpoint& endpoint_;
  const Listing& listing_;
  Intake& intake_;
  const Work& work_;
  const std::int64_t asked_;  // The size of the first page.
  std::int64_t size_ = 0;     // Asked of the others.
  std::int64_t step_ = 0;     // What a full page holds.
  bool by_token_ = false;
  std::string token_;
  std::string results_id_;
  std::int64_t number_ = 0;   // The next page to absorb.
  std::int64_t started_ = 1;  // The next to start.

  std::optional<std::int64_t> total_;  // These three are of the last page with new rows.
  std::optional<std::int64_t> reported_size_;
  std::int64_t last_count_ = 0;
  int failures_ = 0;  // In a row.
  int misses_ = 0;    // Pages without new rows.
  bool failed_ = false;
  bool total_moved_ = false;
  bool names_tokens_ = false;  // If only to say that there is none.
  bool stored_search_ended_ = false;
  bool uneven_ = false;  // A short page was not the last.
  std::optional<std::int64_t> repeated_page_;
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
