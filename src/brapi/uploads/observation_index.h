// Finds the observations that are the same scoring as another: of its cell, and at its time.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "brapi/uploads/observation_time.h"
#include "brapi/uploads/writable_observation.h"

namespace labport::brapi {

// A look-up costs O(log n), and O(1) for each match, however often a cell was scored.
class ObservationIndex {
 public:
  struct Entry {
    const WritableObservation* observation = nullptr;
    std::optional<std::size_t> row;  // Its place in the upload, unless it is stored.
    std::optional<ObservationTime> time;
    std::string value;     // As value_key().
    bool claimed = false;  // For the caller: a row was found to be this very observation.
  };

  // `observation` must outlive the index, and keep its cell.
  void add(const WritableObservation& observation, std::optional<std::size_t> row = {});

  // Those of the cell of `given` whose time matches its time in that way. Where a time is lacking,
  // observations of different seasons do not match.
  [[nodiscard]] std::vector<Entry*> matching(const WritableObservation& given, TimeMatch how);

  // In the order added.
  [[nodiscard]] std::span<Entry* const> in_cell(const TrialCell& cell);

 private:
  struct CellEntries {
    std::vector<Entry*> all;
    std::vector<Entry*> undated;
    std::multimap<std::chrono::sys_seconds, Entry*> by_start;  // In UTC, and as written.
  };

  std::deque<Entry> entries_;
  std::map<TrialCell, CellEntries> cells_;
};

// The first of `entries` that has this value and is not claimed, which it then is. Or null.
[[nodiscard]] ObservationIndex::Entry* claim_with_value(
    std::span<ObservationIndex::Entry* const> entries, std::string_view value);

}  // namespace labport::brapi
