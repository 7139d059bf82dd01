// `countBy`: how many distinct values of a field, such as donors, the matches and each bucket have.
//
// A server only estimates such counts, or lacks them. So the fields at stake are copied from it and
// counted as a local catalogue's are, and the copy must first give the server's own buckets.
#pragma once

#include <vector>

#include "catalogue/back_end.h"

namespace labport::catalogue {

struct DistinctCounts {
  std::int64_t total = 0;
  std::int64_t without_value = 0;  // Matching documents that gave no value to count.
  // For each facet with buckets: a count for each bucket, and last that of the missing ones.
  std::vector<std::vector<std::int64_t>> by_facet;
};

// `found` is what `search` gave. Fails with `unsupported_by_back_end` if the counts cannot be
// exact.
[[nodiscard]] Result<DistinctCounts> count_by(const Field& by, const Index& index,
                                              const Search& search, const SearchResult& found,
                                              const Work& work);

}  // namespace labport::catalogue
