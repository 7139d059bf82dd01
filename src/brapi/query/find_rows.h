// Finds the rows of one entity that pass some filters: plans the requests, fetches every page, and
// checks each row against the filters.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "brapi/connection/connection.h"
#include "brapi/paging/pager.h"
#include "brapi/query/filter_spellings.h"
#include "brapi/query/row_filter_check.h"

namespace labport::brapi {

// A condition that is only checked here, as no server can apply it.
struct NamedRowTest {
  std::string name;
  RowTest test;
};

struct RowQuery {
  std::string_view entity;
  Filters filters;
  std::vector<NamedRowTest> tests;
  Alternatives alternatives;  // They narrow a GET for `tests`, as in plan_requests().
  std::function<void(ListPage&)> on_first_page;
  std::function<bool()> has_enough;  // As in PagerOptions.
  std::size_t max_rows = 0;          // For these two, 0 means the value in Limits.
  std::size_t page_size = 0;
  std::size_t remembered_rows = 0;  // As in PagerOptions.
  std::string cap_advice{kRowCapAdvice};
};

// Whether the query has any of the filters `keys`, which has spaces between them.
[[nodiscard]] bool has_filter(const RowQuery& query, std::string_view keys);

// A query that labport makes for itself. `filters` are as in the body of a search.
[[nodiscard]] RowQuery query_for(std::string_view entity, const json::object& filters);

struct FetchedRows : PagerResult {
  json::object applied;                 // As RequestPlan::applied.
  std::int64_t scanned = 0;             // How many rows were checked against the filters.
  std::vector<std::string> unverified;  // As RowFilterCheck::unverified().
};

// Gets each row, after normalise_row(). The row is freed with its page: see detached_copy().
using TakeRow = std::function<Result<void>(const json::object& row)>;

// The rows are whole in every dialect, so this may ask for other entities than the query's.
[[nodiscard]] Result<FetchedRows> find_rows(const Connection& connection, const RowQuery& query,
                                            const TakeRow& take, const Work& work);

// The same from the entity's own list alone, whatever that is known to lack.
[[nodiscard]] Result<FetchedRows> find_listed_rows(const Connection& connection,
                                                   const RowQuery& query, const TakeRow& take,
                                                   const Work& work);

// One field of each row, without blanks or repeats. Its caveats are added to `caveats`.
[[nodiscard]] Result<std::vector<std::string>> find_values(const Connection& connection,
                                                           const RowQuery& query,
                                                           std::string_view key, Caveats& caveats,
                                                           const Work& work);

// GET /{entity}/{id}, or the list by that id on a server that lacks this path.
// Fails with `absent` only if the server says that there is none.
[[nodiscard]] Result<json::object> get_record(const Connection& connection, std::string_view entity,
                                              const std::string& id, const Reason& absent,
                                              const Work& work,
                                              RequestKind kind = RequestKind::read);

// A copy that does not keep its page alive.
[[nodiscard]] inline json::object detached_copy(const json::object& row) {
  return {row, json::storage_ptr()};
}

}  // namespace labport::brapi
