// A search as one GraphQL request, and its reply. Only rewritten names enter the query's text;
// every value, and every raw name, travels as a variable.
#pragma once

#include <string>
#include <vector>

#include "catalogue/back_end.h"

namespace labport::catalogue {

struct GraphqlRequest {
  std::string query;
  json::object variables;
  std::vector<std::string> warnings;  // Where Arranger's answer will fall short.
  std::vector<bool> off_scope;        // For each facet.
};

// With `after`, a page in the order of ids, whose edges tell where to go on; null begins.
[[nodiscard]] Result<GraphqlRequest> write_request(const Search& search, const Schema& schema,
                                                   const std::string& document_type,
                                                   const json::value* after = nullptr);

// `data` is what the reply holds under the document type.
[[nodiscard]] Result<Found> read_reply(const json::value& data, const Search& search,
                                       const GraphqlRequest& request);

}  // namespace labport::catalogue
