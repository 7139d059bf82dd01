// What every brapi_find tool does with its rows.
#pragma once

#include "brapi/query/find_rows.h"
#include "brapi/query/unmatched_values.h"
#include "brapi/query/value_counter.h"
#include "tools/brapi/common.h"
#include "tools/brapi/result_table.h"

namespace labport::tools::breeding {

struct FindResult {
  std::string alias;
  std::vector<json::value> results;
  bool hasMore = false;    // Not all the rows are in `results`.
  bool truncated = false;  // Rows of the source are missing from the dataframe too.
  brapi::Distributions distributions;
  Omittable<workspace::Handle> dataframe;
  std::int64_t totalCount = 0;
  std::int64_t returnedCount = 0;
  json::object appliedFilters;
  Omittable<std::vector<std::string>> unverifiedFilters;
  Omittable<std::string> refinementHint;
  Omittable<std::string> notice;
  Inline<CaveatKeys> caveats;
};

// Fits a query to a server before its rows are fetched. False if no row can match.
using PrepareQuery =
    std::function<Result<bool>(const brapi::Connection&, brapi::RowQuery&, Caveats&, const Work&)>;

// What a brapi_find tool was asked.
struct FindRequest {
  const brapi::EntitySpec* entity = nullptr;
  std::optional<std::string> alias;
  std::optional<std::int64_t> load_limit;
  std::optional<json::object> extra_filters;
  std::vector<brapi::FilterArgument> filters;
  std::vector<brapi::ValueCounter::Field> counted_fields;  // Those of `distributions`.
  PrepareQuery prepare;                                    // Optional.

  // Before `prepare`.
  [[nodiscard]] brapi::RowQuery query(Caveats& caveats) const;
};

// What brapi_find_studies, _germplasm or _observations would be asked by `arguments`.
[[nodiscard]] Result<FindRequest> read_find_request(std::string_view entity,
                                                    const json::object& arguments);

// One call of a brapi_find tool. It refers to the Call, and must not outlive it.
class FindCall {
 public:
  // Connects if need be. No rows are fetched yet, so the tool may still change `query`.
  [[nodiscard]] static Result<std::unique_ptr<FindCall>> begin(BrapiTools& tools, Call& call,
                                                               const FindRequest& request);

  FindCall(BrapiTools& tools, Call& call, brapi::ConnectionPtr server, const FindRequest& request);

  [[nodiscard]] Result<void> take(const json::object& row);
  // Takes the rows of `query`.
  [[nodiscard]] Result<brapi::FetchedRows> fetch();
  // Makes the result, and the dataframe if one is needed. Both get `caveats` as it is by then.
  [[nodiscard]] Result<FindResult> finish(brapi::FetchedRows found);
  [[nodiscard]] Result<FindResult> run() { return finish(TRY(fetch())); }

  const brapi::ConnectionPtr connection;
  Caveats caveats;
  brapi::RowQuery query;
  std::function<void(const json::object&)> on_row;  // Optional.

 private:
  const Work& work_;
  const PrepareQuery prepare_;
  const std::optional<std::size_t> budget_;
  ResultTable table_;
  brapi::RowCollector rows_;
  brapi::ValueCounter value_counter_;
  brapi::UnmatchedValues unmatched_;
};

}  // namespace labport::tools::breeding
