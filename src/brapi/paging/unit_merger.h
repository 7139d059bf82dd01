// Makes one record of an observation unit that a server lists several times: see
// ToleratedQuirks::repeated_row_id.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <functional>
#include <string>

#include "base/error.h"
#include "base/json.h"

namespace labport::brapi {

// Holds each unit back until kWindow more records have come without a repeat of it, and then passes
// it on, in the order added. So its memory does not grow with the list, beyond a digest for each
// unit. Servers list a unit's repeats together. Use from one thread.
class UnitMerger {
 public:
  // A record is a unit, or an item of one of its merged lists.
  static constexpr std::size_t kWindow = 25'000;

  using Take = std::function<Result<void>(json::value& unit)>;
  explicit UnitMerger(Take take) : take_(std::move(take)) {}

  // An id may mean another unit in another listing, so nothing more is merged into those so far.
  void begin_listing();
  // Passes on the units that have waited long enough. `rows` are all the rows of the next page.
  [[nodiscard]] Result<void> begin_page(const json::array& rows);
  // Holds a unit's first row, which keeps its page's memory alive.
  void add(json::value unit);
  // Adds the new list items of a repeated row to its unit. False if that loses something: the row
  // names another line or study, or its unit was passed on already.
  [[nodiscard]] bool merge(const json::object& repeat);
  // Passes on the rest.
  [[nodiscard]] Result<void> finish();

 private:
  struct HeldUnit {
    json::value row;
    std::size_t last_seen = 0;                     // The value of `records_` after its last page.
    boost::unordered_flat_set<std::size_t> items;  // Digests. Filled at its first repeat.
  };

  [[nodiscard]] Result<void> pass_on_first();

  Take take_;
  std::deque<HeldUnit> held_;
  boost::unordered_flat_map<std::string, HeldUnit*> held_by_id_;
  boost::unordered_flat_set<std::size_t> passed_on_;  // Digests of ids.
  std::size_t records_ = 0;
};

}  // namespace labport::brapi
