// A caller's question, checked against a schema, and its answer in Arranger's shape.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/json_reflection.h"
#include "catalogue/back_end.h"

namespace labport::catalogue {

inline constexpr std::size_t kResultWindow = 10'000;

BOOST_DEFINE_FIXED_ENUM_CLASS(SortOrder, std::uint8_t, asc, desc)
BOOST_DEFINE_FIXED_ENUM_CLASS(MissingPlace, std::uint8_t, first, last)

struct SortRequest {
  std::string field;
  std::optional<SortOrder> order;
  std::optional<SortMode> mode;
  std::optional<MissingPlace> missing;
};

struct QueryRequest {
  Sqon sqon;
  bool wants_hits = false;
  bool wants_aggregations = false;
  std::vector<std::string> fields;
  std::size_t first = 0;
  std::size_t offset = 0;
  std::vector<SortRequest> sort;
  std::vector<std::string> aggregation_fields;
  bool include_missing = true;
  bool aggregations_filter_themselves = false;
  std::size_t bucket_limit = 0;
  std::optional<std::string> count_by;
};

struct Query {
  Search search;
  bool include_missing = true;
  const Field* count_by = nullptr;
  Caveats caveats;
};

// Fails with `invalid_query`, or `invalid_sqon` if only the SQON is at fault, naming every problem.
[[nodiscard]] Result<Query> check_query(QueryRequest request, const Schema& schema);

struct ResultBucket {
  std::string key;
  std::optional<std::string> key_as_string;
  std::int64_t doc_count = 0;
  Omittable<std::int64_t> distinct;
};

struct Aggregation {
  Omittable<std::size_t> bucket_count;  // Includes the buckets that were left out.
  Omittable<std::vector<ResultBucket>> buckets;
  Omittable<bool> truncated;
  Omittable<Stats> stats;
};

struct QueryResult {
  Omittable<std::int64_t> total;
  Omittable<std::int64_t> distinct;
  Omittable<std::vector<json::object>> hits;
  Omittable<std::map<std::string, Aggregation>> aggregations;
  Omittable<std::map<std::string, std::string>> countedElements;  // For each nested aggregation.
};

// Adds to `caveats` all that a reader should know, except that buckets were cut.
[[nodiscard]] Result<QueryResult> run_query(const Query& query, const Index& index,
                                            Caveats& caveats, const Work& work);

}  // namespace labport::catalogue
