#pragma once

#include <chrono>
#include <cstdint>

namespace labport::workspace {

inline constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;

struct Limits {
  std::chrono::seconds lifetime{86'400};            // Of a dataframe, from when it was made.
  std::int64_t account_bytes = 20'480 * kMebibyte;  // For one account: see Caller::account().
  std::int64_t total_bytes = 51'200 * kMebibyte;

  std::chrono::milliseconds query_timeout{30'000};
  std::chrono::milliseconds load_timeout{600'000};
  std::chrono::milliseconds analysis_timeout{600'000};
  std::int64_t memory_bytes = 1024 * kMebibyte;  // For a query, before it spills to disk.
  std::int64_t spill_bytes = 20'480 * kMebibyte;
  std::int64_t workers = 0;  // 0 for as many as fit half the machine's memory.

  std::int64_t inline_rows = 10'000;
  std::int64_t inline_bytes = 2 * kMebibyte;  // Hosts hang up on a reply of 11 MiB.
  std::int64_t table_columns = 10'000;
  std::int64_t plot_points = 10'000'000;

  // What a worker may allocate in all. DuckDB counts only a part of what it uses.
  [[nodiscard]] std::int64_t memory_ceiling_bytes() const {
    return (2 * memory_bytes) + (512 * kMebibyte);
  }
};

}  // namespace labport::workspace
