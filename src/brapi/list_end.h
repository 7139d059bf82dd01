// Whether a listing that has ended was whole.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "brapi/intake.h"

namespace labport::brapi {

// How a server has paged one listing so far.
struct PagingHistory {
  std::int64_t asked = 0;  // The size of the first page.
  std::int64_t step = 0;   // What a full page holds.
  bool by_token = false;
  bool names_tokens = false;  // If only to say that there is none.

  std::optional<std::int64_t> total;  // These three are of the last page with new rows.
  std::optional<std::int64_t> reported_size;
  std::int64_t last_count = 0;

  bool total_moved = false;
  bool failed = false;  // A page is missing, and has been named.
  bool uneven = false;  // A short page was not the last.
  std::optional<std::int64_t> repeated_page;
};

// Compares what came with what the server said, and adds any gap or warning to the intake's
// caveats.
void judge_end(const PagingHistory& seen, std::string_view path, Intake& intake);

}  // namespace labport::brapi
