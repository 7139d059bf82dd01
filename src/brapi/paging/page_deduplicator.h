// Decides which rows of each page the pager passes on: those that are new, wanted and within the
// cap.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "brapi/paging/pager.h"
#include "brapi/paging/seen_rows.h"
#include "brapi/paging/unit_merger.h"

namespace labport::brapi {

// Serves one walk over one or more listings, from one thread. It keeps the id and a digest of every
// row, so its memory grows with the rows read.
class PageDeduplicator {
 public:
  // `options` must outlive it.
  PageDeduplicator(const PagerOptions& options, bool several_listings);

  [[nodiscard]] const PagerOptions& options() const { return options_; }
  [[nodiscard]] Caveats& caveats() { return result_.caveats; }

  void begin_listing();
  // Passes on the page's rows. Returns how many of them were new to the current listing.
  [[nodiscard]] Result<std::int64_t> add(ListPage& page, std::int64_t number);
  void end_listing(std::optional<std::int64_t> stated_total);

  // The current listing's rows so far. listed() also counts those that the server lists twice.
  [[nodiscard]] std::int64_t listed() const { return listing_->distinct + listing_->listed_again; }
  [[nodiscard]] std::int64_t distinct() const { return listing_->distinct; }
  [[nodiscard]] bool overlapped() const { return listing_->overlapped; }
  // Whether the last page held only rows that had come before, just as they were.
  [[nodiscard]] bool was_replay() const { return listing_->replay; }

  // A row was refused for the cap, so no more are wanted.
  [[nodiscard]] bool full() const { return result_.capped; }
  // How many more rows could be taken.
  [[nodiscard]] std::int64_t room() const { return max_rows_ - result_.rows; }

  [[nodiscard]] Result<PagerResult> finish();

 private:
  struct ListingState {
    explicit ListingState(const PagerOptions& options)
        : seen(options.id, options.remembered_rows) {}

    SeenRows seen;
    std::set<std::size_t> pages;  // Digests, to notice a repeated page whose rows have no ids.
    boost::unordered_flat_map<std::size_t, std::int64_t> delivered;  // Rows by digest.
    std::int64_t distinct = 0;
    std::int64_t listed_again = 0;
    bool overlapped = false;
    bool replay = false;
  };

  struct SortedRows {
    std::vector<json::value*> fresh;
    std::vector<const json::value*> changed;  // Repeats of an id, with other content.
  };

  [[nodiscard]] SortedRows sort_rows(json::array& rows, std::int64_t number);
  [[nodiscard]] Result<void> deliver(json::value& row);
  [[nodiscard]] bool came_in_earlier_listing(const json::value& row);

  const PagerOptions& options_;
  const std::int64_t max_rows_;
  std::optional<UnitMerger> units_;  // Only for a list of observation units.
  std::optional<ListingState> listing_;
  std::optional<SeenRows> taken_;  // The rows of all listings, if there are several.
  boost::unordered_flat_map<std::size_t, std::int64_t>
      copies_;  // By digest, the most copies of a row that one listing had.
  PagerResult result_;
  std::int64_t looked_at_ = 0;
  std::int64_t stated_total_ = 0;
  std::int64_t duplicates_ = 0;
  std::int64_t conflicts_ = 0;
  std::int64_t nulls_ = 0;
  bool dropped_nonmatching_ = false;
};

}  // namespace labport::brapi
