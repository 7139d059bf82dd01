// The rows of one noun that pass some filters: planned, paged and checked.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "brapi/connection.h"
#include "brapi/pager.h"
#include "brapi/sieve.h"

namespace labport::brapi {

struct LocalTest {
  std::string name;
  Test test;
};

struct Search {
  std::string_view noun;
  Filters filters;
  std::vector<LocalTest> tests;
  std::function<void(Page&)> on_first_page;
  std::size_t max_rows = 0;  // These two default to the limits' own.
  std::size_t page_size = 0;
  std::string_view cap_setting = "BRAPI_SPILL_MAX_ROWS";
};

// For filters that are written in code.
[[nodiscard]] Search search_for(std::string_view noun, const json::object& filters);

struct Found : Pulled {
  json::object applied;
  std::vector<std::string> unverified;
};

// Gets each row, after conform(). The row goes with its page.
using TakeRow = std::function<Result<void>(const json::object& row)>;

[[nodiscard]] Result<Found> find(const Connection& connection, const Search& search,
                                 const TakeRow& take, const Work& work);

// One field of each row, without blanks or repeats. Gaps and warnings go to `caveats`.
[[nodiscard]] Result<std::vector<std::string>> find_values(const Connection& connection,
                                                           const Search& search,
                                                           std::string_view key, Caveats& caveats,
                                                           const Work& work);

// GET /{noun}/{id}. Fails with `absent` only if the server says that there is none.
[[nodiscard]] Result<json::object> get_record(const Connection& connection, std::string_view noun,
                                              const std::string& id, const Reason& absent,
                                              const Work& work, Kind kind = Kind::read);

// A copy that does not keep its page alive.
[[nodiscard]] inline json::object kept(const json::object& row) {
  return {row, json::storage_ptr()};
}

}  // namespace labport::brapi
