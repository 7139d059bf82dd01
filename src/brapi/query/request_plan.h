// Chooses the requests that ask a server for the rows that pass some filters.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "brapi/connection/connection.h"
#include "brapi/paging/fetch_page.h"
#include "brapi/query/filter_spellings.h"
#include "brapi/query/filters.h"

namespace labport::brapi {

struct RequestPlan {
  std::vector<ListRequest> listings;  // Their union holds every row that passes, and maybe others.
  std::set<std::string> sent;  // The keys of the filters that the server is to apply exactly.
  json::object applied;        // Every filter, under the name by which it is sent.
  Caveats caveats;
};

// The best plan first, then what to try if the server refuses it. GET is used where it can say
// everything; else a search; else a GET for each value. Each GET is made once for each of
// `alternatives`, if there are any.
[[nodiscard]] Result<std::vector<RequestPlan>> plan_requests(const Connection& connection,
                                                             const EntitySpec& entity,
                                                             const Filters& filters,
                                                             const Alternatives& alternatives = {});

// The pageSize to ask of a listing of `entity`, of which `wanted_rows` rows are to be read. It is
// `usual`, unless the dialect has them all come in one page.
[[nodiscard]] std::size_t page_size_for(const Dialect& dialect, std::string_view entity,
                                        bool by_search, std::size_t wanted_rows, std::size_t usual);

// `body` with its flags spelt as the server's searches take them.
[[nodiscard]] json::object search_body_for(const Dialect& dialect, json::object body);

}  // namespace labport::brapi
