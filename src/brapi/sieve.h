// Checks filters against the rows that came back, since servers ignore some without a word.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "brapi/filters.h"

namespace labport::brapi {

enum class Verdict : std::uint8_t { passes, fails, unknown };

using Test = std::function<Verdict(const json::object& row)>;

[[nodiscard]] Test test_of(const Filter& filter);

// A row that does not show a filter's field has the benefit of the doubt only while the server
// seems to honour that filter.
class Sieve {
 public:
  Sieve(const Filters& filters, const std::set<std::string>& sent);

  // For a test that no server makes, so that what fails it is no news. Unknown fails too.
  void add(std::string name, Test test);

  void sift(std::vector<json::value*>& rows);

  void report(Caveats& caveats) const;
  // The keys of the filters that some rows were taken on trust to pass.
  [[nodiscard]] std::vector<std::string> unverified() const;

 private:
  struct Check {
    std::string key;
    Test test;
    bool sent = false;
    bool shown = false;  // By any row.
    std::int64_t failed = 0;
    std::int64_t trusted = 0;
    std::int64_t blank = 0;  // Left out, for not showing the field.
  };

  std::vector<Check> checks_;
};

}  // namespace labport::brapi
