// Decides, once a listing has ended, whether all its rows came.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "brapi/paging/page_deduplicator.h"

namespace labport::brapi {

// How a server has paged one listing so far.
struct PagingHistory {
  std::int64_t first_page_size = 0;  // The pageSize that was asked of the first page.
  std::int64_t full_page_rows = 0;   // How many rows the server puts in a full page.
  std::optional<std::int64_t> first_total;
  bool by_token = false;
  bool has_token_key = false;  // The server sends a `nextPageToken` key, even an empty one.

  // These three describe the last page that had new rows.
  std::optional<std::int64_t> total;
  std::optional<std::int64_t> reported_size;
  std::int64_t last_page_rows = 0;

  bool total_changed = false;       // Pages have stated different totals.
  bool page_failed = false;         // A page failed, and is recorded as missing.
  bool withholds_next_row = false;  // The server counts a row past the last, but does not send it.
  std::optional<std::int64_t> repeated_page;  // The page that ended the list by repeating rows.
};

// Compares the rows that came with what the server stated. Adds missing rows or a warning to the
// caveats of `deduplicator` unless the two show that the listing is complete.
void check_listing_complete(const PagingHistory& history, std::string_view path,
                            PageDeduplicator& deduplicator);

}  // namespace labport::brapi
