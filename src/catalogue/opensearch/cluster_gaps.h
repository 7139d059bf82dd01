// The searches that a cluster would answer wrongly or not at all, and which labport answers from a
// copy of the documents instead. There are four causes: the indices behind an alias map a field
// differently, a `long` has lost its fractions, a keyword subfield has left out values that are
// longer than its `ignore_above`, or a `constant_keyword` is counted or sorted, which OpenSearch
// does by the name of its index.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "catalogue/embedded/indexed_documents.h"
#include "catalogue/opensearch/cluster.h"

namespace labport::catalogue {

struct ClusterGap {
  std::string why;                 // A sentence about the first field at fault.
  std::set<const Filter*> leaves;  // The search's leaves that the cluster cannot test.
};

// Thread-safe. `cluster` must outlive it.
class ClusterGaps {
 public:
  explicit ClusterGaps(const Cluster& cluster) : cluster_(cluster) {}

  // Nothing if the cluster can answer. It may ask the cluster whether a field has long values.
  [[nodiscard]] Result<std::optional<ClusterGap>> find(const Search& search,
                                                       const Work& work) const;

 private:
  [[nodiscard]] Result<bool> has_long_values(const Field& field, const Work& work) const;

  const Cluster& cluster_;
  mutable std::mutex mutex_;                              // Guards the next.
  mutable std::map<const Field*, bool> read_long_value_;  // The outcome of the slow search.
};

// Copies every document that `search` may need, with the fields that it uses.
[[nodiscard]] Result<IndexedDocuments> copy_for(const Index& index, const Search& search,
                                                const ClusterGap& gap, const Work& work);

// Whether the field's buckets on the cluster would show each of these values, if it occurs.
[[nodiscard]] bool cluster_knows_values(const ValueCheck& check);

}  // namespace labport::catalogue
