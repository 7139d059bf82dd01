#include "brapi/paging/page_deduplicator.h"

#include <algorithm>

#include "brapi/connection/dialect.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// A server that ignores a filter must not have its whole database read.
constexpr std::int64_t kLookedAtPerRow = 10;

}  // namespace

PageDeduplicator::PageDeduplicator(const PagerOptions& options, bool several_listings)
    : options_(options), max_rows_(static_cast<std::int64_t>(options.max_rows)) {
  if (several_listings) taken_.emplace(options.id, options.remembered_rows);
  if (options.id == kToleratedQuirks.repeated_row_id) units_.emplace(options.take);
}

void PageDeduplicator::begin_listing() {
  listing_.emplace(options_);
  if (units_) units_->begin_listing();
}

PageDeduplicator::SortedRows PageDeduplicator::sort_rows(json::array& rows, std::int64_t number) {
  ListingState& listing = *listing_;
  SortedRows sorted;
  std::int64_t from_other_pages = 0;
  std::int64_t again = 0;
  bool ids_show_replay = true;
  for (json::value& row : rows) {
    const SeenRows::Occurrence occurrence = listing.seen.add(row, number);
    ids_show_replay = ids_show_replay && occurrence.has_id && !(units_ && occurrence.repeated);
    if (!occurrence.repeated) {
      sorted.fresh.push_back(&row);
    } else if (occurrence.differs) {
      sorted.changed.push_back(&row);
    } else {
      ++(occurrence.page == number ? again : from_other_pages);
    }
  }
  listing.replay =
      (sorted.fresh.empty() && sorted.changed.empty()) ||
      (!ids_show_replay && !listing.pages.insert(std::hash<json::array>()(rows)).second);
  if (listing.replay) return {};
  listing.distinct += std::ssize(sorted.fresh);
  listing.listed_again += again + std::ssize(sorted.changed);
  listing.overlapped = listing.overlapped || from_other_pages > 0;
  duplicates_ += again + from_other_pages;
  return sorted;
}

// Rows are compared by content, as a row may have no id, or one that is unique only in its study.
bool PageDeduplicator::came_in_earlier_listing(const json::value& row) {
  const std::size_t digest = std::hash<json::value>()(row);
  const SeenRows::Occurrence occurrence = taken_->add(row, 0);
  if (++listing_->delivered[digest] <= copies_[digest]) {
    if (!occurrence.has_id)
      caveats().warn(
          "Identical rows without ids came for several values of a filter, and were treated as "
          "duplicates.");
    return true;
  }
  ++copies_[digest];
  if (occurrence.repeated) caveats().warn("Different rows have the same id. All were kept.");
  return false;
}

Result<void> PageDeduplicator::deliver(json::value& row) {
  if (taken_ && came_in_earlier_listing(row)) return {};
  if (room() == 0) {
    result_.capped = true;
    caveats().add(row_cap_caveat(max_rows_, options_.cap_advice));
    return {};
  }
  ++result_.rows;
  if (!units_) return options_.take(row);
  units_->add(std::move(row));
  return {};
}

Result<std::int64_t> PageDeduplicator::add(ListPage& page, std::int64_t number) {
  if (page.row_count() == 0) return 0;
  json::array& rows = *page.reply.rows();
  auto [fresh, changed] = sort_rows(rows, number);
  if (listing_->replay) return 0;
  if (units_) TRY(units_->begin_page(rows));
  const std::int64_t count = std::ssize(fresh);
  nulls_ += static_cast<std::int64_t>(
      std::erase_if(fresh, [](const json::value* row) { return row->is_null(); }));
  const std::size_t before = fresh.size();
  if (options_.drop_nonmatching) options_.drop_nonmatching(fresh);
  dropped_nonmatching_ = dropped_nonmatching_ || fresh.size() < before;
  for (json::value* row : fresh) TRY(deliver(*row));
  for (const json::value* row : changed)
    ++(units_ && units_->merge(row->get_object()) ? duplicates_ : conflicts_);
  looked_at_ += std::ssize(rows);
  if (!full() && looked_at_ > std::max<std::int64_t>(max_rows_, 50'000) * kLookedAtPerRow) {
    result_.capped = true;
    caveats().add({.severity = Severity::missing_rows,
                   .kind = "row_cap",
                   .text = fmt::format("Only the server's first {} rows were read, as it does not "
                                       "apply every filter, and later ones may match. {}",
                                       looked_at_, options_.cap_advice)});
  }
  // A page that only adds to known units counts as new, so that it does not end the list.
  return units_ ? std::max<std::int64_t>(count, 1) : count;
}

void PageDeduplicator::end_listing(std::optional<std::int64_t> stated_total) {
  stated_total_ += stated_total.value_or(0);
}

Result<PagerResult> PageDeduplicator::finish() {
  if (units_) TRY(units_->finish());
  if (duplicates_ > 0) {
    caveats().add({.kind = "duplicate_rows",
                   .text = fmt::format("{} duplicate rows were {}.", duplicates_,
                                       units_ ? "merged into their units" : "removed")});
  }
  if (conflicts_ > 0) {
    caveats().add(
        {.severity = Severity::missing_rows,
         .kind = "conflicting_rows",
         .text = fmt::format(
             "{} rows had a duplicate id but other content. Only the first with each id was kept.",
             conflicts_)});
  }
  if (nulls_ > 0)
    caveats().add({.kind = "null_rows",
                   .text = fmt::format("{} rows were null, and were left out.", nulls_)});
  result_.total = caveats().incomplete() && !dropped_nonmatching_
                      ? std::max(stated_total_, result_.rows)
                      : result_.rows;
  return std::move(result_);
}

}  // namespace labport::brapi
