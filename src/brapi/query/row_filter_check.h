// Checks filters against the rows that came back, since servers silently ignore some.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "brapi/query/filters.h"

namespace labport::brapi {

enum class RowVerdict : std::uint8_t { passes, fails, unknown };

using RowTest = std::function<RowVerdict(const json::object& row)>;

[[nodiscard]] RowTest row_test_for(const Filter& filter);

// Drops the rows that contradict a filter. A row that does not show a filter's field is kept only
// if the filter was sent, and no row so far has shown that the server ignores it.
class RowFilterCheck {
 public:
  RowFilterCheck(const Filters& filters, const std::set<std::string>& sent);

  // Adds a test that no server makes. Rows that fail it, or give `unknown`, are dropped.
  void add(std::string name, RowTest test);

  // The server is known to apply this filter, so rows that do not show it need no warning.
  void trust(std::string_view key);

  void drop_nonmatching(std::vector<json::value*>& rows);

  void report(Caveats& caveats) const;
  // The keys of the filters that some kept rows could not be checked against.
  [[nodiscard]] std::vector<std::string> unverified() const;

 private:
  struct FilterState {
    std::string key;
    RowTest test;
    bool sent = false;
    bool trusted = false;
    bool shown = false;  // Some row has shown the filter's field.
    std::int64_t failed = 0;
    std::int64_t kept_unverified = 0;
    std::int64_t dropped_unverified = 0;
  };

  std::vector<FilterState> checks_;
};

}  // namespace labport::brapi
